// A game's first line is its play up to the first undo, hint or other help. Only that counts towards progress.
//
// It is the game's note `first`: {line: "4 5 6 6:LRR", isOpen: true}. It is open until some help ends it. A game that an
// earlier release began has no such note, and never gets one.

import { isTouched, textSoFar } from "./games.js";

const firstOf = (game) => game.first ?? (isTouched(game) ? null : { line: textSoFar(game), isOpen: true });

export const firstLineOf = (game) => game.first?.line.split(" ");

/** The notes to keep when a game has gone on by one step. */
export function afterStep(before, after) {
  const first = firstOf(before);
  if (!first?.isOpen) return {};
  return first.line === textSoFar(before) ? { first: { line: textSoFar(after), isOpen: true } } : afterHelp(before);
}

/** The notes to keep when the player has had help with a game. */
export function afterHelp(game) {
  const first = firstOf(game);
  return first?.isOpen ? { first: { ...first, isOpen: false } } : {};
}

/** Of two copies of a game, the first line of the one begun sooner. If it is one play, the copy that went further. */
export function earlierFirstLine(one, other) {
  const [sooner, later] = (other.begun ?? 0) < (one.begun ?? 0) ? [other, one] : [one, other];
  if (!sooner.first) return later.first ? null : undefined;
  const isCarriedOn = sooner.begun === later.begun && `${later.first?.line} `.startsWith(`${sooner.first.line} `);
  return sooner.first.isOpen && isCarriedOn ? later.first : sooner.first;
}
