// Making and showing things. Text only ever reaches the page as text nodes, never as markup.

import { serverIsBack, Unreachable } from "./connection.js";

const TIME_TO_SAVE = 60_000;

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIME_TO_SAVE);
}

export const paragraph = (text, className = "") => element("p", { className }, text);

/** Headings, then rows. On a phone each row becomes a block, whose cells carry their headings. */
export function table([headings, ...rows]) {
  const cell = (content, place) => {
    const made = element("td", { title: content }, content);
    made.dataset.label = headings[place];
    return made;
  };
  const head = element("thead", {}, element("tr", {}, ...headings.map((heading) => element("th", {}, heading))));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell))));
  return element("div", { className: "scrolls", tabIndex: 0 }, element("table", {}, head, body));
}

/** Grey a button out. Unlike `disabled`, this lets it keep the keyboard's focus. */
export function enable(button, isOn) {
  button.setAttribute("aria-disabled", !isOn);
}

/** Scroll no further than it takes to show something. Of a thing taller than the window, show the top. */
export function reveal(part) {
  part.scrollIntoView({ block: part.offsetHeight > innerHeight ? "start" : "nearest" });
}

/** Show an error, or with no text hide it. It floats over the page, unless it is about a form. */
export function showProblem(text, form = null) {
  const notice = $("problem");
  const home = form ?? document.querySelector("body > header");
  if (notice.parentElement !== home) home.append(notice);
  notice.hidden = !text;
  $("problem-text").textContent = text;
  if (!form) return;
  reveal(form);
  reveal(notice);
}

/** The same action, but its errors are shown below a form. */
export function aboutForm(form, action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      error.form = form;
      throw error;
    }
  };
}

let actionsBegun = 0;

/**
 * An event handler that shows what goes wrong in an action. If the server could not be reached, the error goes once it
 * can be, and an action that was only loading something is done again. A later action calls that off.
 */
export function handler(action) {
  return async function handle(...args) {
    const turn = ++actionsBegun;
    showProblem("");
    try {
      await action(...args);
    } catch (error) {
      showProblem(error.message, error.form);
      if (!(error instanceof Unreachable)) return;
      serverIsBack().then(() => {
        if ($("problem-text").textContent === error.message) showProblem("");
        if (error.wasLoading && turn === actionsBegun) handle(...args);
      });
    }
  };
}

/** A handler for a button or a form, which looks busy until its action is done and meanwhile takes no second click. */
export function oneAtATime(action) {
  return (event) => {
    const button = event.submitter ?? event.currentTarget;
    event.preventDefault();
    if (button.getAttribute("aria-busy") === "true") return;
    button.setAttribute("aria-busy", true);
    handler(action)().finally(() => button.removeAttribute("aria-busy"));
  };
}

export const button = (text, action, className = "") =>
  element("button", { type: "button", className, onclick: oneAtATime(action) }, text);

export function answerOf(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** Ask before something that the player may regret. */
export async function confirmed({ title, text, no, yes }) {
  for (const [part, words] of Object.entries({ title, text, no, yes })) $(`question-${part}`).textContent = words;
  return (await answerOf($("question"))) === "yes";
}
