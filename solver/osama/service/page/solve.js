// Step through one deal's solution.

import { showLink } from "./address.js";
import { post, Refusal } from "./api.js";
import { $, aboutForm, handler, oneAtATime, reveal } from "./dom.js";
import { loadDraft, saveDraft } from "./drafts.js";
import { watchJobs } from "./jobs.js";
import { isSeededName, readDeal } from "./names.js";
import { stepper } from "./stepper.js";
import { noteHelp, store } from "./table.js";
import { takeUploads } from "./uploads.js";
import { fromLink, isSameVariant, isVariant, linkTo, LONGEST_LINKED_DEAL, STANDARD, variantOf, variantPicker } from "./variant.js";
import { counted, rulesInWords } from "./words.js";

const LONGEST_DEAL = 16_000;
const SEND_A_FILE = "To solve several, send them as a file.";

const form = $("solve-form");
const steps = stepper($("solve-table"));
const picker = variantPicker($("solve-variant"), handler(aboutForm(form, changeRules)));
let usualRules = STANDARD; // for a deal whose name does not bring its own
let hasChosenRules = false; // since coming to this screen
let linkedName; // what a link called the deal, until its text is changed
let asked = null; // the link to the deal that was last asked about, until its text is changed

export const { keys } = steps;

/** An address that names a deal shows that deal. The bare address shows what was last typed or solved. */
export const show = aboutForm(form, async (link) => {
  watchJobs();
  hasChosenRules = false;
  const [linked, draft] = [fromLink(link), loadDraft("solve")];
  if (linked) {
    await showSolved(linked);
    goToSolution();
  } else if (draft?.isSolved) {
    await showSolved(draft);
  } else if (draft) {
    fill(draft);
    forgetSolution();
  }
});

async function showSolved(wanted) {
  if (linkTo("solve", wanted) === asked && !$("solution").hidden) return showLink("solve", asked);
  fill(wanted);
  await solve();
}

function fill(wanted) {
  $("deal").value = wanted.deal;
  linkedName = wanted.name;
  usualRules = variantOf(wanted);
  picker.set(wanted);
}

function keepDraft() {
  saveDraft("solve", { deal: $("deal").value, name: linkedName, ...picker.get() });
  if (location.hash !== "#solve") showLink("solve", "#solve"); // or a reload would bring back the address's deal
}

function forgetSolution() {
  asked = null;
  $("solution").hidden = true;
}

/** A name brings the rules under which it was played, unless the player has just chosen others. */
function changeText() {
  const { stated, played } = readDeal($("deal").value);
  const implied = hasChosenRules ? null : played;
  picker.set(stated ?? implied ?? usualRules);
  linkedName = undefined;
  forgetSolution();
  keepDraft();
}

async function changeRules() {
  usualRules = picker.get();
  hasChosenRules = true;
  keepDraft();
  if (asked) await solveTyped();
}

async function solveTyped() {
  if (!$("deal").value) return;
  await solve();
  if (!$("solution").hidden) reveal($("solution"));
}

async function solve() {
  const request = { deal: readDeal($("deal").value).deal, ...picker.get() };
  const wanted = { ...request, name: linkedName };
  const link = linkTo("solve", wanted);
  asked = link;
  $("solution").hidden = true;
  const isLong = request.deal.length > LONGEST_LINKED_DEAL;
  if (request.deal.length > LONGEST_DEAL) throw new Error(`That is too long for one deal. ${SEND_A_FILE}`);
  const answer = await post("line", request).catch((error) => {
    if (error.kind === "limit" && !error.place) error.message = "This deal takes too long a search to answer at once. Send it as a file instead.";
    else if (isLong && error instanceof Refusal) error.message = `${error.message.replace(/\.$/, "")}. ${SEND_A_FILE}`;
    throw error;
  });
  if (link !== asked) return;
  drawSolution(wanted, answer);
  noteSolved(answer, request);
  const solved = isLong ? { ...wanted, deal: answer.deal } : wanted;
  asked = linkTo("solve", solved);
  showLink("solve", asked);
  keepSolved(solved);
}

/** Other text, which was typed and has yet to be solved, is not overwritten. */
function keepSolved(solved) {
  const draft = loadDraft("solve");
  if (!draft?.deal || draft.isSolved || draft.deal === $("deal").value) saveDraft("solve", { ...solved, isSolved: true });
}

/** Seeing its solution is help with any game of this deal. */
function noteSolved(answer, request) {
  const solved = { deal: answer.deal, ...variantOf(request) };
  const games = store.all().filter((game) => game.deal === solved.deal && isSameVariant(game, solved));
  [solved, ...games].forEach(noteHelp);
}

function drawSolution(wanted, answer) {
  const name = wanted.name ?? answer.name;
  $("verdict").textContent = verdict(answer);
  $("solved-for").textContent = `For ${name ? `deal ${name}` : "the cards above"}, ${rulesInWords(wanted)}.`;
  $("play-it").href = linkTo("play", { ...wanted, name, deal: answer.deal });
  offerNamesake(wanted);
  steps.show(answer.frames);
  $("solution").hidden = false;
}

function verdict({ winnable, detours, frames }) {
  if (winnable && detours === null) return "Winnable in the first pass.";
  if (winnable) return `Winnable in the first pass, with ${detours ? counted(detours, "detour") : "no detour"}.`;
  const cardsLeft = frames.at(-1).lineup.length;
  return `Not winnable in the first pass. This line leaves ${cardsLeft} cards, the fewest from which later passes can still win.`;
}

/** A name may have come from someone else's game, whose rules we cannot know. */
function offerNamesake({ deal, targets, jokers }) {
  const namesake = { deal, targets, jokers: !jokers };
  $("namesake").hidden = !isSeededName(deal) || !isVariant(namesake);
  $("namesake-text").textContent = `${jokers ? "Without" : "With"} jokers, ${deal} is a different deal.`;
  $("solve-namesake").href = linkTo("solve", namesake);
}

function goToSolution() {
  $("solution").focus({ preventScroll: true });
  reveal($("solution"));
}

takeUploads(picker);
form.onsubmit = oneAtATime(aboutForm(form, solveTyped));
$("deal").oninput = changeText;

// A link to the deal that is already shown changes no address, so `show` is not told of it.
$("solve-jobs").onclick = ({ target }) => {
  if (target.href === location.href) goToSolution();
};
