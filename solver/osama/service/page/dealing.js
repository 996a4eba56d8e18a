// Where a game's deal comes from, and the name and link that it goes by.

import { arrivals, showLink } from "./address.js";
import { post, Refusal } from "./api.js";
import { Trouble } from "./connection.js";
import { $, aboutForm, answerOf, handler, oneAtATime, reveal } from "./dom.js";
import { dailyInWords, learnIfDaily, nameOf, seedOfDay } from "./game-facts.js";
import { canUndo, dealOf, isWon, reached } from "./games.js";
import { changes, inTurn, jumpTo, move, now, open, placeLeft, setTable, store } from "./table.js";
import { fromLink, isSameVariant, linkTo, STANDARD, variantOf, variantPicker } from "./variant.js";
import { rulesInWords } from "./words.js";

const wayBack = () => (store.before(now.game) ? " “Game before” goes back." : "");
const anySeed = () => 1 + Math.floor(Math.random() * 999_999);
const anyDeal = (variant = picker.get()) => ({ deal: `seed:${anySeed()}:1`, ...variant });
const picker = variantPicker($("play-variant"), handler(aboutForm($("options-form"), changeVariant)));

/** Show the game that a link names, or the one that was being played. A bad link still leaves something to play. */
export const arrive = (link) => inTurn(async () => {
  try {
    const { name, ...wanted } = fromLink(link) ?? {};
    await ("deal" in wanted ? open(wanted, name ? { name } : {}).catch(blameLink) : reopen());
  } catch (error) {
    if (!(error instanceof Trouble)) await reopen();
    throw error;
  }
});

async function reopen() {
  if (now.table) return showName();
  await (now.game ? open(now.game).catch(orElseAnyDeal) : open(anyDeal()));
}

function blameLink(error) {
  throw error instanceof Refusal ? new Error(`This link's deal cannot be read; it may have been cut off. ${error.message}`) : error;
}

const orElseAnyDeal = (error, variant) => (error instanceof Refusal ? open(anyDeal(variant)) : Promise.reject(error));

/** The same deal under other rules, unless its cards do not fit them. */
async function changeVariant() {
  const variant = picker.get();
  const change = async () => {
    const { deal, seed, name, jokers } = now.game;
    await open({ deal, seed, ...variant }, name ? { name } : {}).catch((error) => orElseAnyDeal(error, variant));
    const sameName = jokers === variant.jokers ? "The same deal" : "The deal of the same name, with other cards";
    const which = now.game.deal === deal ? sameName : "That deal has other cards, so here is a new one";
    $("message").textContent = `${which}, for ${rulesInWords(variant)}.${wayBack()}`;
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
  $("message").textContent = `Here is a new deal.${wayBack()}`;
}

export function newDeal() {
  const kind = $("kind").value;
  if (!kind) return inTurn(() => openNew(anyDeal()));
  return dealToOrder(anySeed(), kind === "winnable" ? { winnable: true } : { detours: kind }, openNew);
}

function dealOfTheDay() {
  return dealToOrder(seedOfDay(new Date()), { winnable: true }, (deal) => openInView(deal, { isDaily: true }), STANDARD);
}

/** That game keeps its place among the others, so that pressing again goes further back. */
async function goBack() {
  const game = store.before(now.game);
  if (!game) return;
  await openInView(game, { used: game.used ?? 0 });
  $("message").textContent = "This is your game from before.";
}

async function startAgain() {
  if (!canUndo(now.game)) return;
  await jumpTo({ ...now.game, place: 0 });
  $("message").textContent = "You are back at the opening. Resume returns to where you were.";
  reveal($("card-table"));
}

async function resume() {
  if (placeLeft(now.game)) await setTable(reached(now.game, placeLeft(now.game)));
  reveal($("card-table"));
}

function showOptions() {
  $("shared").textContent = "";
  $("options").showModal();
}

/** What the table should say of a game that is not an ordinary one. */
function specialInWords(game) {
  if (game.isDaily) return " · Deal of the day";
  return game.targets === STANDARD.targets ? "" : ` · Totals ${game.targets.replaceAll(",", ", ")}`;
}

function showName() {
  const { game, table } = now;
  $("deal-name").textContent = game.name ?? table?.name ?? nameOf(game);
  $("deal-rules").textContent = rulesInWords(game);
  $("deal-notes").textContent = `${dailyInWords(game)} ${isWon(game) ? "You have won it." : ""}`;
  $("solve-it").href = linkTo("solve", { deal: game.deal, name: game.name, ...variantOf(game) });
  $("special").textContent = specialInWords(game);
  $("restart").hidden = !canUndo(game);
  $("resume").hidden = !placeLeft(game);
  $("game-before").hidden = !store.before(game);
  showLink("play", linkTo("play", dealOf(game)));
}

async function share() {
  const link = new URL(linkTo("play", now.game), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    $("shared").textContent = "The link is copied.";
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
$("new").onclick = oneAtATime(newDeal);
$("daily").onclick = oneAtATime(dealOfTheDay);
$("restart").onclick = move(startAgain);
$("resume").onclick = move(resume);
$("game-before").onclick = move(goBack);
$("share").onclick = handler(() => now.game && share());
$("show-options").onclick = showOptions;
arrivals.addEventListener("arrive", () => $("options").close());
