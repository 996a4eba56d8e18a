// Which play can be reviewed. A review shows the stock, so it waits until a pass is over or the game is past saving.
//
// A game keeps the line that was last reviewed as its note `reviewed`, so that the player can go back to the table,
// play on, and still read that review.

import { post } from "./api.js";
import { isLost } from "./game-facts.js";
import { request, stepsSoFar, wins } from "./games.js";
import { beginsWith, dealtAt, isReshuffle, passesIn, startOfPass } from "./lines.js";

/** Whether there is anything to review, which can be told without asking the server. */
export function canReview({ game, table }) {
  const isPassOver = passesIn(game.line) > 1 || dealtAt(game.line.at(-1)) === (game.jokers ? 54 : 52);
  return isPassOver || wins(game, game.line) || isLost(game, game.line) || !table.safe || Boolean(game.reviewed);
}

/** A line is reviewed to its end, wherever the cursor is. */
async function subjectOf({ game, table }, line) {
  const end = String(line) === String(stepsSoFar(game)) ? table : await post("play", request(game, line));
  const isAlive = end.state === "playing" && end.safe;
  const isUnderWay = isAlive && (end.stock.length > 0 || isReshuffle(line.at(-1)));
  const stoppedIn = isAlive && end.moves.length ? end.pass_number : null; // with a choice still to make
  return { game, line, passes: end.pass_number - (isUnderWay ? 1 : 0), stoppedIn, fatalMove: end.fatal_move };
}

/** The game's own line, unless it has finished no pass since it parted from the one that was reviewed. */
export async function reviewable(now) {
  const own = await subjectOf(now, now.game.line);
  const earlier = now.game.reviewed?.split(" ");
  if (!earlier || beginsWith(own.line, earlier)) return own;
  const finished = own.line.slice(0, startOfPass(own.line, own.passes + 1));
  return beginsWith(earlier, finished) ? { ...(await subjectOf(now, earlier)), isEarlier: true } : own;
}
