// What a finished job found.

import { addressOf, get } from "./api.js";
import { persistently } from "./connection.js";
import { button, element, paragraph, table } from "./dom.js";
import { linkTo, variantOf } from "./variant.js";
import { counted, forPlayers } from "./words.js";

const SHORT_LIST = 10;
const HARD = 3; // detours

/** The error of a failed job, or of a deal that could not be read. */
export function errorOf({ error, error_kind, error_place }) {
  return forPlayers({ detail: error, kind: error_kind, place: error_place });
}

export function drawSummary(job) {
  return job.kind === "solve" ? drawSolved(job) : drawCompared(job);
}

function drawCompared({ id, summary }) {
  const sentences = summary.sentences.map((sentence) => paragraph(sentence));
  const plots = summary.plots.map((title, number) => drawPlot(title, `jobs/${id}/plots/${number}`));
  return [table(summary.table), ...sentences, element("div", {}, ...plots)];
}

function drawPlot(title, path) {
  const image = element("img", { alt: title });
  persistently(() => addressOf(path)).then(
    (address) => (image.src = address),
    (refusal) => image.replaceWith(paragraph(`${title}: ${refusal.message}`, "refused")),
  );
  return image;
}

function drawSolved(job) {
  const { sentences, unwinnable, unread, errors_quoted } = job.summary;
  const counts = sentences.slice(0, sentences.length - errors_quoted); // the errors are listed below
  const parts = counts.map((sentence) => paragraph(sentence));
  if (job.summary.table.length) parts.push(table(job.summary.table));
  const pathTo = (only) => `jobs/${job.id}/deals?only=${only}`;
  const drawPlayable = (listed) => playable(listed, job);
  const drawUnread = (listed) => [`${titleOf(listed)}: ${errorOf(listed)}`];
  if (job.graded && job.done > unwinnable + unread) {
    parts.push(listing(`The hardest to win, with ${HARD} detours or more`, pathTo("hardest"), drawPlayable, true, ({ detours }) => detours >= HARD));
  }
  return [
    ...parts,
    ...countedListing("Not winnable in the first pass", unwinnable, pathTo("unwinnable"), drawPlayable),
    ...countedListing("Could not be read", unread, pathTo("errors"), drawUnread),
  ];
}

function titleOf({ index, name }) {
  const title = `Deal ${index.toLocaleString("en")}`;
  return name ? `${title} (${name})` : title;
}

/** A deal with no name of its own goes by its place in the file, as in "Deal 2 of monday.txt". */
function playable(listed, job) {
  const name = listed.name ?? `${listed.index.toLocaleString("en")} of ${job.name}`;
  const deal = { deal: listed.deal, name, ...variantOf(job) };
  const grade = listed.detours === null ? "" : `, ${counted(listed.detours, "detour")}`;
  return [
    `${titleOf(listed)}${grade}: `,
    element("a", { href: linkTo("play", deal) }, "play it"),
    " or ",
    element("a", { href: linkTo("solve", deal) }, "see its best line"),
  ];
}

/** An empty list is left out, and a short one is open from the start. An earlier release may have stored no count. */
function countedListing(title, count, path, drawItem) {
  if (count === 0) return [];
  if (count === null) return [listing(title, path, drawItem, false)];
  return [listing(`${title}: ${counted(count, "deal")}`, path, drawItem, count <= SHORT_LIST)];
}

/** A list that is fetched a page at a time, once it is opened. */
function listing(title, path, drawItem, open, isWanted = () => true) {
  const items = element("ul");
  const more = button("Show more", fetchPage);
  const details = element("details", { open }, element("summary", {}, title), items, more);
  let start = 0;

  async function fetchPage() {
    const { deals, next } = await get(`${path}&start=${start}`);
    items.append(...deals.filter(isWanted).map((listed) => element("li", {}, ...drawItem(listed))));
    start = next;
    more.hidden = next === null;
    if (more.hidden && !items.children.length) items.replaceWith(paragraph("There are none to list.", "note"));
  }

  function fetchFirstPage() {
    persistently(fetchPage).catch((refusal) => items.replaceWith(paragraph(refusal.message, "refused")));
  }

  more.hidden = true;
  details.addEventListener("toggle", fetchFirstPage, { once: true });
  return details;
}
