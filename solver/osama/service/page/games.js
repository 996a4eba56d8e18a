// All that has been played, as one stored value: a list of games, of which the last is on the table.
//
//   {id: 0.42, deal: "ms:617", seed: 1, targets: "10,20,30", jokers: false,
//    steps: [{dealt: 4}, {dealt: 5}, {dealt: 6}, {dealt: 6, move: "LRR"}, ..., {dealt: 4, move: "|"}]}
//
// Undo takes back a step, and from a game's opening goes back to the game before. These functions return new lists.

import { isSameVariant, isVariant } from "./variant.js";

const KEY = "osama-games-1";
const GAMES_KEPT = 100;
export const RESHUFFLE = "|";

function stored(store) {
  try {
    const games = JSON.parse(window[store].getItem(KEY));
    return games.every((game) => isVariant(game) && game.steps.length) ? games : [];
  } catch {
    return []; // there are none yet, or the browser keeps nothing
  }
}

/** Each tab has its own list. A new tab starts from the games that were played in any. */
export const load = () => (stored("sessionStorage").length ? stored("sessionStorage") : stored("localStorage"));

export function save(games) {
  const game = games.at(-1);
  const others = stored("localStorage").filter((each) => each.id !== game.id && isTouched(each));
  try {
    sessionStorage.setItem(KEY, JSON.stringify(games));
    localStorage.setItem(KEY, JSON.stringify([...others, game].slice(-GAMES_KEPT)));
  } catch {} // the game goes on, but will not survive a reload
}

/** With a new game on the table. If that is one too many, a deal that was never played goes first. */
export function begun(games, game) {
  const spare = games.length < GAMES_KEPT ? null : (games.find((each) => !isTouched(each)) ?? games[0]);
  return [...games.filter((each) => each !== spare), { ...game, id: Math.random() }];
}

export const isTouched = (game) => game.steps.length > 1;
export const stepped = (games, step) => games.with(-1, { ...games.at(-1), steps: [...games.at(-1).steps, step] });
export const canUndo = (games) => games.length > 1 || games.some(isTouched);

export function undone(games) {
  const game = games.at(-1);
  return isTouched(game) ? games.with(-1, { ...game, steps: game.steps.slice(0, -1) }) : games.slice(0, -1);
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
export function request({ id, steps, ...deal }) {
  const moves = steps.filter(({ move }) => move).map(({ dealt, move }) => (move === RESHUFFLE ? move : `${dealt}:${move}`));
  return { ...deal, line: moves.join(" "), dealt: steps.at(-1).dealt };
}
