// What a review says of a pass, in words.

import { spellTaken } from "./cards.js";
import { estimateInWords } from "./chances.js";
import { capitalised, percent, points } from "./words.js";

const LEAST_SHOWN = 0.0005; // anything less reads as 0.0 points

const inWords = (chance, exact) => (exact ? percent(chance) : estimateInWords(chance));
const lossBy = ({ chance, better_chance }) => better_chance - chance;

export const fatalMistakeIn = ({ mistakes }) => mistakes.find(({ move }) => move?.why_fatal);

export function choiceInWords({ lineup, stock }, offer) {
  if (offer) return `taking ${spellTaken(lineup, offer)}`;
  return stock.length ? "dealing on" : "reshuffling";
}

function choicesInWords(reviewed) {
  const { mistakes, given_away } = reviewed;
  const fatal = fatalMistakeIn(reviewed) ? "A fatal move lost the game. " : "";
  const small = mistakes.reduce((rest, mistake) => rest - lossBy(mistake), given_away);
  if (given_away < LEAST_SHOWN) return fatal ? `${fatal}This pass was already past winning.` : "Your choices gave nothing away.";
  const total = `${fatal}Your choices gave away ${points(given_away)}`;
  if (small < LEAST_SHOWN) return `${total}.`;
  if (given_away - small >= LEAST_SHOWN) return `${total}, ${(100 * small).toFixed(1)} of them in small amounts.`;
  return `${total} in small amounts${fatal ? " before it" : ", none of them clearly a mistake"}.`;
}

/** The start, less the points given away, plus the luck, is the end. */
export function figuresInWords(reviewed) {
  const { played, luck, final_chance } = reviewed;
  const [start, end] = [played[0], played.at(-1)];
  if (start.exact && !start.chance && !fatalMistakeIn(reviewed)) return { summary: "This pass had no chance from its start.", story: "" };
  const ending = end.won ? "you won" : final_chance ? `it stands at ${inWords(final_chance, end.exact)}` : "it came to nothing";
  return {
    summary: `${choicesInWords(reviewed)} The luck of the cards ${luck < 0 ? "cost" : "gave"} you ${points(Math.abs(luck))}.`,
    story: `Your chance began at ${inWords(start.chance, start.exact)}, and ${ending}. A point is one percent of chance.`,
  };
}

/** A mistake's two chances. Estimates get a decimal only if they need one to differ. */
function chancesInWords(mistake) {
  const figure = (share) => percent(share, mistake.exact || lossBy(mistake) < 0.02 ? 1 : 0);
  return [`${mistake.exact ? "exactly" : "about"} ${figure(mistake.chance)}`, figure(mistake.better_chance)];
}

export function titleOfMistake(mistake) {
  return `With ${mistake.dealt} cards dealt: a mistake of ${points(lossBy(mistake))}`;
}

/** What stands above the two lineups: the one that the player's choice left, and the better one. */
export function lineupsInWords({ played }, mistake) {
  const [own, other] = [mistake.move, mistake.better].map((offer) => capitalised(choiceInWords(played[mistake.moment], offer)));
  if (lossBy(mistake) < LEAST_SHOWN) return [`${own} left:`, `${other} was safe, and would have kept the game alive for a later pass:`];
  const [ownChance, otherChance] = chancesInWords(mistake);
  return [`${own} left you ${mistake.move?.why_fatal ? "no chance" : ownChance}:`, `${other} would have left ${otherChance}:`];
}

export function verdictInWords({ played, best, winnable, lost_at }) {
  if (played.at(-1).won) return "You won this pass.";
  if (winnable === null) return "These cards allow too many lines to tell here whether the pass could be won.";
  if (winnable) return `This pass ${lost_at === null ? "can still be" : "could be"} won, knowing the stock's order.`;
  return `This pass could not be won, even knowing the stock's order. The best line leaves ${best.at(-1).lineup.length} cards.`;
}

/** The choice after which no line won, with the stock in its real order. `better` is the frame of one that did. */
export function slipInWords(reviewed, better) {
  const frame = reviewed.played[reviewed.lost_at];
  const wayToWin = better.dealt > frame.dealt ? "deal on" : `take ${spellTaken(better.lineup, better.taken)}`;
  const what = `The win was let go by ${choiceInWords(frame, frame.taken)} with ${frame.dealt} cards dealt, where the way to win was to ${wayToWin}.`;
  return [what, meritInWords(reviewed, frame), gambleInWords(reviewed)].filter(Boolean).join(" ");
}

/** Bad luck is not blamed in a pass that a fatal move lost anyway. */
function meritInWords(reviewed, { given_away, exact }) {
  if (reviewed.mistakes.some(({ moment }) => moment === reviewed.lost_at)) return "Your choice was a mistake with the stock face down too.";
  if (given_away >= LEAST_SHOWN) return `With the stock face down it gave away ${exact ? "" : "about "}${points(given_away)}, too little to call a mistake.`;
  return `With the stock face down your choice was the best${fatalMistakeIn(reviewed) ? "" : ", so this was bad luck"}.`;
}

function gambleInWords({ gamble }) {
  if (!gamble) return "";
  const [own, other] = chancesInWords(gamble);
  return `The way to win was a worse choice for anyone who could not see the stock: it left ${own}, against ${other} for the best.`;
}
