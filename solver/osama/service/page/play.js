// A game. The page keeps only the line played so far; the server says what is on the table and what is legal.

import { drawCard, spell } from "./cards.js";
import { $, answerOf, ask, element, inTurn, percent, variant } from "./common.js";

let game, table, history, picked;

export async function show(link) {
  if (!link.has("seed") && !link.has("deal")) return game && (history.length > 1 || isUnderVariant()) ? resume() : newDeal();
  const linked = { ...(link.has("deal") && { deal: link.get("deal") }), seed: Number(link.get("seed") ?? 1), ...variant() };
  if (JSON.stringify(linked) !== JSON.stringify(game)) {
    await start(linked).catch(async (error) => {
      if (!game) await newDeal(); // a bad link still leaves something to play
      throw error;
    });
  }
}

const isUnderVariant = () => Object.entries(variant()).every(([key, value]) => game[key] === value);

export async function changeVariant() {
  try {
    await (game?.deal ? start({ ...game, ...variant() }) : newDeal());
  } finally {
    if (game) resume();
  }
}

/** Put the game's own variant back in the controls, and its link in the address bar. */
function resume() {
  $("targets").value = game.targets;
  $("jokers").checked = game.jokers;
  setLink();
}

const newDeal = () => start({ seed: Math.floor(Math.random() * 1e6), ...variant() });

async function start(chosen) {
  table = await ask("play", chosen);
  game = chosen;
  history = [{ line: "", dealt: table.dealt }];
  setLink();
  draw();
}

function setLink() {
  if (!$("play").hidden) window.history.replaceState(null, "", `#play?${new URLSearchParams(game)}`);
}

async function advance(moreLine, dealt) {
  const line = history.at(-1).line + moreLine;
  table = await ask("play", { ...game, line, dealt });
  history.push({ line, dealt: table.dealt });
  draw();
}

async function deal() {
  if (table.state !== "playing") return;
  if (!table.stock.length) return advance(" |", 0);
  await advance("", table.dealt + 1);
  $("lineup").lastChild.classList.add("new");
}

async function take(offer) {
  if (!offer) return;
  if (offer.why_fatal && $("warn").checked) {
    $("reason").textContent = `You could never win, because ${offer.why_fatal}.`;
    if ((await answerOf($("warning"))) !== "take") return draw();
  }
  await advance(` ${table.dealt}:${offer.move}`, table.dealt);
}

async function undo() {
  if (history.length < 2) return;
  table = await ask("play", { ...game, ...history.at(-2) });
  history.pop();
  draw();
}

async function pick(place) {
  if (!picked.delete(place)) picked.add(place);
  $("lineup").children[place].ariaPressed = picked.has(place);
  if (picked.size < 3) return;
  const offer = table.moves.find(({ places }) => places.every((each) => picked.has(each)));
  if (offer) return take(offer);
  draw();
  $("message").textContent = `Those are not three cards from the ends that total ${totals()}.`;
}

async function hint() {
  if (table.state !== "playing") return;
  const known = $("peek").checked ? { stock: table.stock.join(" ") } : { discarded: table.discarded.join(" ") };
  const { options, safe } = await ask("hint", { lineup: table.lineup.join(" "), ...known, targets: game.targets, jokers: game.jokers });
  const score = (option) => (option.fatal ? -1 : Number(option.wins ?? option.chance ?? option.estimate));
  const best = options.reduce((one, other) => (score(other) > score(one) ? other : one));
  options.forEach((option, place) => {
    const button = $("choices").children[place];
    button.querySelector("small")?.remove();
    button.append(element("small", {}, outlook(option)));
    button.classList.toggle("best", safe && option === best);
  });
  $("message").textContent = safe ? "Under each choice is its outlook for this pass." : "This game cannot be won any more. Undo?";
}

function outlook({ why_fatal, wins, chance, estimate }) {
  if (why_fatal) return `Fatal: ${why_fatal}`;
  if (wins !== null) return wins ? "Can still win" : "Cannot win this pass";
  return chance !== null ? `${percent(chance)} to win, exactly` : `About ${percent(estimate)} to win (estimate)`;
}

const totals = () => game.targets.replace(/(\d+),(\d+),/, "$1, $2 or ");

function message() {
  if (table.state === "won") return table.pass_number === 1 ? "You won, and in a single pass!" : `You won in ${table.pass_number} passes!`;
  if (table.state === "lost") return "Lost: these cards can never be played out. Undo, or try a new deal.";
  if (!table.stock.length) return table.moves.length ? "Take what you like, then reshuffle." : "The stock is out. Reshuffle and go on.";
  return table.moves.length ? "Take a triplet, or deal on." : "Deal a card.";
}

function draw() {
  picked = new Set();
  const { lineup, stock, moves, state } = table;
  const cards = [...lineup, ...(state === "won" ? stock : [])].map((code, place) =>
    Object.assign(drawCard(code, "button"), { onclick: inTurn(() => pick(place)) }));
  const dealing = stock.length ? "Deal" : "Reshuffle";
  const choices = moves.map((offer, place) => {
    const light = (on) => () => offer.places.forEach((each) => cards[each].classList.toggle("lit", on));
    const handlers = { onpointerenter: light(true), onpointerleave: light(false), onfocus: light(true), onblur: light(false) };
    const onclick = inTurn(() => table.moves.includes(offer) && take(offer));
    const text = `Take ${spell(offer.places.map((each) => lineup[each]))} = ${offer.total} `;
    return element("button", { ...handlers, onclick }, text, element("kbd", {}, place + 1));
  });
  choices.push(element("button", { onclick: inTurn(deal) }, `${dealing} `, element("kbd", {}, "D")));
  const again = element("button", { onclick: inTurn(newDeal) }, "Play another ", element("kbd", {}, "N"));
  $("lineup").replaceChildren(...cards);
  $("choices").replaceChildren(...(state === "playing" ? choices : [again]));
  Object.assign($("stock"), { textContent: stock.length || "↻", ariaLabel: dealing, disabled: state !== "playing" });
  $("stock").classList.toggle("out", !stock.length);
  $("standing").textContent = `Pass ${table.pass_number} · ${lineup.length + stock.length} in play`;
  $("message").textContent = message();
  $("play").classList.toggle("won", state === "won");
  $("undo").disabled = history.length < 2;
  document.querySelector(".totals").textContent = totals();
}

async function share() {
  await navigator.clipboard?.writeText(location.href).catch(() => {});
  $("message").textContent = `This deal's link: ${location.href}`;
}

export const keys = { d: deal, " ": deal, u: undo, h: hint, n: newDeal };
for (const place of [0, 1, 2, 3]) keys[place + 1] = () => take(table.moves[place]);

const buttons = { stock: deal, undo, hint, share, new: newDeal, restart: () => start(game) };
for (const [id, action] of Object.entries(buttons)) {
  $(id).onclick = (event) => {
    if (event.detail) $(id).blur(); // after a click of the mouse, space should deal and not click again
    inTurn(action)();
  };
}
