// Cards as the server spells them (TD, 7, JK), drawn.

import { element } from "./common.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const COURTS = { J: "♞", Q: "♛", K: "♚" };
const NAMES = { A: "ace", J: "jack", Q: "queen", K: "king" };
const AS_TEXT = "\ufe0e"; // or phones draw suits as emoji

function parts(code) {
  if (code === "JK") return { rank: "★", suit: "", face: "★", name: "joker" };
  const rank = code[0].replace("T", "10");
  const [symbol, suitName] = SUITS[code[1]] ?? [];
  const suit = symbol ? symbol + AS_TEXT : "";
  return { rank, suit, face: COURTS[rank] ?? (suit || rank), name: [NAMES[rank] ?? rank, suitName].filter(Boolean).join(" of ") };
}

export function spell(codes) {
  return codes.map(parts).map(({ rank, suit }) => rank + suit).join(" ");
}

export function drawCard(code, tag = "div") {
  const { rank, suit, face, name } = parts(code);
  const corner = element("span", { className: "corner" }, `${rank}\n${suit}`);
  const card = element(tag, { className: "card", ariaLabel: name }, element("span", { className: "face" }, face), corner);
  if (tag === "div") card.role = "img";
  card.classList.toggle("red", /[DH]$/.test(code));
  return card;
}
