// Making and showing things. Text only ever reaches the page as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const paragraph = (text, className = "") => element("p", { className }, text);

/** Headings, then rows. On a phone each row becomes a block, whose cells carry their headings. */
export function table([headings, ...rows]) {
  const cell = (content, place) => {
    const made = element("td", {}, content);
    made.dataset.label = headings[place];
    return made;
  };
  const head = element("thead", {}, element("tr", {}, ...headings.map((heading) => element("th", {}, heading))));
  return element("table", {}, head, element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell)))));
}

/** Grey a button out. Unlike `disabled`, this lets it keep the keyboard's focus. */
export function enable(button, isOn) {
  button.setAttribute("aria-disabled", !isOn);
}

export function showProblem(text) {
  $("problem").hidden = !text;
  $("problem-text").textContent = text;
}

/** An event handler that shows what goes wrong in an action. */
export function handler(action) {
  return async (...args) => {
    showProblem("");
    try {
      await action(...args);
    } catch (error) {
      showProblem(error.message);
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
