// All of a browser's games as one file, to keep or to take to another browser.
//
//   {"format": "osama-games", "version": 1, "games": [{"deal": "ms:617", ..., "lines": ["4 5 6 6:LRR"], ...}]}

import { post, Refusal } from "./api.js";
import { saveFile } from "./dom.js";
import { DATED_DEAL, seedOfDay } from "./game-facts.js";
import { dealOf, isTouched, request, stepsSoFar } from "./games.js";
import { beginsWith, isWellFormed } from "./lines.js";
import { store } from "./table.js";
import { isVariant } from "./variant.js";

const FORMAT = "osama-games";
const VERSION = 1;
const MOST_BYTES = 20_000_000; // a browser keeps far less

const isText = (value) => typeof value === "string";
const isLine = (text) => isText(text) && isWellFormed(text.split(" "));
const isTime = (value) => Number.isSafeInteger(value) && value >= 0 && value <= 8.64e15;
const isDeal = (game) => isText(game?.deal) && Number.isSafeInteger(game.seed) && isVariant(game);

/** The notes that a file holds, with a test of each. The others are worked out again. */
const NOTES = {
  name: isText,
  begun: isTime,
  used: isTime,
  isDaily: (value, game) => value === false || (value === true && DATED_DEAL.test(game.deal)),
  first: (value) => isLine(value.line) && typeof value.isOpen === "boolean",
  guide: (value) => Array.isArray(value.line) && isLine(value.line.join(" ")) && typeof value.isShown === "boolean",
};

const notesOf = (game) => Object.fromEntries(Object.keys(NOTES).filter((kind) => game[kind] != null).map((kind) => [kind, game[kind]]));

/** Returns how many games it wrote. */
export function exportGames() {
  const games = store.all().filter(isTouched).map((game) => ({
    ...dealOf(game),
    lines: game.lines.map((line) => line.join(" ")),
    cursor: { line: game.line.join(" "), place: game.place },
    ...notesOf(game),
  }));
  const text = JSON.stringify({ format: FORMAT, version: VERSION, games }, null, 1);
  saveFile(new Blob([text], { type: "application/json" }), `osama-games-${seedOfDay(new Date())}.json`);
  return games.length;
}

/** Every game is checked before any is stored. Returns how many the file had, and how many of those were new. */
export async function importGames(file) {
  const refusal = (reason) => new Error(`Nothing was imported from ${file.name}: ${reason}`);
  if (file.size > MOST_BYTES) throw refusal("it is too large to be a file of games.");
  const content = await file.text().then(JSON.parse).catch(() => null);
  if (content?.format !== FORMAT || !Array.isArray(content.games)) throw refusal("it is not a file that Export wrote, or it was cut off.");
  if (content.version !== VERSION) throw refusal("it was written by a newer version of osama-solver.");
  const games = [];
  for (const [place, stored] of content.games.entries()) {
    const damaged = `game ${place + 1} in it is damaged.`;
    const game = gameIn(stored);
    if (!game) throw refusal(damaged);
    games.push(await checkedByServer(game).catch((error) => {
      throw error instanceof Refusal ? refusal(`${damaged} ${error.message}`) : error;
    }));
  }
  const unknown = games.filter((game) => !isTouched(store.find(game) ?? { lines: [] }));
  games.forEach(store.merge);
  return { all: games.length, added: unknown.length };
}

/** Null unless it has the form of a game. */
function gameIn(stored) {
  if (!isDeal(stored) || !Array.isArray(stored.lines) || !stored.lines.every(isLine)) return null;
  const lines = stored.lines.map((line) => line.split(" "));
  const line = lines[stored.lines.indexOf(stored.cursor?.line)];
  const notes = notesOf(stored);
  if (!Number.isInteger(stored.cursor?.place) || !line?.[stored.cursor.place]) return null;
  if (!Object.entries(notes).every(([kind, value]) => NOTES[kind](value, stored))) return null;
  if (notes.first && !lines.some((each) => beginsWith(each, notes.first.line.split(" ")))) return null;
  return { ...dealOf(stored), lines, line, place: stored.cursor.place, ...notes };
}

/** The same game under its deal's one name, if all its moves are legal. */
async function checkedByServer(game) {
  const tables = [];
  for (const line of [...game.lines, game.guide?.line ?? stepsSoFar(game)]) tables.push(await post("play", request(game, line)));
  return { ...game, deal: tables[0].deal };
}
