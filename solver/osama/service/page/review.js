// Go over a finished pass of the game on the table.

import { post } from "./api.js";
import { spellTaken } from "./cards.js";
import { arrive } from "./dealing.js";
import { $, button, element, handler, oneAtATime, paragraph } from "./dom.js";
import { begun, request, rewound } from "./games.js";
import { drawGraph } from "./graph.js";
import { passesOver } from "./play.js";
import { stepper } from "./stepper.js";
import { inTurn, now, setTable } from "./table.js";
import { percent, rulesInWords } from "./words.js";

let reviewed; // the game and the pass, with what the server found
let moment, moveCursor;
let asked = 0;

const steps = stepper($("review-table"), (place, frames) => {
  const isOwn = frames === reviewed.played;
  moment = isOwn ? place : null;
  moveCursor(moment);
  $("own-line").setAttribute("aria-pressed", isOwn);
  $("best-line").setAttribute("aria-pressed", !isOwn);
  $("play-here").hidden = !isOwn;
  $("chance").textContent = isOwn ? `About ${percent(frames[place].chance)} at this step` : "The graph is of your own play";
});

export const { keys } = steps;

export async function show() {
  $("reviewed").hidden = true;
  await arrive(new URLSearchParams());
  const passes = passesOver(now.table);
  if (!passes) return location.replace("#play");
  $("pass").replaceChildren(...Array.from({ length: passes }, (_, place) => element("option", {}, place + 1)));
  $("pass").value = passes;
  await review();
}

async function review() {
  const { game } = now;
  const [pass, ticket] = [Number($("pass").value), ++asked];
  $("reviewed").hidden = true;
  const found = await post("review", { ...request(game), pass_number: pass });
  if (ticket !== asked) return;
  const { played, lost_at: slip } = (reviewed = { game, pass, ...found });
  const fatal = played.findIndex(({ taken }) => taken?.why_fatal);
  const marks = { slip, fatal: fatal < 0 ? null : fatal };
  moveCursor = drawGraph($("graph"), played.map(({ chance }) => chance), marks, (place) => steps.show(played, place));
  $("review-deal").textContent = `Deal ${found.name ?? "from a list of cards"}, ${rulesInWords(game)}, reshuffled by seed ${game.seed}.`;
  $("best-line").textContent = found.winnable ? "A winning line" : "The best line";
  $("best-line").hidden = found.winnable === null;
  $("findings").replaceChildren(...findings(marks));
  steps.show(played, marks.fatal ?? slip ?? 0);
  $("reviewed").hidden = false;
}

function* findings({ slip, fatal }) {
  const { played, best, winnable } = reviewed;
  const item = (className, text, ...buttons) => element("li", { className }, paragraph(text), element("div", { className: "row" }, ...buttons));
  const showing = (text, frames, place) => button(text, () => (steps.show(frames, place), $("review-table").scrollIntoView({ block: "nearest" })));
  const choice = ({ dealt, lineup, stock, taken }) =>
    `${taken ? `taking ${spellTaken(lineup, taken)}` : stock.length ? "dealing on" : "reshuffling"} with ${dealt} cards dealt`;
  if (played.at(-1).won) yield item("", "You won this pass.");
  else if (winnable === null) yield item("", "These cards allow too many lines to tell here whether the pass could be won.");
  else if (winnable) yield item("", `This pass ${slip === null ? "can still be" : "could be"} won, knowing the stock's order.`);
  else yield item("", `This pass could not be won, even knowing the stock's order. The best line leaves ${best.at(-1).lineup.length} cards.`);
  if (slip !== null) {
    const removals = played.slice(0, slip).filter(({ taken }) => taken).length;
    const { dealt, lineup, taken } = best[removals];
    const text = `The choice that lost it was ${choice(played[slip])}. The way to win was to ${dealt > played[slip].dealt ? "deal on" : `take ${spellTaken(lineup, taken)}`}.`;
    yield item("slip", text, showing("Show it", played, slip), showing("Show the win from there", best, removals));
  }
  if (fatal !== null) {
    const text = `The fatal move was ${choice(played[fatal])}: ${played[fatal].taken.why_fatal}.`;
    yield item("fatal", text, showing("Show it", played, fatal), button("Go back to just before it", () => playFrom(fatal), "main"));
  }
}

/** Play on as a new game, so that the one reviewed is kept. */
async function playFrom(place) {
  await inTurn(() => setTable(begun(now.games, rewound(reviewed.game, reviewed.pass, place))));
  location.hash = "play";
}

$("pass").onchange = handler(review);
$("own-line").onclick = () => steps.show(reviewed.played);
$("best-line").onclick = () => steps.show(reviewed.best);
$("play-here").onclick = oneAtATime(() => playFrom(moment));
