// A game's first line is its play until the player gets help, or goes back and then plays differently.
// A win on that line is a win without help.
//
// It is the game's note `first`: {line: "4 5 6 6:LRR", isOpen: true}. It is open while it can still grow. A game that
// a release before 0.4.0 began has no such note.

import { isTouched, isWon, textSoFar, wins } from "./games.js";
import { textBeginsWith } from "./lines.js";

const firstOf = (game) => game.first ?? (isTouched(game) ? null : { line: textSoFar(game), isOpen: true });

export const firstLineOf = (game) => game.first?.line.split(" ");
export const isWonAlone = (game) => Boolean(game.first) && wins(game, firstLineOf(game));
export const isWonWithHelp = (game) => Boolean(game.first) && isWon(game) && !isWonAlone(game);

/** The notes to keep when a game has gone on by one step. Playing the same step again changes nothing. */
export function afterStep(before, after) {
  const first = firstOf(before);
  if (!first?.isOpen || textBeginsWith(first.line, textSoFar(after))) return {};
  return first.line === textSoFar(before) ? { first: { line: textSoFar(after), isOpen: true } } : afterHelp(before);
}

/** The notes to keep when the player has had help with a game. */
export function afterHelp(game) {
  const first = firstOf(game);
  return first?.isOpen ? { first: { ...first, isOpen: false } } : {};
}

/** The first line that stands when two copies of a game meet: the longer if one begins the other, or else a win. */
export function joinedFirstLine(one, other) {
  if (!one.first || !other.first) return one.first ?? other.first;
  if (one.first.line === other.first.line) return one.first.isOpen ? other.first : one.first;
  if (textBeginsWith(one.first.line, other.first.line)) return one.first;
  if (textBeginsWith(other.first.line, one.first.line)) return other.first;
  const [sooner, later] = other.begun < one.begun ? [other, one] : [one, other];
  const stands = isWonAlone(later) && !isWonAlone(sooner) ? later : sooner;
  return { ...stands.first, isOpen: false }; // the game has been played in two ways
}
