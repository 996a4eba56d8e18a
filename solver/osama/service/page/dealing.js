// Where a game's deal comes from, and the name and link that it goes by.

import { showLink } from "./address.js";
import { post, Refusal, Trouble } from "./api.js";
import { $, answerOf, handler, oneAtATime } from "./dom.js";
import * as list from "./games.js";
import { begin, changes, inTurn, move, now, open, setTable } from "./table.js";
import { fromLink, isSameVariant, linkTo, variantOf, variantPicker } from "./variant.js";
import { rulesInWords } from "./words.js";

const anySeed = () => 1 + Math.floor(Math.random() * 999_999);
const anyDeal = (variant = picker.get()) => ({ deal: `seed:${anySeed()}:1`, ...variant });
const picker = variantPicker($("play-variant"), handler(changeVariant));

/** Show the game that a link names, or the one that was being played. A bad link still leaves something to play. */
export const arrive = (link) => inTurn(async () => {
  try {
    const wanted = fromLink(link);
    await (wanted ? open(wanted).catch(blameLink) : resume());
  } catch (error) {
    if (!(error instanceof Trouble)) await resume();
    throw error;
  }
});

async function resume() {
  if (now.table) return showName();
  await (now.games.length ? setTable(now.games).catch(orElseAnyDeal) : begin(anyDeal()));
}

function blameLink(error) {
  throw error instanceof Refusal ? new Error(`This link's deal cannot be read; it may have been cut off. ${error.message}`) : error;
}

const orElseAnyDeal = (error, variant) => (error instanceof Refusal ? begin(anyDeal(variant)) : Promise.reject(error));

/** The same deal under other rules, unless its cards do not fit them. */
async function changeVariant(event) {
  const variant = picker.get();
  if (event.target.name === "jokers") $("deal-card").focus(); // so that the space bar deals, and does not untick it
  const change = async () => {
    await begin({ ...now.game, ...variant }).catch((error) => orElseAnyDeal(error, variant));
    const which = now.game.deal === now.games.at(-2)?.deal ? "The same deal" : "That deal has other cards, so here is a new one";
    $("message").textContent = `${which}, for ${rulesInWords(variant)}. Undo goes back.`;
  };
  await inTurn(change).finally(() => now.game && picker.set(now.game));
}

/** The search for a deal may be slow. Play goes on meanwhile, and a change of rules makes its answer stale. */
async function dealToOrder(seed, kind, start) {
  const variant = picker.get();
  const [{ name }] = await post("deal", { seed, ...kind, ...variant });
  await inTurn(() => isSameVariant(variant, picker.get()) && start({ deal: name, ...variant }));
}

export function newDeal() {
  const kind = $("kind").value;
  if (!kind) return inTurn(() => begin(anyDeal()));
  return dealToOrder(anySeed(), kind === "winnable" ? { winnable: true } : { detours: kind }, begin);
}

function dealOfTheDay() {
  const today = new Date();
  return dealToOrder(10_000 * today.getFullYear() + 100 * (today.getMonth() + 1) + today.getDate(), { winnable: true }, open);
}

function showName() {
  const { game, table } = now;
  $("deal-name").textContent = table.name ?? "from a list of cards";
  $("deal-rules").textContent = rulesInWords(game);
  $("solve-it").href = linkTo("solve", { deal: game.deal, ...variantOf(game) });
  showLink("play", linkTo("play", game));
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
changes.addEventListener("change", () => {
  showName();
  if (shownVariant !== rulesInWords(now.game)) picker.set(now.game);
  shownVariant = rulesInWords(now.game);
});
$("new").onclick = $("deal-one").onclick = oneAtATime(newDeal);
$("daily").onclick = oneAtATime(dealOfTheDay);
$("restart").onclick = move(() => list.isTouched(now.game) && setTable(list.begun(now.games, list.rewound(now.game, 1, 0))));
$("share").onclick = handler(() => now.game && share());
