// The list of stored jobs of one kind, kept up to date while any is unfinished.

import { $, ask, element, inTurn, send, showProblem, table } from "./common.js";

const drawn = new Map();
const timers = {};
const isUnfinished = (job) => job.state === "queued" || job.state === "running";

export async function watchJobs(kind) {
  const jobs = (await ask("jobs")).filter((job) => job.kind === kind);
  const boxes = jobs.map((job) => {
    // A box is redrawn only when its state changes, so that a click on Cancel is not lost.
    const key = `${job.id} ${job.state}`;
    if (!drawn.has(key)) drawn.set(key, drawJob(job));
    const box = drawn.get(key);
    box.querySelector(".state").textContent = `${job.state}, ${job.done.toLocaleString("en")} ${kind === "solve" ? "deals" : "games"}`;
    if (job.share !== null) box.querySelector("progress")?.setAttribute("value", job.share);
    return box;
  });
  const list = $(`${kind}-jobs`);
  if (boxes.length !== list.children.length || boxes.some((box, place) => box !== list.children[place])) list.replaceChildren(...boxes);
  clearTimeout(timers[kind]);
  if (jobs.some(isUnfinished)) timers[kind] = setTimeout(() => watchJobs(kind).catch((error) => showProblem(error.message)), 400);
}

function drawJob(job) {
  const path = `jobs/${job.id}`;
  const button = (text, action, className = "") => element("button", { className, onclick: inTurn(action) }, text);
  const changing = (target, method) => () => send(target, { method }).then(() => watchJobs(job.kind));
  const box = element("div", { className: "job" }, element("h3", {}, job.name), element("p", { className: "state note" }));
  const buttons = [];
  if (isUnfinished(job)) {
    box.append(element("progress"));
    buttons.push(button("Cancel", changing(`${path}/cancel`, "POST")));
  }
  if (job.error) box.append(element("p", {}, job.error));
  if (job.summary) {
    if (job.summary.table.length) box.append(element("div", { className: "wide" }, table(job.summary.table)));
    box.append(...job.summary.sentences.map((sentence) => element("p", {}, sentence)));
    job.summary.plots.forEach((alt, number) => {
      const image = box.appendChild(element("img", { alt }));
      send(`${path}/plots/${number}`).then(addressOf).then((src) => (image.src = src), (error) => showProblem(error.message));
    });
    buttons.push(button("Download results", () => download(`${path}/results`), "main"));
    if (job.kind === "compare") buttons.push(button("Download report", () => download(`${path}/report`)));
  }
  box.append(element("div", { className: "row" }, ...buttons, button("Delete", changing(path, "DELETE"))));
  return box;
}

// Files are fetched, not linked to, because a link cannot carry the token.
const addressOf = async (response) => URL.createObjectURL(await response.blob());

async function download(path) {
  const response = await send(path);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
  const href = await addressOf(response);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
