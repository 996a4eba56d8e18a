// Go over a pass of the game on the table. One finding is open at a time, and the table shows its moment.

import { showLink } from "./address.js";
import { post } from "./api.js";
import { drawSmallCards } from "./cards.js";
import { estimateInWords, fatalMoveInWords } from "./chances.js";
import { arrive } from "./dealing.js";
import { $, button, element, handler, oneAtATime, paragraph, reveal } from "./dom.js";
import { fatalMistakeIn, figuresInWords, lineupsInWords, slipInWords, titleOfMistake, verdictInWords } from "./findings.js";
import { nameOf } from "./game-facts.js";
import { reached, request } from "./games.js";
import { drawGraph } from "./graph.js";
import { beforeRemoval, beginsWith, startOfPass, withMove } from "./lines.js";
import { reviewable } from "./reviewable.js";
import { stepper } from "./stepper.js";
import { inTurn, jumpTo, note, noteHelp, now } from "./table.js";
import { percent, rulesInWords } from "./words.js";

const CARDS_IN_A_ROW = 7; // on a phone, before they close up

const twoColumns = matchMedia("(min-width: 60rem)");
const scene = $("review-scene");

let subject; // the game and its line, how many passes of that can be reviewed, and its fatal move
let reviewed; // one pass of it, with what the server found
let ownPlace; // the frame of the player's own play that was last shown
let stepsToShown; // the steps that lead to the frame that is shown
let moveCursor;
let asked = 0;

const steps = stepper($("review-table"), (place, frames) => {
  const isOwn = frames === reviewed.played;
  const { stock, won } = frames[place];
  if (isOwn) ownPlace = place;
  stepsToShown = isOwn ? ownSteps(reviewed, place) : bestSteps(reviewed, place + 1).slice(0, -1);
  moveCursor(isOwn ? place : null);
  drawSmallCards($("review-stock"), won ? [] : stock);
  $("review-stock-title").textContent = stock.length && !won ? "The stock, next card first" : "The stock is out";
  $("best-line").checked = !isOwn;
  $("play-here").hidden = won || (!isOwn && !frames[place].taken);
  $("chance").textContent = isOwn ? chanceInWords(frames[place]) : "The graph is of your own play";
});
$("review-table").querySelector(".felt").append($("review-piles"));

export const keys = { ...steps.keys, home: steps.first, end: steps.last };

const showOwn = (place) => steps.show(reviewed.played, place, { isOwn: true, isStopped: subject.stoppedIn === reviewed.pass });

/** The move of the best line at which it parts from the player's own. */
const partingMove = ({ played, lost_at }) => played.slice(0, lost_at ?? 0).filter(({ taken }) => taken).length;

function chanceInWords({ chance, exact, dealt }) {
  return `${exact ? `Exactly ${percent(chance)}` : `About ${estimateInWords(chance)}`} with ${dealt} cards dealt`;
}

/** The game's steps up to a place in a pass as it was played. */
function ownSteps({ pass }, place) {
  return subject.line.slice(0, startOfPass(subject.line, pass) + place + 1);
}

/** The game's steps up to a pass, and then so many moves of its best line. */
function bestSteps(found, moves) {
  const frames = found.best.slice(0, moves).filter(({ taken }) => taken);
  return frames.reduce((line, { dealt, taken }) => withMove(line, dealt, taken.move), ownSteps(found, 0));
}

async function reviewOf(pass) {
  return { pass, ...(await post("review", { ...request(subject.game, subject.line), pass_number: pass })) };
}

export async function show(link) {
  $("reviewed").hidden = true;
  await arrive(new URLSearchParams());
  subject = await reviewable(now);
  if (!subject.passes) return location.replace("#play");
  note(subject.game, { reviewed: subject.line.join(" ") });
  $("pass").replaceChildren(...Array.from({ length: subject.passes }, (_, place) => element("option", {}, place + 1)));
  $("pass").value = link.get("pass");
  $("pass").value ||= Math.min(subject.fatalMove?.pass_number ?? Infinity, subject.passes);
  $("pass-choice").hidden = subject.passes === 1;
  await review();
}

