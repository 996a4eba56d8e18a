// Which deal a typed name means. A name like seed:7:1 is one deal with jokers and another without, so it needs its rules.

import { store } from "./table.js";
import { isVariant, variantOf } from "./variant.js";

// As Play words it: "Deal seed:7:1, totals 10, 20 or 30, with jokers."
const NAME_AND_RULES = /^(?:deal\s+)?(\w+:[\d:]*\d)(?:, totals (\d+), (\d+) or (\d+))?(,? with jokers)?[.,]?$/i;

export const isSeededName = (name) => /^seed:\d+:\d+$/.test(name);

/** The deal that some text gives, and its rules if the text states them or the player has played a deal of that name. */
export function readDeal(text) {
  const match = text.trim().match(NAME_AND_RULES);
  if (!match) return { deal: text.trim() };
  const [, name, low = 10, middle = 20, high = 30, withJokers] = match;
  const deal = name.toLowerCase();
  if (match[2] || withJokers) {
    const stated = { targets: [low, middle, high].join(","), jokers: Boolean(withJokers) };
    return isVariant(stated) ? { deal, stated } : { deal: text.trim() };
  }
  const game = lastPlayed(deal);
  return { deal, played: game && variantOf(game) };
}

function lastPlayed(name) {
  return store.all().find((game) => game.deal === name || game.name === name);
}
