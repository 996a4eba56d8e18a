// Small pieces of wording.

const LONGEST_NAME = 200;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A share below 1 gets more digits, so as never to read as 100%. */
export function percent(share, digits = 1) {
  const text = (100 * share).toFixed(digits);
  return share < 1 && Number(text) === 100 ? percent(share, digits + 1) : `${text}%`;
}

/** A change in a chance, in hundredths. */
export const points = (share) => `${(100 * share).toFixed(1)} points`;

export const passesInWords = (passes) => (passes === 1 ? "a single pass" : `${passes} passes`);
export const totals = (targets) => targets.replace(/(\d+),(\d+),/, "$1, $2 or ");
export const rulesInWords = ({ targets, jokers }) => `totals ${totals(targets)}${jokers ? ", with jokers" : ""}`;

/** The most of a file's or a deal's name that is sent or linked to. */
export const cutName = (name) => [...name].slice(0, LONGEST_NAME).join("");

export const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** The server words its errors for the command, so those that name one of its options are worded anew. */
export function forPlayers({ detail, kind, place }) {
  if (kind !== "unexpected_joker") return detail;
  const where = place.source ? place.text : `card ${place.card}`;
  return `${where} is a joker, and that needs “Two jokers” to be ticked`;
}

/** An error by itself. One that begins with the name of a file, or of a family of deals, keeps that name's case. */
export function asSentence(problem) {
  const beginsWithName = problem.place?.source || problem.kind === "jokers_unavailable";
  return beginsWithName ? forPlayers(problem) : capitalised(forPlayers(problem));
}
