// Go over a pass of the game on the table.

import { showLink } from "./address.js";
import { post } from "./api.js";
import { drawSmallCards } from "./cards.js";
import { estimateInWords, fatalMoveInWords } from "./chances.js";
import { arrive } from "./dealing.js";
import { $, button, element, handler, oneAtATime, paragraph } from "./dom.js";
import { figuresInWords, mistakeInWords, slipInWords, verdictInWords } from "./findings.js";
import { nameOf } from "./game-facts.js";
import { reached, request } from "./games.js";
import { drawGraph } from "./graph.js";
import { beforeRemoval, startOfPass, withMove } from "./lines.js";
import { reviewable } from "./reviewable.js";
import { stepper } from "./stepper.js";
import { inTurn, jumpTo, now } from "./table.js";
import { counted, percent, rulesInWords } from "./words.js";

const MISTAKES_IN_VIEW = 3;

let subject; // the game, how many of its passes can be reviewed, and its fatal move
let reviewed; // one pass of it, with what the server found
let stepsToShown; // the steps that lead to the frame that is shown
let moveCursor;
let asked = 0;

const steps = stepper($("review-table"), (place, frames) => {
  const isOwn = frames === reviewed.played;
  const { stock, won } = frames[place];
  stepsToShown = isOwn ? ownSteps(reviewed, place) : bestSteps(reviewed, place + 1).slice(0, -1);
  moveCursor(isOwn ? place : null);
  drawSmallCards($("review-stock"), won ? [] : stock);
  $("review-stock-title").textContent = stock.length && !won ? "The stock, next card first" : "The stock is out";
  $("own-line").setAttribute("aria-pressed", isOwn);
  $("best-line").setAttribute("aria-pressed", !isOwn);
  $("play-here").hidden = !isOwn && !frames[place].taken;
  $("chance").textContent = isOwn ? chanceInWords(frames[place]) : "The graph is of your own play";
});
$("review-table").querySelector(".felt").append($("review-piles"));

export const keys = { ...steps.keys, home: steps.first, end: steps.last };

const showOwn = (place) => steps.show(reviewed.played, place, { isOwn: true, isStopped: subject.stoppedIn === reviewed.pass });
const showBest = (place) => steps.show(reviewed.best, place);

function chanceInWords({ chance, exact }) {
  return exact ? `Exactly ${percent(chance)} at this step` : `About ${estimateInWords(chance)} at this step`;
}

/** The game's steps up to a place in a pass as it was played. */
function ownSteps({ pass }, place) {
  const { line } = subject.game;
  return line.slice(0, startOfPass(line, pass) + place + 1);
}

/** The game's steps up to a pass, and then so many moves of its best line. */
function bestSteps(found, moves) {
  const frames = found.best.slice(0, moves).filter(({ taken }) => taken);
  return frames.reduce((line, { dealt, taken }) => withMove(line, dealt, taken.move), ownSteps(found, 0));
}

async function reviewOf(pass) {
  const { game } = subject;
  return { pass, ...(await post("review", { ...request(game, game.line), pass_number: pass })) };
}

export async function show(link) {
  $("reviewed").hidden = true;
  await arrive(new URLSearchParams());
  subject = await reviewable(now);
  if (!subject.passes) return location.replace("#play");
  $("pass").replaceChildren(...Array.from({ length: subject.passes }, (_, place) => element("option", {}, place + 1)));
  $("pass").value = link.get("pass");
  $("pass").value ||= subject.passes;
  await review();
}

async function review() {
  const { game, fatalMove } = subject;
  const pass = Number($("pass").value);
  const ticket = ++asked;
  $("reviewed").hidden = true;
  showLink("review", `#review?pass=${pass}`);
  const found = await reviewOf(pass);
  if (ticket !== asked) return;
  reviewed = found;

  const fatal = found.played.findIndex(({ taken }) => taken?.why_fatal);
  moveCursor = drawGraph($("graph"), found, showOwn);
  $("review-deal").textContent = `Deal ${nameOf(game)}, ${rulesInWords(game)}; any reshuffles come from seed ${game.seed}.`;
  $("best-line").textContent = found.winnable ? "A winning line" : "The best line";
  $("best-line").hidden = found.winnable === null;
  drawMistakes();
  if (fatalMove) $("findings").prepend(fatalFinding(fatal));
  $("findings").append(faceUpFinding());
  showOwn(fatal >= 0 ? fatal : (found.mistakes[0]?.moment ?? found.lost_at ?? 0));
  $("reviewed").hidden = false;
}

