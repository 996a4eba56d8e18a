// What the views share. Text only ever reaches the page as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function table(rows, headed = true) {
  const row = (cells, place) => element("tr", {}, ...cells.map((cell) => element(headed && !place ? "th" : "td", {}, cell)));
  return element("table", {}, ...rows.map(row));
}

export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const variant = () => ({ targets: $("targets").value, jokers: $("jokers").checked });

export function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

let last = Promise.resolve();

/** Make an event handler that waits for those before it, so that quick keys are neither lost nor reordered. */
export function inTurn(action) {
  return (...args) => {
    last = last.then(() => showProblem("")).then(() => action(...args)).catch((error) => showProblem(error.message));
  };
}

export function answerOf(dialog) {
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

export async function send(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`v1/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === 401) {
    await answerOf($("login"));
    sessionStorage.setItem("token", $("token").value.replace(/[^ -~]/g, ""));
    return send(path, options);
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

export async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await send(path, options)).json();
}
