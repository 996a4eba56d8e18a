// A game is a deal under some rules, with every line that has been played on it and a cursor:
//
//   {deal: "ms:617", seed: 1, targets: "10,20,30", jokers: false,
//    lines: [["4", "5", "6", "6:LRR"], ["4", "5", "6", "7"]],
//    line: ["4", "5", "6", "7"], place: 2}
//
// The cursor is a `place` in one `line`. Undo and Redo only move it. These functions return new games.

import { beginsWith, forServer, removalsIn } from "./lines.js";

const TRIPLETS = 17;
const TRIPLETS_WITH_JOKERS = 18;

/** What tells one game from another. The seed is that of its reshuffles. */
export const dealOf = ({ deal, seed = 1, targets, jokers }) => ({ deal, seed, targets, jokers });
export const idOf = (game) => JSON.stringify(Object.values(dealOf(game)));
export const isSameGame = (one, other) => idOf(one) === idOf(other);

export const stepsSoFar = (game) => game.line.slice(0, game.place + 1);
export const textSoFar = (game) => stepsSoFar(game).join(" ");
export const request = (game, line = stepsSoFar(game)) => ({ ...dealOf(game), ...forServer(line) });

export const isTouched = (game) => game.lines.some((line) => line.length > 1);
export const wins = (game, line) => removalsIn(line) === (game.jokers ? TRIPLETS_WITH_JOKERS : TRIPLETS);
export const isWon = (game) => game.lines.some((line) => wins(game, line));

export const canUndo = (game) => game.place > 0;
export const canRedo = (game) => game.place < game.line.length - 1;
export const undone = (game) => ({ ...game, place: game.place - 1 });
export const redone = (game) => ({ ...game, place: game.place + 1 });

/** With the cursor after some steps. If they were played before, Redo leads on as that line did. */
export function reached(game, steps) {
  const line = [game.line, ...game.lines].find((known) => beginsWith(known, steps)) ?? steps;
  return { ...game, line, place: steps.length - 1 };
}

export const stepped = (game, step) => reached(game, [...stepsSoFar(game), step]);
