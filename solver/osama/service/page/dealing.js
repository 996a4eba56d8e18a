// Where a game's deal comes from, and the name and link that it goes by.

import { showLink } from "./address.js";
import { post, Refusal } from "./api.js";
import { Trouble } from "./connection.js";
import { $, answerOf, enable, handler, oneAtATime, reveal } from "./dom.js";
import { dailyInWords, learnIfDaily, nameOf, seedOfDay } from "./game-facts.js";
import { canUndo, dealOf, isWon, reached, textSoFar } from "./games.js";
import { changes, inTurn, jumpTo, move, now, open, setTable, store } from "./table.js";
import { fromLink, isSameVariant, linkTo, STANDARD, variantOf, variantPicker } from "./variant.js";
import { rulesInWords } from "./words.js";

const WAY_BACK = "“Game before” goes back.";

const anySeed = () => 1 + Math.floor(Math.random() * 999_999);
const anyDeal = (variant = picker.get()) => ({ deal: `seed:${anySeed()}:1`, ...variant });
const picker = variantPicker($("play-variant"), handler(changeVariant));

/** Show the game that a link names, or the one that was being played. A bad link still leaves something to play. */
export const arrive = (link) => inTurn(async () => {
  try {
    const { name, ...wanted } = fromLink(link) ?? {};
    await ("deal" in wanted ? open(wanted, name ? { name } : {}).catch(blameLink) : resume());
  } catch (error) {
    if (!(error instanceof Trouble)) await resume();
    throw error;
  }
});

async function resume() {
  if (now.table) return showName();
  await (now.game ? open(now.game).catch(orElseAnyDeal) : open(anyDeal()));
}

function blameLink(error) {
  throw error instanceof Refusal ? new Error(`This link's deal cannot be read; it may have been cut off. ${error.message}`) : error;
}

const orElseAnyDeal = (error, variant) => (error instanceof Refusal ? open(anyDeal(variant)) : Promise.reject(error));

/** The same deal under other rules, unless its cards do not fit them. */
async function changeVariant(event) {
  const variant = picker.get();
  if (event.target.name === "jokers") $("deal-card").focus(); // so that the space bar deals, and does not untick it
  const change = async () => {
    const { deal, seed, name, jokers } = now.game;
    await open({ deal, seed, ...variant }, name ? { name } : {}).catch((error) => orElseAnyDeal(error, variant));
    const sameName = jokers === variant.jokers ? "The same deal" : "The deal of the same name, with other cards";
    const which = now.game.deal === deal ? sameName : "That deal has other cards, so here is a new one";
    $("message").textContent = `${which}, for ${rulesInWords(variant)}. ${WAY_BACK}`;
  };
  await inTurn(change).finally(() => now.game && picker.set(now.game));
}

/** The search for a deal may be slow. Play goes on meanwhile, and a change of rules makes its answer stale. */
async function dealToOrder(seed, kind, start, variant = picker.get()) {
  const chosen = picker.get();
  const [{ name }] = await post("deal", { seed, ...kind, ...variant });
  await inTurn(() => isSameVariant(chosen, picker.get()) && start({ deal: name, ...variant }));
}

/** The button that was pressed may be far below the table. */
async function openInView(deal, notes) {
  await open(deal, notes);
  reveal($("card-table"));
}

async function openNew(deal) {
  await openInView(deal);
  if (now.game.before) $("message").textContent = `Here is a new deal. ${WAY_BACK}`;
}

export function newDeal() {
  const kind = $("kind").value;
  if (!kind) return inTurn(() => openNew(anyDeal()));
  return dealToOrder(anySeed(), kind === "winnable" ? { winnable: true } : { detours: kind }, openNew);
}

function dealOfTheDay() {
  return dealToOrder(seedOfDay(new Date()), { winnable: true }, (deal) => openInView(deal, { isDaily: true }), STANDARD);
}

/** The game that this one took the place of, unless the player has removed it. */
function gameBefore() {
  return now.game.before ? store.find(now.game.before) : null;
}

/** That game keeps its own way back, so that pressing again goes further back. */
async function goBack() {
  const game = gameBefore();
  if (!game) return;
  await openInView(game, { before: game.before ?? false });
  $("message").textContent = "This is your game from before.";
}

/** The steps to where the cursor was before a jump, for as long as it is where that jump landed. */
function placeLeft() {
  const { jump } = now.game;
  return jump?.landed === textSoFar(now.game) ? jump.left.split(" ") : null;
}

async function startAgainOrResume() {
  if (placeLeft()) return setTable(reached(now.game, placeLeft()), { jump: null });
  if (!canUndo(now.game)) return;
  await jumpTo({ ...now.game, place: 0 });
  $("message").textContent = "You are back at the opening. Resume returns to where you were.";
}

function showName() {
  const { game, table } = now;
  $("deal-name").textContent = game.name ?? table?.name ?? nameOf(game);
  $("deal-rules").textContent = rulesInWords(game);
  $("deal-notes").textContent = `${dailyInWords(game)} ${isWon(game) ? "You have won it." : ""}`;
  $("solve-it").href = linkTo("solve", { deal: game.deal, name: game.name, ...variantOf(game) });
  $("restart").textContent = placeLeft() ? "Resume" : "Start again";
  enable($("game-before"), Boolean(gameBefore()));
  showLink("play", linkTo("play", dealOf(game)));
}

async function share() {
  const link = new URL(linkTo("play", now.game), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    $("message").textContent = "The link to this deal is copied.";
  } catch {
    $("link").value = link; // browsers have no clipboard for a page that came over plain HTTP
    answerOf($("sharing"));
    $("link").select();
  }
}

let shownVariant;
changes.addEventListener("note", showName);
changes.addEventListener("change", () => {
  showName();
  learnIfDaily(now.game).catch(() => {}); // it is asked again after the next move
  if (shownVariant !== rulesInWords(now.game)) picker.set(now.game);
  shownVariant = rulesInWords(now.game);
});
$("new").onclick = $("deal-one").onclick = oneAtATime(newDeal);
$("daily").onclick = oneAtATime(dealOfTheDay);
$("restart").onclick = move(startAgainOrResume);
$("game-before").onclick = move(goBack);
$("share").onclick = handler(() => now.game && share());
