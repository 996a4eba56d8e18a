// The stored jobs, kept up to date while any is unfinished.

import { addressOf, download, get, PAUSE_WHEN_LOST, post, Refusal, remove } from "./api.js";
import { $, button, confirmed, element, paragraph, showProblem, table } from "./dom.js";
import { linkTo } from "./variant.js";
import { capitalised, counted, forPlayers, rulesInWords } from "./words.js";

const PAUSE = 400;
const isUnfinished = (job) => job.state === "queued" || job.state === "running";
const errorOf = ({ error, error_kind, error_place }) => forPlayers({ detail: error, kind: error_kind, place: error_place });
let boxes = new Map();
let timer;
let asked = 0;

/** Look now, and again until there is nothing to wait for. It never fails: a lost server is tried again. */
export async function watchJobs() {
  const ticket = ++asked;
  clearTimeout(timer);
  const jobs = await get("jobs", { patience: 10_000 }).catch((error) => error);
  if (ticket !== asked) return;
  if (jobs instanceof Refusal) return showProblem(jobs.message);
  const isLost = jobs instanceof Error;
  for (const notice of document.querySelectorAll(".lost")) notice.hidden = !isLost;
  if (!isLost) draw(jobs);
  if (isLost || jobs.some(isUnfinished)) timer = setTimeout(watchJobs, isLost ? PAUSE_WHEN_LOST : PAUSE);
}

/** A box is redrawn only when its job finishes, so that neither a click nor the focus is lost. */
function draw(jobs) {
  const keyOf = (job) => `${job.id} ${isUnfinished(job)}`;
  const before = boxes;
  boxes = new Map(jobs.map((job) => [keyOf(job), before.get(keyOf(job)) ?? drawJob(job)]));
  for (const [key, box] of before) if (!boxes.has(key)) box.remove();
  const below = {};
  for (const job of jobs.toReversed()) {
    const box = boxes.get(keyOf(job));
    box.querySelector(".state").textContent = progress(job, jobs);
    if (job.share !== null) box.querySelector("progress")?.setAttribute("value", job.share);
    if (!box.isConnected) $(`${job.kind}-jobs`).insertBefore(box, below[job.kind] ?? null);
    below[job.kind] = box;
  }
}

function progress(job, jobs) {
  const noun = job.kind === "solve" ? "deal" : "game";
  if (job.state === "queued") {
    const [first, ...others] = jobs.filter((each) => isUnfinished(each) && each.created < job.created).reverse();
    if (!first) return "About to start.";
    return `Jobs run one at a time. Waiting for “${first.name}”${others.length ? `, and ${counted(others.length, "job")} after that` : ""}.`;
  }
  if (job.state !== "running") return `${capitalised(job.state)}${job.state === "done" ? ":" : " after"} ${counted(job.done, noun)}.`;
  return job.total ? `Running: ${job.done.toLocaleString("en")} of ${counted(job.total, noun)}.` : "Starting.";
}

function drawJob(job) {
  const path = `jobs/${job.id}`;
  const box = element("article", { className: "job" }, element("h3", {}, job.name), paragraph("", "state"));
  const buttons = [];
  if (job.targets) box.append(paragraph(`For ${rulesInWords(job)}${job.kind === "compare" ? `, on the deals of seed ${job.seed}` : ""}.`, "note"));
  if (isUnfinished(job)) {
    box.append(element("progress", { ariaLabel: "Progress" }));
    buttons.push(button("Cancel", () => post(`${path}/cancel`).then(watchJobs)));
  }
  if (job.error) box.append(paragraph(errorOf(job)));
  if (job.summary) {
    box.append(...(job.kind === "solve" ? solved(job, path) : compared(job.summary, path)));
    buttons.push(button("Download results", () => download(`${path}/results`), "main"));
    if (job.kind === "compare") buttons.push(button("Download report", () => download(`${path}/report`)));
  }
  box.append(element("div", { className: "row" }, ...buttons, button("Delete", () => deleteJob(job, path))));
  return box;
}

async function deleteJob(job, path) {
  const text = `“${job.name}” and its results will be gone for good.`;
  if (!(await confirmed({ title: "Delete this job?", text, no: "Keep it", yes: "Delete it" }))) return;
  await remove(path);
  await watchJobs();
  $(`${job.kind}-jobs`).focus({ preventScroll: true });
}

function compared(summary, path) {
  const plots = summary.plots.map((alt, number) => {
    const image = element("img", { alt });
    const load = () => addressOf(`${path}/plots/${number}`).then(
      (src) => (image.src = src),
      (error) => error instanceof Refusal || setTimeout(load, PAUSE_WHEN_LOST));
    load();
    return image;
  });
  return [table(summary.table), ...summary.sentences.map((sentence) => paragraph(sentence)), element("div", {}, ...plots)];
}

function solved(job, path) {
  const { sentences, unwinnable, unread, errors_quoted } = job.summary;
  const counts = sentences.slice(0, sentences.length - errors_quoted); // the errors are listed below
  const titleOf = ({ index, name }) => `Deal ${index.toLocaleString("en")}${name ? ` (${name})` : ""}`;
  const playable = (each) => {
    const deal = { deal: each.deal, targets: job.targets, jokers: job.jokers };
    return [`${titleOf(each)}: `, element("a", { href: linkTo("play", deal) }, "play it"), " or ", element("a", { href: linkTo("solve", deal) }, "see its best line")];
  };
  return [
    ...counts.map((sentence) => paragraph(sentence)),
    ...listing("Not winnable in the first pass", unwinnable, `${path}/deals?only=unwinnable`, playable),
    ...listing("Could not be read", unread, `${path}/deals?only=errors`, (each) => [`${titleOf(each)}: ${errorOf(each)}`]),
  ];
}

/** A list that is fetched a page at a time, once it is opened. A short one is open from the start. */
function listing(title, count, path, drawItem) {
  if (count === 0) return [];
  const items = element("ul");
  let start = 0;
  const fetchPage = async () => {
    const from = start;
    const { deals, next } = await get(`${path}&start=${from}`);
    if (from !== start) return;
    items.append(...deals.map((each) => element("li", {}, ...drawItem(each))));
    more.hidden = (start = next) === null;
  };
  const more = button("Show more", fetchPage);
  const heading = element("summary", {}, count ? `${title}: ${counted(count, "deal")}` : title);
  const ontoggle = ({ target }) => target.open && start === 0 && fetchPage().catch(() => {}); // the button tries again
  return [element("details", { open: Boolean(count) && count <= 10, ontoggle }, heading, items, more)];
}
