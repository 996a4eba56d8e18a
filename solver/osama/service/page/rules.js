// The rule card.

import { $, ask, element, percent, table, variant } from "./common.js";

const rate = ({ win_rate, interval }) => `${percent(win_rate, 2)} (${interval.map((end) => percent(end, 2)).join(" to ")})`;

export async function show() {
  const card = await ask(`rules?${new URLSearchParams(variant())}`);
  $("plain").textContent = `Take the first triplet on offer and you win ${rate(card.plain)} of games. ` +
    "Win more by declining any move that would leave cards, in lineup and stock together, that break one of these rules.";
  $("ladder").replaceChildren(...card.rules.map((rule) => element("li", {},
    element("p", {}, element("strong", {}, rule.text)),
    element("p", { className: "note" }, `${rule.why} ${rule.example}`),
    element("meter", { value: rule.win_rate }),
    element("p", {}, `With the rules so far you win ${rate(rule)}.`))));
  $("exact").textContent = `Rates are over ${card.games.toLocaleString("en")} games, with 95% intervals. T is any card worth ten.`;
  $("partners").replaceChildren(table(Object.entries(card.partners).map(([value, pairs]) => [element("strong", {}, value), ...pairs]), false));
}

export const changeVariant = show;
