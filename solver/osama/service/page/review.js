// Go over a pass of the game on the table.

import { post } from "./api.js";
import { spellTaken } from "./cards.js";
import { estimateInWords, fatalMoveInWords } from "./chances.js";
import { arrive } from "./dealing.js";
import { $, button, element, handler, oneAtATime, paragraph } from "./dom.js";
import { nameOf } from "./game-facts.js";
import { reached, request } from "./games.js";
import { drawGraph } from "./graph.js";
import { beforeRemoval, startOfPass, withMove } from "./lines.js";
import { reviewable } from "./reviewable.js";
import { stepper } from "./stepper.js";
import { inTurn, now, setTable } from "./table.js";
import { percent, rulesInWords } from "./words.js";

let subject; // the game, how many of its passes can be reviewed, and its fatal move
let reviewed; // one pass of it, with what the server found
let stepsToShown; // the steps that lead to the frame that is shown
let moveCursor;
let asked = 0;

const steps = stepper($("review-table"), (place, frames) => {
  const isOwn = frames === reviewed.played;
  stepsToShown = isOwn ? ownSteps(place) : bestSteps(place + 1).slice(0, -1);
  moveCursor(isOwn ? place : null);
  $("own-line").setAttribute("aria-pressed", isOwn);
  $("best-line").setAttribute("aria-pressed", !isOwn);
  $("play-here").hidden = !isOwn && !frames[place].taken;
  $("chance").textContent = isOwn ? chanceInWords(frames[place]) : "The graph is of your own play";
});

export const { keys } = steps;

const showOwn = (place) => steps.show(reviewed.played, place, { isOwn: true });
const showBest = (place) => steps.show(reviewed.best, place);

function chanceInWords({ chance, exact }) {
  return exact ? `Exactly ${percent(chance)} at this step` : `About ${estimateInWords(chance)} at this step`;
}

/** The game's steps up to a place in the pass as it was played. */
function ownSteps(place) {
  const { line } = subject.game;
  return line.slice(0, startOfPass(line, reviewed.pass) + place + 1);
}

/** The game's steps up to this pass, and then so many moves of the best line. */
function bestSteps(moves) {
  const frames = reviewed.best.slice(0, moves).filter(({ taken }) => taken);
  return frames.reduce((line, { dealt, taken }) => withMove(line, dealt, taken.move), ownSteps(0));
}

export async function show() {
  $("reviewed").hidden = true;
  await arrive(new URLSearchParams());
  subject = await reviewable(now);
  if (!subject.passes) return location.replace("#play");
  $("pass").replaceChildren(...Array.from({ length: subject.passes }, (_, place) => element("option", {}, place + 1)));
  $("pass").value = subject.passes;
  await review();
}

async function review() {
  const { game } = subject;
  const pass = Number($("pass").value);
  const ticket = ++asked;
  $("reviewed").hidden = true;
  const found = await post("review", { ...request(game, game.line), pass_number: pass });
  if (ticket !== asked) return;
  reviewed = { pass, ...found };

  const fatal = found.played.findIndex(({ taken }) => taken?.why_fatal);
  const marks = { slip: found.lost_at, fatal: fatal < 0 ? null : fatal };
  moveCursor = drawGraph($("graph"), found.played, marks, showOwn);
  $("review-deal").textContent = `Deal ${nameOf(game)}, ${rulesInWords(game)}; any reshuffles come from seed ${game.seed}.`;
  $("best-line").textContent = found.winnable ? "A winning line" : "The best line";
  $("best-line").hidden = found.winnable === null;
  $("findings").replaceChildren();
  if (subject.fatalMove) $("findings").append(fatalFinding(marks.fatal));
  $("findings").append(finding("", verdict()));
  if (marks.slip !== null) $("findings").append(slipFinding(marks.slip));
  showOwn(marks.fatal ?? marks.slip ?? 0);
  $("reviewed").hidden = false;
}

function finding(className, text, ...buttons) {
  return element("li", { className }, paragraph(text), element("div", { className: "row" }, ...buttons));
}

function showButton(text, showFrame) {
  return button(text, () => {
    showFrame();
    $("review-table").scrollIntoView({ block: "nearest" });
  });
}

function verdict() {
  const { played, best, winnable, lost_at } = reviewed;
  if (played.at(-1).won) return "You won this pass.";
  if (winnable === null) return "These cards allow too many lines to tell here whether the pass could be won.";
  if (winnable) return `This pass ${lost_at === null ? "can still be" : "could be"} won, knowing the stock's order.`;
  return `This pass could not be won, even knowing the stock's order. The best line leaves ${best.at(-1).lineup.length} cards.`;
}

function slipFinding(slip) {
  const { played, best } = reviewed;
  const { dealt, lineup, stock, taken } = played[slip];
  const removals = played.slice(0, slip).filter((frame) => frame.taken).length;
  const better = best[removals];
  const declining = stock.length ? "dealing on" : "reshuffling";
  const choice = taken ? `taking ${spellTaken(lineup, taken)}` : declining;
  const wayToWin = better.dealt > dealt ? "deal on" : `take ${spellTaken(better.lineup, better.taken)}`;
  return finding(
    "slip",
    `The choice that lost this pass was ${choice} with ${dealt} cards dealt. The way to win was to ${wayToWin}.`,
    showButton("Show it", () => showOwn(slip)),
    showButton("Show the win from there", () => showBest(removals)),
    button("Go back to this choice", () => playFrom(ownSteps(slip)), "main"),
    button("Follow the win from there", () => playFrom(ownSteps(slip), { isShown: true })),
  );
}

/** The fatal move is named whichever pass is under review. Its `place` is null if it was made in another. */
function fatalFinding(place) {
  const { game, fatalMove } = subject;
  const stepsBefore = game.line.slice(0, beforeRemoval(game.line, fatalMove.removals) + 1);
  const buttons = [button("Go back to just before it", () => playFrom(stepsBefore), "main")];
  if (place !== null) buttons.unshift(showButton("Show it", () => showOwn(place)));
  return finding("fatal", fatalMoveInWords(fatalMove), ...buttons);
}

/** Move the game's cursor, and keep any winning line with the game so that it can be followed at the table. */
async function playFrom(stepsTaken, { isShown = false } = {}) {
  const { played, best, winnable } = reviewed;
  const notes = {};
  if (winnable) notes.guide = { line: played.at(-1).won && !isShown ? subject.game.line : bestSteps(best.length), isShown };
  await inTurn(() => setTable(reached(subject.game, stepsTaken), notes));
  location.hash = "play";
}

$("pass").onchange = handler(review);
$("own-line").onclick = () => showOwn(0);
$("best-line").onclick = () => showBest(0);
$("play-here").onclick = oneAtATime(() => {
  const isOnBestLine = $("best-line").getAttribute("aria-pressed") === "true";
  return playFrom(stepsToShown, { isShown: isOnBestLine });
});