async function review() {
  const { game, isEarlier } = subject;
  const pass = Number($("pass").value);
  const ticket = ++asked;
  $("reviewed").hidden = true;
  showLink("review", `#review?pass=${pass}`);
  const found = await reviewOf(pass);
  if (ticket !== asked) return;
  reviewed = found;
  if (subject.stoppedIn === pass && found.winnable && found.lost_at === null) noteHelp(game); // it shows how to finish

  const { summary, story } = figuresInWords(found);
  const earlier = isEarlier ? [paragraph("This is how you played before you went back.", "note")] : [];
  $("figures").replaceChildren(...earlier, element("p", {}, element("b", {}, summary)), paragraph(story, "note"));
  const longest = Math.max(...[...found.played, ...found.best].map(({ lineup }) => lineup.length));
  scene.style.setProperty("--longest-in-rows", Math.ceil(longest / CARDS_IN_A_ROW));
  moveCursor = drawGraph($("graph"), found, showOwn);
  $("review-deal").textContent = `Deal ${nameOf(game)}, ${rulesInWords(game)}; any reshuffles come from seed ${game.seed}.`;
  $("after-the-loss").hidden = found.lost_at === null;
  $("best-line-name").textContent = found.winnable ? "Show a winning line" : "Show the best line";
  $("best-line").parentElement.hidden = found.winnable === null || found.played.at(-1).won;

  const fatal = fatalMistakeIn(found);
  const findings = [
    ...(subject.fatalMove ? [fatalFinding(fatal)] : []),
    ...found.mistakes.filter((each) => each !== fatal).map((each) => finding("mistake", titleOfMistake(each), each.moment, contrast(each))),
    faceUpFinding(),
  ];
  $("findings").replaceChildren(...findings.map(({ item }) => item));
  findings[0].unfold();
  $("reviewed").hidden = false;
}

/** Beside the findings on a wide screen. On a narrow one, within the finding that is open. */
function placeScene() {
  const open = $("findings").querySelector("details[open]");
  (twoColumns.matches || !open ? $("review-home") : open).append(scene);
}

/** A finding about a moment of this pass has one way back to the table, just before that moment's choice. */
function finding(className, title, moment, parts) {
  const summary = element("summary", {}, title);
  const details = element("details", {}, summary, ...parts, ...(moment === null ? [] : wayBack(moment)));
  function unfold() {
    for (const other of $("findings").querySelectorAll("details")) other.open = other === details;
    placeScene();
    showOwn(moment ?? 0);
  }
  summary.onclick = (event) => {
    event.preventDefault();
    unfold();
    reveal(details);
  };
  return { item: element("li", { className }, details), unfold };
}

function wayBack(moment) {
  const { winnable, lost_at } = reviewed;
  const back = element("p", {}, button("Go back to it", () => playFrom(reviewed, ownSteps(reviewed, moment)), "main"));
  if (winnable === false) return [back, paragraph("No play wins this pass, with the stock in its real order.", "note")];
  const isGone = lost_at !== null && moment > lost_at;
  return isGone ? [back, paragraph("The face-up win was already gone here, so no play from there wins this pass.", "note")] : [back];
}

function smallCards(codes) {
  const box = element("div", { className: "small-cards" });
  drawSmallCards(box, codes);
  return codes.length ? box : paragraph("No cards in the lineup.", "note");
}

/** The lineup that each choice leaves, and what favours the better one. */
function contrast(mistake) {
  const [own, better] = lineupsInWords(reviewed, mistake);
  const { leaves, better_leaves, facts } = mistake.why;
  return [paragraph(own), smallCards(leaves), paragraph(better), smallCards(better_leaves), ...facts.map((fact) => paragraph(fact, "fact"))];
}

function faceUpFinding() {
  const { best, lost_at } = reviewed;
  if (lost_at === null) return finding("verdict", verdictInWords(reviewed), null, []);
  return finding("slip", verdictInWords(reviewed), lost_at, [paragraph(slipInWords(reviewed, best[partingMove(reviewed)]))]);
}

/** The fatal move is named whichever pass is under review. It is among the mistakes only of its own. */
function fatalFinding(mistake) {
  const { line, fatalMove } = subject;
  const title = fatalMoveInWords(fatalMove);
  const inPlay = [paragraph("All the cards that the fatal move left in play:"), smallCards(fatalMove.leaves)];
  if (mistake) return finding("fatal", title, mistake.moment, [...contrast(mistake), ...inPlay]);
  const goBack = async () => playFrom(await reviewOf(fatalMove.pass_number), line.slice(0, beforeRemoval(line, fatalMove.removals) + 1));
  return finding("fatal", title, null, [...inPlay, element("p", {}, button("Go back to it", goBack, "main"))]);
}

/** Move the game's cursor into a pass. If that pass's winning line goes on from there, it can be followed at the table. */
async function playFrom(found, stepsTaken, { isShown = false } = {}) {
  const line = bestSteps(found, found.best.length);
  const guide = found.winnable && beginsWith(line, stepsTaken) ? { line, isShown } : null;
  await inTurn(() => jumpTo(reached({ ...now.game, line: subject.line }, stepsTaken), { guide }));
  location.hash = "play";
}

twoColumns.onchange = placeScene;
$("pass").onchange = handler(review);
$("best-line").onchange = ({ target }) => (target.checked ? steps.show(reviewed.best, partingMove(reviewed)) : showOwn(ownPlace));
$("play-here").onclick = oneAtATime(() => playFrom(reviewed, stepsToShown, { isShown: $("best-line").checked }));
