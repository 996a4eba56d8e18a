// The game on the table. Every change goes through here: the server says what it leads to, and only then is it stored.

import { post } from "./api.js";
import { handler } from "./dom.js";
import * as list from "./games.js";

/** The stored games, the last of them, and what the server says is on its table. */
export const now = { games: list.load(), game: null, table: null };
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

function commit(games, table) {
  Object.assign(now, { games, game: games.at(-1), table });
  list.save(games);
  changes.dispatchEvent(new Event("change"));
}

export async function setTable(games) {
  commit(games, await post("play", list.request(games.at(-1))));
}

export async function step(dealt, move) {
  const table = await post("play", list.request(list.stepped(now.games, { dealt, move }).at(-1)));
  commit(list.stepped(now.games, { dealt: table.dealt, move }), table);
}

export async function begin({ deal, seed = 1, targets, jokers }) {
  const table = await post("play", { deal, seed, targets, jokers });
  commit(list.begun(now.games, { deal, seed, targets, jokers, steps: [{ dealt: table.dealt }] }), table);
}

/** Put a deal on the table as it was left, or else from its start. */
export function open(wanted) {
  const games = list.resumed(now.games, { seed: 1, ...wanted });
  return games ? setTable(games) : begin(wanted);
}
