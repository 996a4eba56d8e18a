// The stored jobs, kept up to date while a screen that lists them is shown.

import { download, get, logins, post, Refusal, remove } from "./api.js";
import { PAUSE_WHEN_LOST } from "./connection.js";
import { $, button, confirmed, element, paragraph, reveal, showProblem } from "./dom.js";
import { drawSummary, errorOf } from "./summaries.js";
import { capitalised, counted, rulesInWords } from "./words.js";

const PAUSE_WHEN_BUSY = 400;
const PAUSE_WHEN_IDLE = 3000; // jobs are also made and deleted elsewhere
const NOT_FOUND = 404;
const isUnfinished = (job) => job.state === "queued" || job.state === "running";
const isWatched = () => !document.hidden && !($("solve").hidden && $("compare").hidden);
const boxes = new Map(); // by the job's id
let newest; // the id of the job that the player last started
let timer;
let looks = 0;

/** Look now, and keep looking. It never fails: a lost server is tried again. */
export async function watchJobs() {
  const look = ++looks;
  clearTimeout(timer);
  const answer = await get("jobs", { patience: 10_000, quiet: true }).catch((error) => error);
  if (look !== looks) return;
  const isLost = answer instanceof Error && !(answer instanceof Refusal);
  for (const notice of document.querySelectorAll("#solve .lost, #compare .lost")) notice.hidden = !isLost;
  if (answer instanceof Refusal) return showProblem(answer.message);
  if (isLost) return lookAgainIn(PAUSE_WHEN_LOST);
  draw(answer);
  lookAgainIn(answer.some(isUnfinished) ? PAUSE_WHEN_BUSY : PAUSE_WHEN_IDLE);
}

function lookAgainIn(pause) {
  timer = setTimeout(lookIfWatched, pause);
}

function lookIfWatched() {
  if (isWatched()) watchJobs();
}

/** Bring a job that the player has just started into view. */
export async function showNewJob(job) {
  newest = job.id;
  if (!boxes.has(job.id)) {
    boxes.set(job.id, drawJob(job));
    $(`${job.kind}-jobs`).prepend(boxes.get(job.id));
  }
  const looked = watchJobs(); // this also discards any answer from before the job was made
  reveal(boxes.get(job.id));
  await looked;
}

function draw(jobs) {
  const ids = new Set(jobs.map((job) => job.id));
  for (const [id, box] of boxes) {
    if (ids.has(id)) continue;
    box.remove();
    boxes.delete(id);
  }
  const below = { solve: null, compare: null };
  for (const job of jobs.toReversed()) {
    const box = boxFor(job);
    box.querySelector(".state").textContent = progress(job, jobs);
    if (job.share !== null) box.querySelector("progress")?.setAttribute("value", job.share);
    if (!box.isConnected) $(`${job.kind}-jobs`).insertBefore(box, below[job.kind]);
    below[job.kind] = box;
  }
}

/** A box is redrawn only when its job finishes, so that neither a click nor the focus is lost. */
function boxFor(job) {
  const old = boxes.get(job.id);
  const wasUnfinished = Boolean(old?.querySelector("progress"));
  if (old && wasUnfinished === isUnfinished(job)) return old;
  const box = drawJob(job);
  const isAwaited = old && job.id === newest && isAwaiting(old);
  boxes.set(job.id, box);
  old?.replaceWith(box);
  if (isAwaited) box.scrollIntoView({ block: "start" }); // its lists and plots have yet to fill it out
  return box;
}

/** Is the player looking at this box, and not typing something else? */
function isAwaiting(box) {
  const { top, bottom } = box.getBoundingClientRect();
  const isTyping = document.activeElement.matches("textarea, input:not([type=checkbox], [type=file])");
  return bottom > 0 && top < innerHeight && !isTyping;
}

function progress(job, jobs) {
  const noun = job.kind === "solve" ? "deal" : "game";
  if (job.state === "queued") return placeInQueue(job, jobs);
  if (job.state === "done") return `Done: ${counted(job.done, noun)}.`;
  if (job.state !== "running") return `${capitalised(job.state)} after ${counted(job.done, noun)}.`;
  if (!job.total) return "Starting.";
  const waiting = job.waiting_for ? ` Waiting for ${job.waiting_for}.` : "";
  return `Running: ${job.done.toLocaleString("en")} of ${counted(job.total, noun)}.${waiting}`;
}

function placeInQueue(job, jobs) {
  const [first, ...others] = jobs.filter((each) => isUnfinished(each) && each.created < job.created).reverse();
  if (!first) return "About to start.";
  const after = others.length ? `, and ${counted(others.length, "job")} after that` : "";
  return `Jobs run one at a time. Waiting for “${first.name}”${after}.`;
}

function settingsInWords(job) {
  const settings = [`For ${rulesInWords(job)}`];
  if (job.kind === "compare") settings.push(`on the deals of ${job.seed === null ? "a secret seed" : `seed ${job.seed}`}`);
  if (job.games) settings.push(job.sequential ? `stopping when sure or at ${counted(job.games, "game")}` : counted(job.games, "game"));
  if (job.luck) settings.push("with the luck taken out");
  if (job.graded) settings.push("graded");
  const sent = new Date(1000 * job.created).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return `${settings.join(", ")}. Sent on ${sent}.${job.seconds === null ? "" : ` It took ${job.seconds} s.`}`;
}

function drawJob(job) {
  const path = `jobs/${job.id}`;
  const box = element("article", { className: "job" }, element("h3", {}, job.name), paragraph(progress(job, []), "state"));
  const buttons = element("div", { className: "row" });
  if (job.targets) box.append(paragraph(settingsInWords(job), "note"));
  if (isUnfinished(job)) {
    box.append(element("progress", { ariaLabel: "Progress" }));
    buttons.append(jobButton("Cancel", () => post(`${path}/cancel`)));
  }
  if (job.error) box.append(paragraph(errorOf(job)));
  if (job.summary) {
    box.append(...drawSummary(job));
    buttons.append(jobButton("Download results", () => download(`${path}/results`), "main"));
    if (job.kind === "compare") buttons.append(jobButton("Download report", () => download(`${path}/report`)));
  }
  buttons.append(jobButton("Delete", () => deleteJob(job)));
  box.append(buttons);
  return box;
}

/** Whatever comes of the action, the list is brought up to date: the job may have been deleted elsewhere. */
function jobButton(text, action, className) {
  return button(text, () => action().finally(watchJobs), className);
}

async function deleteJob(job) {
  const text = `“${job.name}” and its results will be gone for good.`;
  if (!(await confirmed({ title: "Delete this job?", text, no: "Keep it", yes: "Delete it" }))) return;
  try {
    await remove(`jobs/${job.id}`);
  } catch (error) {
    if (error.status !== NOT_FOUND) throw error;
  }
  $(`${job.kind}-jobs`).focus({ preventScroll: true });
}

document.addEventListener("visibilitychange", lookIfWatched);
logins.addEventListener("token", lookIfWatched);
