// Pick strategies to compare.

import { $, ask, element, inTurn, variant } from "./common.js";
import { watchJobs } from "./jobs.js";

const TICKED = ["greedy", "safe", "lookahead"];
let pickers;

export async function show() {
  pickers ??= (await ask("strategies")).map(addPicker);
  await watchJobs("compare");
}

/** Add a strategy's row, and return a function that names it if it is ticked. */
function addPicker({ name, summary, parameters }) {
  const tick = element("input", { type: "checkbox", checked: TICKED.includes(name) });
  const fields = Object.entries(parameters).map(([key, { lowest, highest, default: usual }]) =>
    element("input", { type: "number", name: key, min: lowest, max: highest, defaultValue: usual, required: true }));
  const labels = fields.map((field) => element("label", { className: "note" }, `${field.name} `, field));
  const about = element("span", { className: "note" }, summary.replaceAll("`", ""));
  $("strategies").append(element("div", {}, element("label", {}, tick, ` ${name}`), about, ...labels));
  return () => {
    const settings = fields.filter((field) => field.value !== field.defaultValue).map((field) => `${field.name}=${field.value}`);
    return tick.checked && [name, settings.join(",")].filter(Boolean).join(":");
  };
}

async function compare() {
  const strategies = pickers.map((picked) => picked()).filter(Boolean);
  if (!strategies.length) throw new Error("Tick at least one strategy.");
  await ask("jobs/compare", { strategies, games: Number($("games").value), seed: Number($("seed").value), ...variant() });
  await show();
}

$("compare-form").onsubmit = (event) => (event.preventDefault(), inTurn(compare)());
