// Cards as the server spells them (TD, 7, JK), drawn.

import { element } from "./dom.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const COURTS = { J: "♞", Q: "♛", K: "♚" };
const NAMES = { A: "ace", J: "jack", Q: "queen", K: "king", T: "ten" };
const AS_TEXT = "\ufe0e"; // or phones draw suits as emoji

/** `ten` is how to write a 10. Where it stands for any card worth ten, that is T. */
function parts(code, ten = "10") {
  if (code === "JK") return { rank: "★", suit: "", face: "★", name: "joker" };
  const rank = code[0].replace("T", ten);
  const [symbol, suitName] = SUITS[code[1]] ?? [];
  const suit = symbol ? symbol + AS_TEXT : "";
  return { rank, suit, face: COURTS[rank] ?? (suit || rank), name: [NAMES[rank] ?? rank, suitName].filter(Boolean).join(" of ") };
}

export const spell = (codes, ten) => codes.map((code) => parts(code, ten)).map(({ rank, suit }) => rank + suit).join(" ");
export const outcome = ([last]) => (last ? `Osama is the ${parts(last).name}.` : "Every card is gone.");
export const valueOf = (code) => (code[0] === "A" ? 1 : Number(code[0]) || 10);
export const spellTaken = (lineup, { places, total }) => `${spell(places.map((place) => lineup[place]))} = ${total}`;

function drawCard(code, tag, end, ten) {
  const { rank, suit, face, name } = parts(code, ten);
  const card = element(tag, { className: "card" });
  Object.assign(card.dataset, { corner: `${rank}\n${suit}`, face });
  card.setAttribute("aria-label", end ? `${name}, ${end}` : name);
  if (tag === "div") card.setAttribute("role", "img");
  if (end) card.append(element("span", { className: "end" }, end));
  card.classList.toggle("red", /[DH]$/.test(code));
  return card;
}

/** Lay cards in a box whose size never changes, closing them up as they grow, and mark the ends. Returns them. */
export function drawLineup(box, codes, { tag = "div", won = false, ten } = {}) {
  const endAt = (place) => (won ? "Osama" : place === 0 ? "left end" : place === codes.length - 1 ? "right end" : "");
  const cards = codes.map((code, place) => drawCard(code, tag, endAt(place), ten));
  for (const rows of [3, 4]) box.style.setProperty(`--columns-in-${rows}`, Math.ceil(codes.length / rows));
  box.classList.toggle("won", won);
  box.replaceChildren(...cards);
  return cards;
}

/** Cards as their names alone, where there is no room for their faces. */
export function drawSmallCards(box, codes, ten) {
  box.replaceChildren(...codes.map((code) => element("span", { className: /[DH]$/.test(code) ? "red" : "" }, spell([code], ten))));
}

/** How many cards of each value are in play. `counts[1]` is of the aces. */
export function drawTally(box, counts) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const values = ["A", 2, 3, 4, 5, 6, 7, 8, 9, "T"];
  box.replaceChildren(element("caption", {}, "Cards in play"), row("th", values), row("td", counts.slice(1)));
}

export function countsOf(codes) {
  return Array.from({ length: 11 }, (_, value) => codes.filter((code) => valueOf(code) === value).length);
}
