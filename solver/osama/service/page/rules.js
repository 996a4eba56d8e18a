// The card of secret rules.

import { download, get } from "./api.js";
import { $, element, handler, oneAtATime, paragraph } from "./dom.js";
import { now } from "./table.js";
import { isSameVariant, STANDARD, variantPicker } from "./variant.js";
import { counted, percent, rulesInWords } from "./words.js";

const picker = variantPicker($("rules-variant"), handler(draw));
const query = () => String(new URLSearchParams(picker.get()));
const rate = ({ win_rate, interval }) => `${percent(win_rate, 2)} (${interval.map((end) => percent(end, 2)).join(" to ")})`;

/** The card opens for the rules of the game on the table. */
export function show() {
  picker.set(now.games.at(-1) ?? STANDARD);
  return draw();
}

async function draw() {
  const [variant, asked, game] = [picker.get(), query(), now.games.at(-1)];
  $("card").hidden = true;
  const card = await get(`rules?${asked}`);
  if (asked !== query()) return;
  const other = game && !isSameVariant(game, variant) ? ` Your game on the table has other rules: ${rulesInWords(game)}.` : "";
  $("card-for").textContent = `This card is for ${rulesInWords(variant)}.${other}`;
  $("plain").textContent = `Take the first triplet on offer and you win ${rate(card.plain)} of games. ` +
    "Win more by declining any move that would leave cards, in lineup and stock together, that break one of these rules.";
  $("ladder").replaceChildren(...card.rules.map(drawRule));
  $("never-counting").replaceChildren(...card.never_counting.rules.map(({ text }) => element("li", {}, text)));
  $("his-rate").textContent = `With them you win ${rate(card.never_counting.rules.at(-1))}, in more passes.`;
  $("sample").textContent = `Rates are over ${counted(card.games, "game")} of seed ${card.seed}, with 95% intervals.`;
  $("partners").replaceChildren(...Object.entries(card.partners)
    .sort(([one], [other]) => rowOf(card, one) - rowOf(card, other))
    .map(([value, pairs]) => element("tr", {}, element("th", { scope: "row" }, value), element("td", {}, ...pairs.map((pair) => element("span", {}, pair))))));
  $("card").hidden = false;
}

// JavaScript puts keys that are numbers first, so the table's order has to be looked up.
const rowOf = (card, value) => card.order.indexOf({ A: 1, T: 10 }[value] ?? Number(value));

function drawRule(rule) {
  return element("li", {},
    element("p", {}, element("strong", {}, rule.text)),
    paragraph(rule.how),
    paragraph(`${rule.why} ${rule.example}`, "note"),
    element("meter", { value: rule.win_rate, ariaLabel: "Games won" }),
    paragraph(`With the rules so far you win ${rate(rule)}. This one takes about ${counted(Math.round(rule.effort), "step")} a game.`));
}

$("print").onclick = oneAtATime(() => download(`rules/page?${query()}`));
