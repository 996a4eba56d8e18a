// Where a game's deal comes from, and the name and link that it goes by.

import { post, Refusal } from "./api.js";
import { $, answerOf, handler, oneAtATime } from "./dom.js";
import * as list from "./games.js";
import { begin, changes, inTurn, move, now, open, setTable } from "./table.js";
import { fromLink, linkTo, variantOf, variantPicker } from "./variant.js";
import { rulesInWords } from "./words.js";

const anySeed = () => 1 + Math.floor(Math.random() * 999_999);
const anyDeal = () => ({ deal: `seed:${anySeed()}:1`, ...picker.get() });
const picker = variantPicker($("play-variant"), handler(changeVariant));

/** Show the game that a link names, or the one that was being played. A bad link still leaves something to play. */
export const arrive = (link) => inTurn(async () => {
  try {
    const wanted = fromLink(link);
    if (wanted) await open(wanted).catch(blameLink);
  } finally {
    if (!now.table) await (now.games.length ? setTable(now.games).catch(orElseAnyDeal) : begin(anyDeal()));
    showName();
  }
});

function blameLink(error) {
  throw error instanceof Refusal ? new Error(`This link's deal cannot be read; it may have been cut off. ${error.message}`) : error;
}

const orElseAnyDeal = (error) => (error instanceof Refusal ? begin(anyDeal()) : Promise.reject(error));

/** The same deal under other rules, unless it is a list of cards that does not fit them. */
async function changeVariant(event) {
  const variant = picker.get();
  if (event.target.name === "jokers") $("deal-card").focus(); // so that the space bar deals, and does not untick it
  await inTurn(() => begin({ ...now.game, ...variant }).catch((error) => (picker.set(variant), orElseAnyDeal(error))))
    .finally(() => now.game && picker.set(now.game));
}

/** The search for a deal of some kind may be slow, and play goes on meanwhile. */
async function dealToOrder(seed, kind) {
  const variant = picker.get();
  const [{ name }] = await post("deal", { seed, ...kind, ...variant });
  return { deal: name, ...variant };
}

export async function newDeal() {
  const kind = $("kind").value;
  const wanted = kind && (await dealToOrder(anySeed(), kind === "winnable" ? { winnable: true } : { detours: kind }));
  await inTurn(() => begin(wanted || anyDeal()));
}

async function dealOfTheDay() {
  const today = new Date();
  const seed = 10_000 * today.getFullYear() + 100 * (today.getMonth() + 1) + today.getDate();
  const wanted = await dealToOrder(seed, { winnable: true });
  await inTurn(() => open(wanted));
}

function showName() {
  const { game, table } = now;
  $("deal-name").textContent = table.name ?? "from a list of cards";
  $("deal-rules").textContent = rulesInWords(game);
  $("solve-it").href = linkTo("solve", { deal: game.deal, ...variantOf(game) });
  if (!$("play").hidden) history.replaceState(null, "", linkTo("play", game));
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
$("restart").onclick = move(() => now.game.steps.length > 1 && setTable(list.begun(now.games, list.rewound(now.game, 1, 0))));
$("share").onclick = handler(() => now.game && share());
