// Pick strategies to compare.

import { get, post } from "./api.js";
import { $, aboutForm, element, enable, oneAtATime, paragraph } from "./dom.js";
import { fillIn, loadDraft, saveDraft, valuesOf } from "./drafts.js";
import { showNewJob, watchJobs } from "./jobs.js";
import { variantPicker } from "./variant.js";

const AT_FIRST = ["greedy", "safe", "lookahead"].map((name) => ({ name }));
const MOST_STRATEGIES = 10;
const form = $("compare-form");
const fields = [$("games"), $("seed"), $("sequential"), $("luck"), $("all-entries"), $("secret-seed")];
const picker = variantPicker($("compare-variant"));
const rows = $("strategies").children;
const plain = (text) => text.replaceAll("`", "");
const parametersIn = (row) => [...row.querySelectorAll("input")];
const strategyIn = (row) => row.querySelector("select").value;
const isEntry = (row) => installed[row.querySelector("select").selectedIndex].isEntry;
let installed; // the server's strategies and then its entries, once it has listed them

export async function show() {
  watchJobs();
  await aboutForm(form, listStrategies)();
}

async function listStrategies() {
  if (installed) return;
  const [strategies, { served, entries, omitted }] = await Promise.all([get("strategies"), get("entries")]);
  if (installed) return; // a second answer must not undo the player's choices
  const summary = "An entry from the server's folder.";
  installed = [...strategies, ...entries.map((name) => ({ name, summary, parameters: {}, isEntry: true }))];
  for (const strategy of loadDraft("strategies") ?? AT_FIRST) {
    if (installed.some((each) => isSame(each, strategy))) addRow(strategy);
  }
  showEntries(served, entries.length, omitted);
  showSeed();
}

const isSame = (one, other) => one.name === other.name && Boolean(one.isEntry) === Boolean(other.isEntry);

function showEntries(served, count, omitted) {
  $("no-entries").hidden = served;
  $("entries").hidden = !count;
  $("all-entries").checked &&= count > 0;
  $("all-entries-label").textContent = count === 1 ? "Enter the one entry" : `Enter all ${count} entries`;
  const list = $("omitted");
  list.hidden = !omitted.length;
  list.firstChild.textContent = `Not on offer: ${omitted.length}`;
  list.lastChild.replaceChildren(...omitted.map(({ name, reason }) => element("li", {}, `${name}: ${reason}`)));
}

function chosenEntries() {
  return $("all-entries").checked ? "all" : [...rows].filter(isEntry).map(strategyIn);
}

function showSeed() {
  $("seed").disabled = Boolean(installed) && $("secret-seed").checked && chosenEntries().length > 0;
  $("seed").parentElement.hidden = $("seed").disabled;
}

function keepDraft() {
  showSeed();
  saveDraft("compare", { values: valuesOf(fields), rules: picker.get() });
  if (!installed) return;
  const draftOf = (row) => ({ name: strategyIn(row), isEntry: isEntry(row), values: valuesOf(parametersIn(row)) });
  saveDraft("strategies", [...rows].map(draftOf));
}

/** All but the strategies, which have to wait for the server's list. */
function restoreDraft() {
  const draft = loadDraft("compare");
  if (!draft) return;
  fillIn(fields, draft.values);
  picker.set(draft.rules);
}

function addRow({ values = {}, ...chosen }) {
  const labelOf = ({ name, isEntry }) => (isEntry ? `${name} (entry)` : name);
  const options = installed.map((each) =>
    element("option", { value: each.name, selected: isSame(each, chosen) }, labelOf(each)),
  );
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
  if (!rows.length && !$("all-entries").checked) throw new Error("Add at least one strategy.");
  const job = await post("jobs/compare", {
    strategies: [...rows].filter((row) => !isEntry(row)).map(spelled),
    entries: chosenEntries(),
    games: $("games").valueAsNumber,
    seed: $("seed").disabled ? null : $("seed").valueAsNumber,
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
