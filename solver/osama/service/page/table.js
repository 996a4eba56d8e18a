// The game on the table. Every change goes through here: the server says what it leads to, and only then is it stored.

import { post } from "./api.js";
import { $, handler } from "./dom.js";
import { importEarlierGames } from "./earlier-games.js";
import { afterHelp, afterStep } from "./first-line.js";
import { dealOf, isSameGame, request, stepped, textSoFar } from "./games.js";
import { OPENING, stepOf, textBeginsWith } from "./lines.js";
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
  return inTurn(() => now.table && when === stops && (store.hasLost(now.game) ? reopenRemoved() : action(...args)));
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

/** Put a game on the table as this tab's own. It becomes the latest game, unless the notes say when it was `used`. */
function takeUp(game, table, notes = {}) {
  store.note(game, { used: Math.max(Date.now(), (now.game?.used ?? 0) + 1), ...notes });
  tabShelf.set(ON_TABLE, dealOf(game));
  show(game, table);
}

/** What the store keeps of the table at a line's end. */
export const factsOf = (table) => ({ fatalAfter: table.fatal_move?.removals ?? null });

/** The steps to where the cursor was before a jump, until the player is back there or has played something new. */
export function placeLeft(game) {
  const { left, landed } = game.jump ?? {};
  const steps = textSoFar(game);
  const isNothingNew = game.jump && [left, landed].some((line) => textBeginsWith(line, steps));
  return isNothingNew && steps !== left ? left.split(" ") : null;
}

/** Keep a game with its cursor moved, and put it on the table. */
function keep(game, table, notes) {
  store.save(game, factsOf(table));
  takeUp(game, table, { ...(game.jump && !placeLeft(game) && { jump: null }), ...notes });
}

async function tableOf(game) {
  const table = await post("play", request(game));
  if (store.hasLost(game)) throw new Error("This game has been removed.");
  return table;
}

/** Move a game's cursor. */
export async function setTable(game, notes) {
  keep(game, await tableOf(game), notes);
}

/** The same, but remember where the cursor was, so that one action can bring it back. */
export function jumpTo(game, notes) {
  const from = now.game && isSameGame(game, now.game) ? now.game : (store.find(game) ?? game);
  const [here, landed] = [from, game].map(textSoFar);
  if (here === landed) return open(game, notes);
  const earlier = placeLeft(from)?.join(" ");
  const left = earlier && textBeginsWith(earlier, here) ? earlier : here;
  return setTable(game, { ...notes, jump: { left, landed } });
}

/** Deal a card, take a triplet or reshuffle. */
export async function step(dealt, move) {
  const table = await tableOf(stepped(now.game, stepOf(dealt, move)));
  const game = stepped(now.game, stepOf(table.dealt, move)); // a reshuffle deals some cards by itself
  const { first, lines } = store.find(game); // as they are now, since another tab may have played
  keep(game, table, afterStep({ ...now.game, first, lines }, game));
}

/** Put a deal on the table as it was left, or else from its start. This moves no cursor. */
export async function open(deal, notes = {}) {
  const kept = store.find(deal);
  const table = await post("play", kept ? request(kept) : dealOf(deal));
  if (table.deal !== deal.deal) {
    const name = table.name !== table.deal && table.name;
    return open(renamed(deal, table.deal), { ...(name && { name }), ...notes });
  }
  const isReopened = kept?.used && now.game && isSameGame(kept, now.game);
  if (kept) return takeUp(kept, table, { ...(isReopened && { used: kept.used }), ...notes });
  const line = [stepOf(table.dealt)];
  store.addLine(deal, line, factsOf(table));
  takeUp({ ...dealOf(deal), lines: [line], line, place: 0 }, table, { begun: Date.now(), ...notes });
}

/** A deal goes by one name, however it was typed. Whatever an earlier release kept under another joins it. */
export function renamed(deal, name) {
  const [kept, named] = [store.find(deal), { ...dealOf(deal), deal: name }];
  if (!kept) return named;
  store.merge({ ...kept, ...named });
  if (now.game && isSameGame(now.game, deal)) now.game = store.find(named);
  if (browserShelf.isSaved()) store.remove(kept);
  return named;
}

/** A game that another tab has removed leaves only its deal here, unplayed. */
async function reopenRemoved() {
  await open(dealOf(now.game));
  $("message").textContent = "This game was removed in another tab.";
}

/** Keep something with a game, such as its grade. */
export function note(game, notes) {
  if (!store.find(game)) return; // it was removed while the server was being asked
  store.note(game, notes);
  warnIfUnsaved();
  if (!now.game || !isSameGame(game, now.game)) return;
  Object.assign(now.game, notes);
  changes.dispatchEvent(new Event("note"));
}

/** A hint or a solution ends the first line of a game, even of one that has yet to be opened. */
export function noteHelp(game) {
  const kept = store.find(game);
  if (kept) note(kept, afterHelp(kept));
  else store.note(game, { first: { line: stepOf(OPENING), isOpen: false } });
}

/** Show what another tab has done with this game. */
export async function catchUp() {
  if (!now.table) return;
  if (store.hasLost(now.game)) return reopenRemoved();
  const kept = store.find(now.game);
  if (textSoFar(kept) !== textSoFar(now.game)) return show(kept, await post("play", request(kept)));
  now.game = kept;
  changes.dispatchEvent(new Event("note"));
}

// If the server is away, the next event catches up. A move made meanwhile starts a line of its own, so nothing is lost.
for (const event of ["storage", "pageshow"]) addEventListener(event, () => inTurn(catchUp).catch(() => {}));
