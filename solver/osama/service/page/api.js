// Talking to the server.

import { Trouble, Unreachable } from "./connection.js";
import { $, answerOf, saveFile } from "./dom.js";
import { tabShelf } from "./shelf.js";
import { asSentence } from "./words.js";

const PATIENCE = 60_000;
const NOTICEABLE = 400;
const DISK_FULL = 507;
let lateAnswers = 0;
let login;

/** Tells of each token that is given, so that whatever was refused for want of one can be asked for again. */
export const logins = new EventTarget();

/** What the server refused, and the place in the input that it blames, if any. */
export class Refusal extends Error {
  constructor(problem, status) {
    super(asSentence(problem));
    this.kind = problem.kind;
    this.place = problem.place;
    this.status = status;
  }
}

async function askForToken(wasWrong) {
  $("token").value = "";
  $("token-wrong").hidden = !wasWrong;
  const answer = await answerOf($("login"));
  login = null;
  if (answer !== "yes") throw new Refusal({ detail: "This server cannot be used without its token." });
  tabShelf.set("token", $("token").value.trim().replace(/[^ -~]/g, "?"));
  logins.dispatchEvent(new Event("token"));
}

/** One try at a request. A `quiet` one does not tell the player that it is late. */
async function exchange(path, token, options) {
  const { body, type, method = body ? "POST" : "GET", patience = PATIENCE, quiet = false } = options;
  const headers = {};
  if (type) headers["Content-Type"] = type;
  if (token) headers.Authorization = `Bearer ${token}`;
  const signal = patience ? AbortSignal.timeout(patience) : null;
  try {
    const answer = fetch(`v1/${path}`, { method, body, headers, signal });
    const response = await (quiet ? answer : showingWait(answer));
    return { response, blob: await response.blob() };
  } catch {
    if (signal?.aborted) throw new Trouble("The server took too long to answer. Try again in a moment.");
    throw new Unreachable(method === "GET" || path === "review" || path === "line"); // these are posted, but only load
  }
}

/** The response's headers, and its body as a `blob`, once it has all come. */
async function send(path, options = {}) {
  const token = tabShelf.get("token");
  const { response, blob } = await exchange(path, token, options);
  const { ok, status, headers } = response;
  if (ok) return { blob, headers };
  if (status === 401) {
    // Another request may have been given a new token meanwhile, or may be asking for one now.
    if (token === tabShelf.get("token")) await (login ??= askForToken(Boolean(token)));
    return send(path, options);
  }
  const problem = await parsed(blob, status);
  const isRefusal = typeof problem.detail === "string" && (status < 500 || status === DISK_FULL);
  throw isRefusal ? new Refusal(problem, status) : badAnswer(status);
}

async function showingWait(answer) {
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    countLateAnswers(+1);
  }, NOTICEABLE);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    if (isLate) countLateAnswers(-1);
  }
}

function countLateAnswers(change) {
  lateAnswers += change;
  $("waiting").hidden = lateAnswers === 0;
}

function badAnswer(status) {
  const code = status ? ` (${status})` : "";
  return new Trouble(`The server did not answer properly${code}. Try again in a moment.`);
}

async function parsed(blob, status) {
  try {
    return JSON.parse(await blob.text());
  } catch {
    throw badAnswer(status);
  }
}

export async function get(path, options) {
  const { blob } = await send(path, options);
  return parsed(blob);
}

export const post = (path, fields = {}) => get(path, { body: JSON.stringify(fields), type: "application/json" });
export const upload = (path, file) => get(path, { body: file, type: "application/octet-stream", patience: null });
export const remove = (path) => send(path, { method: "DELETE" });

/** Files are fetched, not linked to, because a link cannot carry the token. */
export async function addressOf(path) {
  const { blob } = await send(path);
  return URL.createObjectURL(blob);
}

export async function download(path) {
  const { blob, headers } = await send(path, { patience: null });
  saveFile(blob, fileNameIn(headers));
}

/** The server sends a plain name in quotes, and any other percent-encoded. */
function fileNameIn(headers) {
  const disposition = headers.get("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=utf-8''(.*)/i);
  if (encoded) return decodeURIComponent(encoded[1]);
  return disposition.match(/filename="(.*)"/)?.[1] ?? "osama";
}
