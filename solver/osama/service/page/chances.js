// Wording that a hint and a review share.

import { spell } from "./cards.js";

/** An estimate has no decimals, and never reads as a certain win. */
export const estimateInWords = (chance) => `${Math.min(99, Math.round(100 * chance))}%`;

export function fatalMoveInWords({ cards, dealt, pass_number, why_fatal }) {
  return `Taking ${spell(cards)} in pass ${pass_number}, with ${dealt} cards dealt, was fatal: ${why_fatal}.`;
}
