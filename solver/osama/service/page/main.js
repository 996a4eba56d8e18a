// Show the screen that the address names, and hand it the keyboard.

import { arrivals, takeUpEntry } from "./address.js";
import * as compare from "./compare.js";
import { PAUSE_WHEN_LOST, Trouble, Unreachable } from "./connection.js";
import { $, handler, showProblem } from "./dom.js";
import * as play from "./play.js";
import * as review from "./review.js";
import * as rules from "./rules.js";
import "./settings.js";
import * as solve from "./solve.js";

const DOUBLE_TAP = 350;
const screens = { play, review, solve, compare, rules };
let current, retry;

/** A screen that could not be drawn for want of the server is tried again. */
async function route() {
  const [name, query] = location.hash.slice(1).split("?");
  const returnToPlace = takeUpEntry();
  const [before, focused] = [current, document.activeElement];
  current = Object.hasOwn(screens, name) ? name : "play";
  clearTimeout(retry);
  for (const id of Object.keys(screens)) $(id).hidden = id !== current;
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", tab.hash === `#${current}` && "page");
  if (current !== before && focused.closest("main")) {
    $(current).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  returnToPlace?.();
  await screens[current].show(new URLSearchParams(query)).catch((error) => {
    if (error instanceof Unreachable) error.wasLoading = true; // whatever the screen was asking for
    else if (error instanceof Trouble) retry = setTimeout(handler(route), PAUSE_WHEN_LOST);
    throw error;
  });
  if (current === "solve") returnToPlace?.(); // a solution may have come or gone
}

// A control that was reached by keyboard keeps its own keys. After a click or a tap, they are the screen's.
let isTabbing = false;
addEventListener("pointerdown", () => (isTabbing = false), true);

function isForControl({ key, target }) {
  if (target.closest("textarea")) return true;
  if (key === " ") return isTabbing && target.closest("button, input, select, summary");
  return isTabbing && target.closest("select");
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  isTabbing ||= key === "Tab";
  const action = screens[current].keys?.[key?.toLowerCase()];
  const isForBrowser = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isForBrowser || isForControl(event) || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (key === " " && target.closest("input, select, summary, button:not(#deal-card)")) $("deal-card").focus({ preventScroll: true });
  action(event);
});

// The second half of a double click does nothing, wherever it lands, except on a control that is meant to be repeated.
let lastClick = { timeStamp: -Infinity };
addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button")) return;
  const isNear = Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < 20;
  const isSecond = event.detail > 1 || (isNear && event.timeStamp - lastClick.timeStamp < DOUBLE_TAP);
  lastClick = event;
  if (!isSecond || event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

$("dismiss").onclick = () => showProblem("");
arrivals.addEventListener("arrive", handler(route));
handler(route)();
