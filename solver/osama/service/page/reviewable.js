// Which play can be reviewed. A review shows the stock, so it waits until a pass is over or the game is past saving.

import { post } from "./api.js";
import { canRedo, request } from "./games.js";
import { isReshuffle } from "./lines.js";

/** The game's line is reviewed to its end, wherever the cursor is, so going back to a step does not shut the review. */
export async function reviewable({ game, table }) {
  const end = canRedo(game) ? await post("play", request(game, game.line)) : table;
  const isAlive = end.state === "playing" && end.safe;
  const isUnderWay = isAlive && (end.stock.length > 0 || isReshuffle(game.line.at(-1)));
  const stoppedIn = isAlive && end.moves.length ? end.pass_number : null; // with a choice still to make
  return { game, passes: end.pass_number - (isUnderWay ? 1 : 0), stoppedIn, fatalMove: end.fatal_move };
}
