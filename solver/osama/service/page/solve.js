// Step through one deal's solution.

import { showLink } from "./address.js";
import { post, Refusal } from "./api.js";
import { $, aboutForm, handler, oneAtATime, reveal } from "./dom.js";
import { dropDraft, loadDraft, saveDraft } from "./drafts.js";
import { watchJobs } from "./jobs.js";
import { isSeededName, readDeal } from "./names.js";
import { stepper } from "./stepper.js";
import { noteHelp, store } from "./table.js";
import "./uploads.js";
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

/** An address that names a deal shows that deal. The bare address shows what was typed and has yet to be solved. */
export const show = aboutForm(form, async (link) => {
  watchJobs();
  hasChosenRules = false;
  const wanted = fromLink(link);
  if (!wanted) return restoreDraft();
  const isShown = linkTo("solve", wanted) === asked && !$("solution").hidden;
  if (!isShown) {
    fill(wanted);
    await solve();
  }
  goToSolution();
});

function fill(wanted) {
  $("deal").value = wanted.deal;
  linkedName = wanted.name;
  usualRules = variantOf(wanted);
  picker.set(wanted);
}

function restoreDraft() {
  const draft = loadDraft("solve");
  if (!draft) return;
  fill(draft);
  forgetSolution();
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
  if ($("solution").hidden) return;
  dropDraft("solve"); // the address holds it now
  reveal($("solution"));
}

async function solve() {
  const request = { deal: readDeal($("deal").value).deal, ...picker.get() };
  const wanted = { ...request, name: linkedName };
  const link = linkTo("solve", wanted);
  asked = link;
  $("solution").hidden = true;
  const isLong = request.deal.length > LONGEST_LINKED_DEAL;
  if (request.deal.length > LONGEST_DEAL) throw new Error(`That is too long for one deal. ${SEND_A_FILE}`);
  const answer = await post("review", request).catch((error) => {
    if (isLong && error instanceof Refusal) error.message = `${error.message.replace(/\.$/, "")}. ${SEND_A_FILE}`;
    throw error;
  });
  if (link !== asked) return;
  if (answer.winnable === null) {
    throw new Error("This deal takes too long a search to answer at once. Send it as a file instead.");
  }
  drawSolution(wanted, answer);
  noteSolved(answer, request);
  if (isLong) asked = linkTo("solve", { ...wanted, deal: answer.deal });
  showLink("solve", asked);
}

/** Seeing its solution is help with any game of this deal. */
function noteSolved({ deal, name }, variant) {
  for (const game of store.all()) if ([deal, name].includes(game.deal) && isSameVariant(game, variant)) noteHelp(game);
}

function drawSolution(wanted, answer) {
  const name = wanted.name ?? answer.name;
  const isNumbered = answer.name === wanted.deal;
  $("verdict").textContent = verdict(answer);
  $("solved-for").textContent = `For ${name ? `deal ${name}` : "the cards above"}, ${rulesInWords(wanted)}.`;
  $("play-it").href = linkTo("play", { ...wanted, name, deal: isNumbered ? wanted.deal : answer.deal });
  offerNamesake(wanted);
  steps.show(answer.best);
  $("solution").hidden = false;
}

function verdict({ winnable, best }) {
  if (winnable) return `Winnable in the first pass, in ${counted(best.length - 1, "removal")}.`;
  const cardsLeft = best.at(-1).lineup.length;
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

form.onsubmit = oneAtATime(aboutForm(form, solveTyped));
$("deal").oninput = changeText;

// A link to the deal that is already shown changes no address, so `show` is not told of it.
$("solve-jobs").onclick = ({ target }) => {
  if (target.href === location.href) goToSolution();
};