function finding(className, parts, ...buttons) {
  return element("li", { className }, ...parts, element("div", { className: "row" }, ...buttons));
}

function showButton(text, showFrame) {
  return button(text, () => {
    showFrame();
    $("review-table").scrollIntoView({ block: "nearest" });
  });
}

function drawMistakes() {
  const { choices, luck, story } = figuresInWords(reviewed);
  $("figures").replaceChildren(element("p", {}, element("b", {}, `${choices} ${luck}`)), paragraph(story, "note"));
  const mistakes = reviewed.mistakes.map((mistake) => finding(
    "mistake",
    [paragraph(mistakeInWords(reviewed, mistake))],
    showButton("Show it", () => showOwn(mistake.moment)),
    button("Go back to it", () => playFrom(reviewed, ownSteps(reviewed, mistake.moment)), "main")));
  const smaller = mistakes.splice(MISTAKES_IN_VIEW);
  $("findings").replaceChildren(...(mistakes.length ? mistakes : [finding("clean", [paragraph("No choice in this pass was clearly a mistake.")])]));
  if (!smaller.length) return;
  const summary = element("summary", {}, counted(smaller.length, "smaller mistake"));
  $("findings").append(element("li", {}, element("details", {}, summary, element("ul", {}, ...smaller))));
}

function faceUpFinding() {
  const { played, best, lost_at: slip } = reviewed;
  const verdict = paragraph(verdictInWords(reviewed));
  if (slip === null) return finding("verdict", [verdict]);
  const removals = played.slice(0, slip).filter((frame) => frame.taken).length;
  return finding(
    "slip",
    [element("h3", {}, "With the stock face up"), verdict, paragraph(slipInWords(reviewed, best[removals]))],
    showButton("Show it", () => showOwn(slip)),
    showButton("Show the win from there", () => showBest(removals)),
    button("Go back to this choice", () => playFrom(reviewed, ownSteps(reviewed, slip))),
    button("Follow the win from there", () => playFrom(reviewed, ownSteps(reviewed, slip), { isShown: true })),
  );
}

/** The fatal move is named whichever pass is under review. Its `place` is negative if it was made in another. */
function fatalFinding(place) {
  const { game, fatalMove } = subject;
  const stepsBefore = game.line.slice(0, beforeRemoval(game.line, fatalMove.removals) + 1);
  const goBack = async () => playFrom(place < 0 ? await reviewOf(fatalMove.pass_number) : reviewed, stepsBefore);
  const buttons = [button("Go back to just before it", goBack, "main")];
  if (place >= 0) buttons.unshift(showButton("Show it", () => showOwn(place)));
  const leaves = element("div", { className: "small-cards" });
  drawSmallCards(leaves, fatalMove.leaves);
  return finding("fatal", [paragraph(fatalMoveInWords(fatalMove)), paragraph("The cards that it left in play:", "note"), leaves], ...buttons);
}

/** Move the game's cursor into a pass, and keep that pass's winning line, if any, to be followed at the table. */
async function playFrom(found, stepsTaken, { isShown = false } = {}) {
  const line = found.played.at(-1).won && !isShown ? subject.game.line : bestSteps(found, found.best.length);
  await inTurn(() => jumpTo(reached(subject.game, stepsTaken), { guide: found.winnable ? { line, isShown } : null }));
  location.hash = "play";
}

$("pass").onchange = handler(review);
$("own-line").onclick = () => showOwn(0);
$("best-line").onclick = () => showBest(0);
$("play-here").onclick = oneAtATime(() => {
  const isOnBestLine = $("best-line").getAttribute("aria-pressed") === "true";
  return playFrom(reviewed, stepsToShown, { isShown: isOnBestLine });
});
