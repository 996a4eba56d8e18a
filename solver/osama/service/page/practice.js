// Practice at the secret rules: is this offer safe or fatal?

import { get } from "./api.js";
import { drawLineup, drawTally, spell } from "./cards.js";
import { $, element, enable, handler, oneAtATime, paragraph, reveal } from "./dom.js";

let query; // names the rules
let waiting = [];
let question = null; // until it is answered
let score;

export function practiseWith(rules) {
  if (rules === query) return;
  [query, waiting, question, score] = [rules, [], null, { right: 0, asked: 0 }];
  $("offer").hidden = true;
  $("next-offer").textContent = "Show an offer";
}

async function ask() {
  const asked = query;
  const more = waiting.length ? [] : await get(`rules/practice?${query}&seed=${Math.floor(Math.random() * 1e9)}`);
  if (asked !== query) return;
  waiting.push(...more);
  question = waiting.pop();
  const { lineup, places, in_play } = question;
  const cards = drawLineup($("offer-lineup"), lineup);
  for (const place of places) cards[place].classList.add("lit");
  drawTally($("offer-tally"), in_play);
  $("offer-words").textContent = `${spell(places.map((place) => lineup[place]))} is on offer. Is it safe to take, or fatal?`;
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
  const { is_fatal, workings } = question;
  const { rule, text, steps } = workings.at(-1);
  question = null;
  score.asked++;
  score.right += saysFatal === is_fatal;
  const verdict = `${saysFatal === is_fatal ? "Right" : "No"}: it is ${is_fatal ? "fatal" : "safe"}.`;
  const decider = is_fatal ? `Rule ${rule} decides it: ${text}` : `No rule stops it, and rule ${rule} is the last.`;
  $("offer-answer").replaceChildren(
    element("p", {}, element("b", {}, verdict), ` ${decider}`),
    paragraph(steps.at(-1)),
    element("details", {}, element("summary", {}, "Every step"), ...workings.map(drawWorking)),
    paragraph(`You have ${score.right} right of ${score.asked}.`, "note"));
  for (const id of ["say-safe", "say-fatal"]) enable($(id), false);
  reveal($("next-offer"));
}

$("next-offer").onclick = oneAtATime(ask);
$("say-safe").onclick = handler(() => answer(false));
$("say-fatal").onclick = handler(() => answer(true));
