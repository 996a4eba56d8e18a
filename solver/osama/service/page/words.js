// Small pieces of wording.

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A share below 1 gets more digits, so as never to read as 100%. */
export function percent(share, digits = 1) {
  const text = (100 * share).toFixed(digits);
  return share < 1 && Number(text) === 100 ? percent(share, digits + 1) : `${text}%`;
}

export const totals = (targets) => targets.replace(/(\d+),(\d+),/, "$1, $2 or ");
export const rulesInWords = ({ targets, jokers }) => `totals ${totals(targets)}${jokers ? ", with jokers" : ""}`;
export const capitalised = (text) => text.replace(/^(?!ms |pysol |seed:)./, (first) => first.toUpperCase());

/** The server words its messages for the command too. */
export const forPlayers = (text) => text.replaceAll("jokers need --jokers", "that needs “Two jokers” to be ticked");
