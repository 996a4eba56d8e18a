// Talking to the server.

import { $, answerOf, element } from "./dom.js";
import { asSentence } from "./words.js";

const PATIENCE = 60_000;
export const PAUSE_WHEN_LOST = 1500;
const NOTICEABLE = 400;
let unanswered = 0;
let login;

/** What the server refused, and the place in the input that it blames, if any. */
export class Refusal extends Error {
  constructor(problem) {
    super(asSentence(problem));
    this.place = problem.place;
  }
}
/** What may go better if it is tried again. */
export class Trouble extends Error {}

async function askForToken(wasWrong) {
  $("token").value = "";
  $("token-wrong").hidden = !wasWrong;
  const answer = await answerOf($("login"));
  login = null;
  if (answer !== "yes") throw new Refusal({ detail: "This server cannot be used without its token." });
  sessionStorage.setItem("token", $("token").value.trim().replace(/[^ -~]/g, "?"));
}

/** The response, once it has all come, with its body as a `blob`. */
async function send(path, { body, type, method = body ? "POST" : "GET", patience = PATIENCE } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { ...(type && { "Content-Type": type }), ...(token && { Authorization: `Bearer ${token}` }) };
  let response, blob;
  try {
    response = await showingWait(fetch(`v1/${path}`, { method, body, headers, signal: patience ? AbortSignal.timeout(patience) : null }));
    blob = await response.blob();
  } catch {
    throw new Trouble("The server cannot be reached.");
  }
  if (response.status === 401) {
    if (token === sessionStorage.getItem("token")) await (login ??= askForToken(Boolean(token)));
    return send(path, { body, type, method, patience });
  }
  if (response.ok) return { blob, headers: response.headers };
  const problem = await parsed(blob, response.status);
  const isRefusal = response.status < 500 || response.status === 507; // a full disk
  throw typeof problem.detail === "string" && isRefusal ? new Refusal(problem) : trouble(response.status);
}

async function showingWait(answer) {
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    $("waiting").hidden = !++unanswered;
  }, NOTICEABLE);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    if (isLate) $("waiting").hidden = !--unanswered;
  }
}

const trouble = (status) => new Trouble(`The server did not answer properly${status ? ` (${status})` : ""}. Try again in a moment.`);
const parsed = (blob, status) => blob.text().then(JSON.parse).catch(() => Promise.reject(trouble(status)));

export const get = async (path, options) => parsed((await send(path, options)).blob);
export const post = (path, fields = {}) => get(path, { body: JSON.stringify(fields), type: "application/json" });
export const upload = (path, file) => get(path, { body: file, type: "application/octet-stream", patience: null });
export const remove = (path) => send(path, { method: "DELETE" });

// Files are fetched, not linked to, because a link cannot carry the token.
export const addressOf = async (path) => URL.createObjectURL((await send(path)).blob);

export async function download(path) {
  const { blob, headers } = await send(path, { patience: null });
  const href = URL.createObjectURL(blob);
  element("a", { href, download: headers.get("Content-Disposition")?.match(/filename="(.*)"/)?.[1] ?? "osama" }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE);
}
