// The screen on which a game is played.

import { countsOf, drawLineup, drawTally, outcome, spell, valueOf } from "./cards.js";
import { arrive, newDeal } from "./dealing.js";
import { $, confirmed, element, enable, handler, oneAtATime } from "./dom.js";
import { showGames } from "./game-list.js";
import { canRedo, canUndo, redone, undone } from "./games.js";
import "./guide.js";
import { hint } from "./hint.js";
import { OPENING, RESHUFFLE } from "./lines.js";
import { canReview } from "./reviewable.js";
import { changes, dropWaitingMoves, move, now, setTable, step } from "./table.js";
import { insistsOn } from "./warning.js";
import { passesInWords, totals } from "./words.js";

const TIME_TO_NOTICE = 800; // that Deal has become Reshuffle or New deal

const takeButtons = [0, 1, 2, 3].map(takeButton);
let cards = [];
let picked = new Set();
let dealButton = { says: null, since: -Infinity };

export const show = arrive;

async function deal() {
  const { state, stock, dealt } = now.table;
  if (state !== "playing") return;
  await (stock.length ? step(dealt + 1) : step(0, RESHUFFLE));
  if (stock.length) cards.at(-1).classList.add("new");
}

/** A tap that was meant for one more card must not end the pass, or the game. */
function tapDeal({ timeStamp }) {
  if (dealButton.says !== "Deal" && timeStamp < dealButton.since + TIME_TO_NOTICE) return;
  if (now.table.state === "playing") return deal();
  handler(newDeal)(); // which waits its own turn
}

async function take(offer) {
  if (!offer) return;
  if (offer.why_fatal && $("warn").checked) {
    dropWaitingMoves(); // they were typed in ignorance of the warning; a key pressed after the answer counts
    if (!(await insistsOn(offer, cards))) return draw();
  }
  await step(now.table.dealt, offer.move);
}

async function undo() {
  if (canUndo(now.game)) await setTable(undone(now.game));
}

async function redo() {
  if (canRedo(now.game)) await setTable(redone(now.game));
}

async function pick(place) {
  if (now.table.state === "won") return;
  if (!picked.delete(place)) picked.add(place);
  cards[place].setAttribute("aria-pressed", picked.has(place));
  if (picked.size < 3) return;
  const places = [...picked].sort((one, other) => one - other);
  const offer = now.table.moves.find((each) => String(each.places) === String(places));
  if (offer) return take(offer);
  draw();
  $("message").textContent = refusal(places);
}

function refusal(places) {
  const { lineup } = now.table;
  const codes = places.map((place) => lineup[place]);
  const total = codes.map(valueOf).reduce((sum, value) => sum + value);
  const addsUp = now.game.targets.split(",").includes(String(total));
  const isAtEnds = places.every((place, rank) => place === rank || place === lineup.length - 3 + rank);
  if (addsUp) return `${spell(codes)} total ${total}, but are not all at the ends of the line.`;
  return `${spell(codes)} total ${total}, not ${totals(now.game.targets)}${isAtEnds ? "" : ", and are not all at the ends"}.`;
}

function message({ state, safe, pass_number, dealt, lineup, stock, moves }) {
  const passes = passesInWords(pass_number);
  if (state === "won") return `You won in ${passes}! ${outcome([...lineup, ...stock])}`;
  if (state === "lost") return "Lost: these cards can never be played out. Review shows where it went wrong.";
  if (!safe && $("warn").checked) return "These cards can never be played out. Undo, or see the review.";
  if (pass_number === 1 && dealt === OPENING && !moves.length) return `Deal, and take triplets of ${totals(now.game.targets)} from the ends.`;
  if (!stock.length) return moves.length ? "Take what you like, then reshuffle." : "The stock is out. Reshuffle and go on.";
  return moves.length ? "Take a triplet, or deal on." : "Deal a card.";
}

/** The controls are made once and only relabelled, so that they keep their places and the keyboard's focus. */
function takeButton(place) {
  const parts = [element("span"), element("kbd", {}, place + 1), element("small")];
  const button = $("takes").appendChild(element("button", { hidden: true }, ...parts));
  const light = (on) => () => now.table.moves[place]?.places.forEach((each) => cards[each].classList.toggle("lit", on));
  const onclick = () => {
    const offer = now.table.moves[place];
    move(() => now.table.moves.includes(offer) && take(offer))();
  };
  return Object.assign(button, { onclick, onpointerenter: light(true), onpointerleave: light(false), onfocus: light(true), onblur: light(false) });
}

