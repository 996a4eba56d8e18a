// Practice at the secret rules: is this offer safe or fatal?

import { get } from "./api.js";
import { drawLineup, drawSmallCards, drawTally, spell } from "./cards.js";
import { $, element, enable, handler, oneAtATime, paragraph, reveal } from "./dom.js";
import { loadDraft, saveDraft } from "./drafts.js";
import { capitalised } from "./words.js";

const TEN = "T"; // as the tally and the rules write any card worth ten

let query; // names the rules
let waiting = [];
let question = null; // until it is answered
let score;

export function practiseWith(rules) {
  if (rules === query) return;
  [query, waiting, question, score] = [rules, [], null, loadDraft(`practice-${rules}`) ?? { right: 0, asked: 0 }];
  showScore();
  $("offer").hidden = true;
  $("next-offer").textContent = "Show an offer";
}

function showScore() {
  $("practice-score").textContent = score.asked ? `You have ${score.right} right of ${score.asked}.` : "";
}

async function ask() {
  const asked = query;
  const more = waiting.length ? [] : await get(`rules/practice?${query}&seed=${Math.floor(Math.random() * 1e9)}`);
  if (asked !== query) return;
  waiting.push(...more);
  question = waiting.pop();
  const { lineup, places, in_play } = question;
  const cards = drawLineup($("offer-lineup"), lineup, { ten: TEN });
  for (const place of places) cards[place].classList.add("lit");
  drawTally($("offer-tally"), in_play);
  $("offer-words").textContent = `${spell(places.map((place) => lineup[place]), TEN)} is on offer. Is it safe to take, or fatal?`;
  $("offer-answer").replaceChildren();
  $("offer").hidden = false;
  $("next-offer").textContent = "Next offer";
  for (const id of ["say-safe", "say-fatal"]) enable($(id), true);
  reveal($("offer"));
}

function drawWorking({ rule, text, steps }) {
  return element("div", {}, element("h3", {}, `Rule ${rule}. ${text}`), ...steps.map((step) => paragraph(step, "note")));
}

function answer(saysFatal) {
  if (!question) return;
  const { is_fatal, workings, why_fatal, leaves } = question;
  const { rule, text } = workings.at(-1);
  question = null;
  score.asked++;
  score.right += saysFatal === is_fatal;
  saveDraft(`practice-${query}`, score);
  showScore();
  const verdict = `${saysFatal === is_fatal ? "Right" : "No"}: it is ${is_fatal ? "fatal" : "safe"}.`;
  const reason = is_fatal ? capitalised(why_fatal) : "The cards that it leaves can still be played out";
  const left = element("div", { className: "small-cards" });
  drawSmallCards(left, leaves, TEN);
  $("offer-answer").replaceChildren(
    element("p", {}, element("b", {}, verdict), ` ${reason}:`),
    left,
    paragraph(is_fatal ? `Rule ${rule} decides it: ${text}` : "No rule stops it."),
    element("details", {}, element("summary", {}, "Every step"), ...workings.map(drawWorking)));
  for (const id of ["say-safe", "say-fatal"]) enable($(id), false);
  reveal($("next-offer"));
}

$("next-offer").onclick = oneAtATime(ask);
$("say-safe").onclick = handler(() => answer(false));
$("say-fatal").onclick = handler(() => answer(true));
