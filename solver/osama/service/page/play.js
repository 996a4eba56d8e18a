// The screen on which a game is played.

import { post } from "./api.js";
import { drawLineup, outcome, spell, valueOf } from "./cards.js";
import { arrive, newDeal } from "./dealing.js";
import { $, confirmed, element, enable, handler } from "./dom.js";
import { canUndo, isTouched, RESHUFFLE, undone } from "./games.js";
import { changes, dropWaitingMoves, inTurn, move, now, setTable, step } from "./table.js";
import { variantOf } from "./variant.js";
import { percent, totals } from "./words.js";

const takeButtons = [0, 1, 2, 3].map(takeButton);
let cards = [];
let picked = new Set();

export const show = arrive;
export const passesOver = ({ pass_number, stock, state }) => pass_number - (stock.length && state === "playing" ? 1 : 0);

async function deal() {
  const { state, stock, dealt } = now.table;
  if (state !== "playing") return;
  await (stock.length ? step(dealt + 1) : step(0, RESHUFFLE));
  if (stock.length) cards.at(-1).classList.add("new");
}

async function take(offer) {
  if (!offer) return;
  if (offer.why_fatal && $("warn").checked) {
    const text = `You could never win, because ${offer.why_fatal}.`;
    dropWaitingMoves(); // they were typed in ignorance of the warning; a key pressed after the answer counts
    if (!(await confirmed({ title: "That move is fatal", text, no: "Think again", yes: "Take it anyway" }))) return draw();
  }
  await step(now.table.dealt, offer.move);
}

/** A key that is held down stops at the game's opening. */
async function undo({ repeat }) {
  const isOpening = !isTouched(now.game);
  if (!canUndo(now.games) || (isOpening && repeat)) return;
  await setTable(undone(now.games));
  if (isOpening) $("message").textContent = "This is your game from before.";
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

/** A hint may be slow, so it is not waited for, and is dropped if play has moved on. */
async function hint() {
  const { table, game } = await inTurn(() => ({ ...now }));
  if (table?.state !== "playing") return;
  const known = $("peek").checked ? { stock: table.stock.join(" ") } : { discarded: table.discarded.join(" ") };
  const { options, safe } = await post("hint", { lineup: table.lineup.join(" "), ...known, ...variantOf(game) });
  if (table !== now.table) return;
  const score = (option) => (option.fatal ? -1 : Number(option.wins ?? option.chance ?? option.estimate));
  const best = options.reduce((one, other) => (score(other) > score(one) ? other : one));
  options.forEach((option, place) => {
    const button = option.move ? takeButtons[place] : $("deal-card");
    button.querySelector("small").textContent = outlook(option);
    button.classList.toggle("best", safe && option === best);
  });
  $("message").textContent = safe ? hintInWords(options) : "This game cannot be won any more. Undo?";
}

function outlook({ fatal, wins, chance, estimate }) {
  if (fatal) return "fatal";
  if (wins !== null) return wins ? "can win" : "cannot win";
  return chance !== null ? percent(chance) : `≈${percent(estimate)}`;
}

function hintInWords(options) {
  const fatal = options.find((option) => option.fatal);
  if (fatal) return `Taking ${spell(fatal.cards.split(" "))} is fatal: ${fatal.why_fatal}.`;
  if (options[0].wins !== null) return "Each choice says whether this pass can still be won, knowing the stock.";
  return `Each choice shows its ${options[0].chance === null ? "estimated" : "exact"} chance of winning this pass.`;
}

function message({ state, pass_number, lineup, stock, moves }) {
  const passes = pass_number === 1 ? "a single pass" : `${pass_number} passes`;
  if (state === "won") return `You won in ${passes}! ${outcome([...lineup, ...stock])}`;
  if (state === "lost") return "Lost: these cards can never be played out. Review shows where it went wrong.";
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
  const dealing = stock.length || table.state !== "playing" ? "Deal" : "Reshuffle";
  label($("deal-card"), dealing);
  $("stock").textContent = stock.length || (table.state === "playing" ? "↻" : "");
  $("stock").setAttribute("aria-label", `${dealing}: ${stock.length} in the stock`);
  $("stock").classList.toggle("out", !stock.length);
  for (const id of ["stock", "deal-card"]) enable($(id), table.state === "playing");
  enable($("undo"), canUndo(now.games));
  enable($("hint"), table.state === "playing");
  $("review-it").classList.toggle("main", table.state !== "playing");
  $("standing").textContent = `Pass ${table.pass_number} · ${lineup.length + stock.length} in play`;
  $("message").textContent = message(table);
  $("message").classList.toggle("won", won);
  $("totals").textContent = totals(now.game.targets);
  if (focusedCard >= 0) (cards[focusedCard] ?? cards.at(-1) ?? $("deal-card")).focus({ preventScroll: true });
  else if (focused.hidden) $("deal-card").focus({ preventScroll: true });
}

function review() {
  if (passesOver(now.table)) location.hash = "review";
  else $("message").textContent = "A review shows the stock, so it waits until this pass is over.";
}

export const keys = { d: move(deal), " ": move(deal), u: move(undo), h: handler(hint), n: handler(({ repeat }) => repeat || newDeal()) };
for (const place of [0, 1, 2, 3]) keys[place + 1] = move(({ repeat }) => repeat || take(now.table.moves[place]));

changes.addEventListener("change", draw);
$("stock").onclick = $("deal-card").onclick = keys.d;
$("undo").onclick = keys.u;
$("hint").onclick = keys.h;
$("review-it").onclick = move(review);
drawLineup($("example"), ["4C", "9D", "2S", "6H", "KS"]).forEach((card, place) => card.classList.toggle("lit", place !== 1 && place !== 2));
