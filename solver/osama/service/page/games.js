// All that has been played, as one stored value: a list of games, of which the last is on the table.
//
//   {deal: "ms:617", seed: 1, targets: "10,20,30", jokers: false,
//    steps: [{dealt: 4}, {dealt: 5}, {dealt: 6}, {dealt: 6, move: "LRR"}, ..., {dealt: 4, move: "|"}]}
//
// Undo takes back a step, and from a game's opening goes back to the game before. These functions return new lists.

import { isSameVariant, isVariant } from "./variant.js";

const KEY = "osama-games-1";
const GAMES_KEPT = 100;
export const RESHUFFLE = "|";

// Each tab has its own games. A new tab starts from those that were played last.
const STORES = ["sessionStorage", "localStorage"];

export function load() {
  for (const store of STORES) {
    try {
      const games = JSON.parse(window[store].getItem(KEY));
      if (games.every((game) => isVariant(game) && game.steps.length)) return games;
    } catch {} // there are none yet, or the browser keeps nothing
  }
  return [];
}

export function save(games) {
  for (const store of STORES) {
    try {
      window[store].setItem(KEY, JSON.stringify(games));
    } catch {} // the game goes on, but will not survive a reload
  }
}

export const begun = (games, game) => [...games, game].slice(-GAMES_KEPT);
export const stepped = (games, step) => games.with(-1, { ...games.at(-1), steps: [...games.at(-1).steps, step] });
export const canUndo = (games) => games.length > 1 || games[0]?.steps.length > 1;

export function undone(games) {
  const game = games.at(-1);
  return game.steps.length > 1 ? games.with(-1, { ...game, steps: game.steps.slice(0, -1) }) : games.slice(0, -1);
}

/** With the latest game of some deal back on the table, or null if there is none. */
export function resumed(games, wanted) {
  const game = games.findLast((each) => each.deal === wanted.deal && each.seed === wanted.seed && isSameVariant(each, wanted));
  return game ? [...games.filter((each) => each !== game), game] : null;
}

/** A game as it was at one moment of a pass. */
export function rewound(game, pass, moment) {
  const starts = game.steps.flatMap(({ move }, place) => (!place || move === RESHUFFLE ? [place] : []));
  return { ...game, steps: game.steps.slice(0, starts[pass - 1] + moment + 1) };
}

/** A game as the server takes it. */
export function request({ steps = [], ...deal }) {
  const moves = steps.filter(({ move }) => move).map(({ dealt, move }) => (move === RESHUFFLE ? move : `${dealt}:${move}`));
  return { ...deal, line: moves.join(" "), dealt: steps.at(-1)?.dealt ?? 0 };
}