const spare = (text) => element("span", { className: "spare" }, text);

function label(button, ...words) {
  button.querySelector("span").replaceChildren(...words);
  button.querySelector("small").textContent = "";
  button.classList.remove("best");
}

function drawCursor() {
  enable($("undo"), canUndo(now.game));
  $("redo").hidden = !canRedo(now.game);
  $("review-it").hidden = !now.table || !canReview(now);
}

function drawDealButton(stock, isOver) {
  const says = isOver ? "New deal" : stock.length ? "Deal" : "Reshuffle";
  if (says !== dealButton.says) dealButton = { says, since: dealButton.says ? performance.now() : -Infinity };
  label($("deal-card"), says);
  $("deal-card").querySelector("kbd").hidden = isOver;
  $("deal-card").classList.toggle("over", isOver);
  $("stock").textContent = stock.length || (isOver ? "" : "↻");
  $("stock").setAttribute("aria-label", `${says}: ${stock.length} in the stock`);
  $("stock").classList.toggle("out", !stock.length);
  enable($("stock"), !isOver);
}

function showTally() {
  $("tally").hidden = !$("tally-shown").checked;
}

function draw() {
  const { table } = now;
  const won = table.state === "won";
  const [lineup, stock] = won ? [[...table.lineup, ...table.stock], []] : [table.lineup, table.stock];
  const focused = document.activeElement;
  const focusedCard = cards.indexOf(focused);
  picked = new Set();
  cards = drawLineup($("lineup"), lineup, { tag: "button", won });
  cards.forEach((card, place) => (card.onclick = move(() => card.isConnected && pick(place))));
  takeButtons.forEach((button, place) => {
    const offer = table.moves[place];
    button.hidden = !offer;
    if (offer) label(button, spare("Take "), spell(offer.places.map((each) => lineup[each])), spare(` = ${offer.total}`));
  });
  drawDealButton(stock, table.state !== "playing");
  drawTally($("tally"), countsOf([...lineup, ...stock]));
  showTally();
  drawCursor();
  enable($("hint"), !won);
  $("review-it").classList.toggle("main", table.state !== "playing");
  $("standing").textContent = `Pass ${table.pass_number} · ${lineup.length + stock.length} in play`;
  $("message").textContent = message(table);
  $("message").classList.toggle("won", won);
  $("totals").textContent = totals(now.game.targets);
  if (focusedCard >= 0) (cards[focusedCard] ?? cards.at(-1) ?? $("deal-card")).focus({ preventScroll: true });
  else if (focused.hidden) $("deal-card").focus({ preventScroll: true });
}

/** With a triplet still to take, a review can show how to win the pass. */
async function review() {
  const { stock, moves, state } = now.table;
  const mayHelp = now.game.first?.isOpen && state === "playing" && !stock.length && moves.some((offer) => !offer.why_fatal);
  const text = "A triplet is still on offer. If the review shows how to win this pass, that counts as help.";
  if (mayHelp && !(await confirmed({ title: "Review now?", text, no: "Play on", yes: "Review it" }))) return;
  if (canReview(now)) location.hash = "review";
}

const dealByKey = move(({ repeat }) => (repeat && !now.table.stock.length) || deal());

export const keys = {
  d: dealByKey,
  " ": dealByKey,
  u: move(undo),
  r: move(redo),
  h: handler(hint),
  n: handler(({ repeat }) => repeat || newDeal()),
};
for (const place of [0, 1, 2, 3]) keys[place + 1] = move(({ repeat }) => repeat || take(now.table.moves[place]));

changes.addEventListener("change", draw);
changes.addEventListener("note", drawCursor);
$("deal-card").onclick = move(tapDeal);
$("stock").onclick = move((event) => now.table.state === "playing" && tapDeal(event));
$("undo").onclick = keys.u;
$("redo").onclick = keys.r;
$("your-games").onclick = oneAtATime(showGames);
$("hint").onclick = keys.h;
$("tally-shown").addEventListener("change", showTally);
$("review-it").onclick = move(review);
drawLineup($("example"), ["4C", "9D", "2S", "6H", "KS"]).forEach((card, place) => card.classList.toggle("lit", place !== 1 && place !== 2));
