// Pick strategies to compare.

import { get, post } from "./api.js";
import { $, aboutForm, element, enable, oneAtATime, paragraph } from "./dom.js";
import { fillIn, loadDraft, saveDraft, valuesOf } from "./drafts.js";
import { showNewJob, watchJobs } from "./jobs.js";
import { variantPicker } from "./variant.js";

const AT_FIRST = ["greedy", "safe", "lookahead"].map((name) => ({ name }));
const MOST_STRATEGIES = 10;
const form = $("compare-form");
const fields = [$("games"), $("seed"), $("sequential"), $("luck")];
const picker = variantPicker($("compare-variant"));
const rows = $("strategies").children;
const plain = (text) => text.replaceAll("`", "");
const parametersIn = (row) => [...row.querySelectorAll("input")];
const strategyIn = (row) => row.querySelector("select").value;
let installed; // the server's strategies, once it has listed them

export async function show() {
  watchJobs();
  await aboutForm(form, listStrategies)();
}

async function listStrategies() {
  const listed = installed ?? (await get("strategies"));
  if (installed) return; // a second answer must not undo the player's choices
  installed = listed;
  for (const strategy of loadDraft("strategies") ?? AT_FIRST) {
    if (installed.some(({ name }) => name === strategy.name)) addRow(strategy);
  }
}

function keepDraft() {
  saveDraft("compare", { values: valuesOf(fields), rules: picker.get() });
  if (!installed) return;
  const strategies = [...rows].map((row) => ({ name: strategyIn(row), values: valuesOf(parametersIn(row)) }));
  saveDraft("strategies", strategies);
}

/** All but the strategies, which have to wait for the server's list. */
function restoreDraft() {
  const draft = loadDraft("compare");
  if (!draft) return;
  fillIn(fields, draft.values);
  picker.set(draft.rules);
}

function addRow({ name, values = {} }) {
  const options = installed.map((each) => element("option", { selected: each.name === name }, each.name));
  const choice = element("select", {}, ...options);
  const remove = element("button", { type: "button" }, "Remove");
  const heading = element("div", { className: "row" }, element("label", {}, "Strategy ", choice), remove);
  const about = element("div");
  const row = element("li", {}, heading, about);

  function describeChoice() {
    const { summary, parameters } = installed[choice.selectedIndex];
    about.replaceChildren(paragraph(plain(summary), "note"), ...Object.entries(parameters).map(parameterField));
  }

  choice.onchange = describeChoice;
  remove.onclick = () => removeRow(row);
  describeChoice();
  fillIn(parametersIn(row), values);
  $("strategies").append(row);
  enable($("add"), rows.length < MOST_STRATEGIES);
  return choice;
}

function removeRow(row) {
  row.remove();
  enable($("add"), true);
  $("add").focus();
  keepDraft();
}

function addStrategy() {
  if (!installed || rows.length >= MOST_STRATEGIES) return;
  addRow({ name: "peek" }).focus();
  keepDraft();
}

function parameterField([name, { default: usual, lowest, highest, flag, about }]) {
  const input = flag
    ? element("input", { name, type: "checkbox", defaultChecked: Boolean(usual) })
    : element("input", { name, type: "number", min: lowest, max: highest, defaultValue: usual, required: true });
  const range = flag ? "" : ` (${lowest} to ${highest})`;
  return element("label", { className: "parameter" }, input, element("span", {}, plain(about) || name, range));
}

/** A row as the command would take it, with only the parameters that were changed: `peek:k=5`. */
function spelled(row) {
  const settings = [];
  for (const field of parametersIn(row)) {
    const isFlag = field.type === "checkbox";
    const value = isFlag ? field.checked : field.valueAsNumber;
    const usual = isFlag ? field.defaultChecked : Number(field.defaultValue);
    if (value !== usual) settings.push(`${field.name}=${value}`);
  }
  return settings.length ? `${strategyIn(row)}:${settings.join(",")}` : strategyIn(row);
}

async function compare() {
  await listStrategies();
  if (!rows.length) throw new Error("Add at least one strategy.");
  const job = await post("jobs/compare", {
    strategies: [...rows].map(spelled),
    games: $("games").valueAsNumber,
    seed: $("seed").valueAsNumber,
    sequential: $("sequential").checked,
    luck: $("luck").checked,
    ...picker.get(),
  });
  await showNewJob(job);
}

restoreDraft();
$("add").onclick = addStrategy;
form.oninput = form.onchange = keepDraft;
form.onsubmit = oneAtATime(aboutForm(form, compare));
