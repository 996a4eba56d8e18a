// What a review says of a pass, in words.

import { spellTaken } from "./cards.js";
import { estimateInWords } from "./chances.js";
import { capitalised, percent, points } from "./words.js";

const inWords = (chance, exact) => (exact ? percent(chance) : estimateInWords(chance));

function choiceInWords({ lineup, stock }, offer) {
  if (offer) return `taking ${spellTaken(lineup, offer)}`;
  return stock.length ? "dealing on" : "reshuffling";
}

/** The start, less the points given away, plus the luck, is the end. */
export function figuresInWords({ played, given_away, luck }) {
  const [start, end] = [played[0], played.at(-1)];
  const ending = end.won ? "you won" : end.chance ? `it stands at ${inWords(end.chance, end.exact)}` : "it came to nothing";
  return {
    choices: `Your choices gave away ${points(given_away)}.`,
    luck: `The luck of the cards ${luck < 0 ? "cost" : "gave"} you ${points(Math.abs(luck))}.`,
    story: `Your chance began at ${inWords(start.chance, start.exact)}, and ${ending}. A point is one percent of chance.`,
  };
}

export function mistakeInWords({ played }, { dealt, moment, move, chance, better, better_chance, exact }) {
  const [own, other] = [move, better].map((offer) => choiceInWords(played[moment], offer));
  const sure = exact ? "exactly" : "about";
  const figure = (share) => percent(share, exact || better_chance - chance < 0.02 ? 1 : 0);
  return `With ${dealt} cards dealt, ${own} left you ${sure} ${figure(chance)}. ${capitalised(other)} would have left ${figure(better_chance)}.`;
}

export function verdictInWords({ played, best, winnable, lost_at }) {
  if (played.at(-1).won) return "You won this pass.";
  if (winnable === null) return "These cards allow too many lines to tell here whether the pass could be won.";
  if (winnable) return `This pass ${lost_at === null ? "can still be" : "could be"} won, knowing the stock's order.`;
  return `This pass could not be won, even knowing the stock's order. The best line leaves ${best.at(-1).lineup.length} cards.`;
}

/** The choice after which no line won, with the stock in its real order. `better` is the frame of one that did. */
export function slipInWords({ played, mistakes, lost_at }, better) {
  const frame = played[lost_at];
  const wayToWin = better.dealt > frame.dealt ? "deal on" : `take ${spellTaken(better.lineup, better.taken)}`;
  const what = `The win was let go by ${choiceInWords(frame, frame.taken)} with ${frame.dealt} cards dealt, where the way to win was to ${wayToWin}.`;
  if (mistakes.some(({ moment }) => moment === lost_at) || frame.taken?.why_fatal) return `${what} That was a mistake with the stock face down too.`;
  const merit = frame.given_away ? "too close to the best to tell apart" : "the best";
  return `${what} With the stock face down your choice was ${merit}, so this was bad luck.`;
}
