// The game on the table. Every change goes through here: the server says what it leads to, and only then is it stored.

import { post } from "./api.js";
import { $, handler } from "./dom.js";
import { importEarlierGames } from "./earlier-games.js";
import { dealOf, isSameGame, request, stepped, stepsSoFar } from "./games.js";
import { stepOf } from "./lines.js";
import { browserShelf, tabShelf } from "./shelf.js";
import { ON_TABLE, openStore } from "./store.js";

export const store = openStore(browserShelf);
importEarlierGames(store, browserShelf, tabShelf);

/** A tab comes back to its own game, and a new tab to the one that was played last. */
function gameToResume() {
  const deal = tabShelf.get(ON_TABLE);
  return (deal && store.find(deal)) ?? store.all()[0] ?? null;
}

/** This tab's game, and what the server says is on its table. The table is null until the server has answered. */
export const now = { game: gameToResume(), table: null };
export const changes = new EventTarget();
let last = Promise.resolve();
let stops = 0;

/** Do something after all that was asked for before it, so that quick keys are neither lost nor reordered. */
export function inTurn(action) {
  const done = last.then(action);
  last = done.catch(() => {});
  return done;
}

/** A handler for something that the player does at the table. */
export const move = (action) => handler((...args) => {
  const when = stops;
  return inTurn(() => now.table && when === stops && action(...args));
});

export const dropWaitingMoves = () => stops++;

export function warnIfUnsaved() {
  $("unsaved").hidden = browserShelf.isSaved();
}

/** The cursor stays the one that the server was asked about, even if another tab has just moved the stored one. */
function show(game, table) {
  now.game = { ...game, ...store.find(game), line: game.line, place: game.place };
  now.table = table;
  warnIfUnsaved();
  changes.dispatchEvent(new Event("change"));
}

/** Put a game on the table as this tab's own. Unless told `before`, it remembers which game it took the place of. */
function takeUp(game, table, notes = {}) {
  const isOtherGame = now.game && !isSameGame(now.game, game);
  const used = Math.max(Date.now(), (now.game?.used ?? 0) + 1);
  store.note(game, { used, ...(isOtherGame && { before: dealOf(now.game) }), ...notes });
  tabShelf.set(ON_TABLE, dealOf(game));
  show(game, table);
}

/** Move a game's cursor. */
export async function setTable(game, notes) {
  const table = await post("play", request(game));
  store.save(game, table.state);
  takeUp(game, table, notes);
}

/** Deal a card, take a triplet or reshuffle. */
export async function step(dealt, move) {
  const table = await post("play", request(stepped(now.game, stepOf(dealt, move))));
  const game = stepped(now.game, stepOf(table.dealt, move)); // a reshuffle deals some cards by itself
  store.save(game, table.state);
  takeUp(game, table);
}

/** Put a deal on the table as it was left, or else from its start. This moves no cursor. */
export async function open(deal, notes = {}) {
  const kept = store.find(deal);
  if (kept) return takeUp(kept, await post("play", request(kept)), notes);
  const table = await post("play", dealOf(deal));
  const line = [stepOf(table.dealt)];
  store.addLine(deal, line, table.state);
  takeUp({ ...dealOf(deal), lines: [line], line, place: 0 }, table, { begun: Date.now(), ...notes });
}

/** Keep something with a game, such as its grade. */
export function note(game, notes) {
  store.note(game, notes);
  warnIfUnsaved();
  if (!now.game || !isSameGame(game, now.game)) return;
  Object.assign(now.game, notes);
  changes.dispatchEvent(new Event("note"));
}

/** Show what another tab has played in this game. Nothing is written. */
async function catchUp() {
  const kept = now.table && store.find(now.game);
  if (!kept) return;
  if (String(stepsSoFar(kept)) !== String(stepsSoFar(now.game))) return show(kept, await post("play", request(kept)));
  now.game = kept;
  changes.dispatchEvent(new Event("note"));
}

// If the server is away, the next event catches up. A move made meanwhile starts a line of its own, so nothing is lost.
for (const event of ["storage", "pageshow"]) addEventListener(event, () => inTurn(catchUp).catch(() => {}));
