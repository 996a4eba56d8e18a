// What a game is called, and what is known about it. What only the server can tell is asked once, and then kept.

import { post, Refusal } from "./api.js";
import { isWonWithHelp } from "./first-line.js";
import { isWon, request, stepsSoFar, wins } from "./games.js";
import { passesIn, removalsIn } from "./lines.js";
import { factsOf, note, renamed, store } from "./table.js";
import { isSameVariant, STANDARD, variantOf } from "./variant.js";
import { counted, passesInWords } from "./words.js";

export const DATED_DEAL = /^seed:((\d{4})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])):\d+$/;
const NUMBERED_DEAL = /^[\w-]+(:\d+)+$/;

const inFull = (date) => date.toLocaleDateString("en-GB", { day: "numeric", month: "long", year: "numeric" });

export const seedOfDay = (date) => 10_000 * date.getFullYear() + 100 * (date.getMonth() + 1) + date.getDate();
export const nameOf = ({ name, deal }) => name ?? (NUMBERED_DEAL.test(deal) ? deal : "from a list of cards");
export const dateInWords = ({ begun }) => (begun ? inFull(new Date(begun)) : "No date was kept");

export const dayOfDaily = ({ deal }) => Number(deal.match(DATED_DEAL)[1]);

export function dailyInWords({ deal, isDaily }) {
  if (!isDaily) return "";
  const [year, month, day] = deal.match(DATED_DEAL).slice(2).map(Number);
  return `Deal of the day for ${inFull(new Date(year, month - 1, day))}.`;
}

export function gradeInWords({ grade }) {
  if (!grade) return "Not graded yet";
  if (grade.winnable === null) return "Could not be graded";
  if (!grade.winnable) return "Not winnable in one pass";
  if (grade.detours === 0) return "Easy: no detour";
  const level = grade.detours <= 2 ? "Medium" : grade.detours <= 4 ? "Hard" : "Very hard";
  return `${level}: ${counted(grade.detours, "detour")}`;
}

/** Has the fatal move of a line been made within these steps of it? */
export function isLost(game, line, steps = line) {
  const { fatalAfter } = store.factsOf(game, line);
  return typeof fatalAfter === "number" && removalsIn(steps) > fatalAfter;
}

export function lineInWords(game, line, steps = line) {
  const passes = passesIn(steps);
  if (wins(game, steps)) return `Won in ${passesInWords(passes)}`;
  return `${isLost(game, line, steps) ? "Lost" : "Unfinished"} in pass ${passes}, with ${counted(removalsIn(steps), "triplet")} taken`;
}

export function quickestWin(game) {
  return game.lines.filter((line) => wins(game, line)).sort((one, other) => passesIn(one) - passesIn(other))[0];
}

/** A win stays the result, whatever was played after it. Any other game is where its cursor is. */
export function resultInWords(game) {
  if (isWonWithHelp(game)) return `Won with help, in ${passesInWords(passesIn(quickestWin(game)))}`;
  if (isWon(game)) return lineInWords(game, quickestWin(game));
  const lost = game.lines.filter((line) => isLost(game, line));
  const isAlive = !isLost(game, game.line, stepsSoFar(game));
  return lineInWords(game, game.line, stepsSoFar(game)) + (isAlive && lost.length ? `; ${counted(lost.length, "line")} lost` : "");
}

/** There is one deal of the day, under the standard rules. It is recognised however it was opened, by a link too. */
export async function learnIfDaily(game) {
  const seed = game.deal.match(DATED_DEAL)?.[1];
  if (!seed || game.isDaily !== undefined || game.seed !== 1 || !isSameVariant(game, STANDARD)) return;
  const [{ name }] = await post("deal", { seed: Number(seed), winnable: true });
  note(game, { isDaily: name === game.deal });
}

/** Returns whether the game turned out to have another name. */
export async function learnResults(game) {
  for (const line of game.lines.filter((each) => store.factsOf(game, each).fatalAfter === undefined)) {
    const table = await post("play", request(game, line));
    if (store.hasLost(game)) break;
    if (table.deal !== game.deal) return Boolean(renamed(game, table.deal));
    store.addLine(game, line, factsOf(table));
  }
  return false;
}

export async function learnGrade(game) {
  if (typeof game.grade?.winnable === "boolean") return;
  try {
    const { winnable, detours } = await post("solve", { deal: game.deal, grade: true, ...variantOf(game) });
    note(game, { grade: { winnable, detours } });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    note(game, { grade: { winnable: null } }); // it is asked for again when the game is next listed
  }
}
