// Pick strategies to compare.

import { get, post } from "./api.js";
import { $, aboutForm, element, enable, oneAtATime, paragraph } from "./dom.js";
import { fillIn, loadDraft, saveDraft, valuesOf } from "./drafts.js";
import { showNewJob, watchJobs } from "./jobs.js";
import { isSeed, variantPicker } from "./variant.js";

const AT_FIRST = ["greedy", "safe", "lookahead"].map((name) => ({ name }));
const MOST_STRATEGIES = 10;
const LEAST_PAUSE = 3000;
const form = $("compare-form");
const fields = [$("games"), $("seed"), $("sequential"), $("luck"), $("all-entries"), $("secret-seed")];
const picker = variantPicker($("compare-variant"));
const rows = $("strategies").children;
const plain = (text) => text.replaceAll("`", "");
const parametersIn = (row) => [...row.querySelectorAll("input")];
const strategyIn = (row) => row.querySelector("select").value;
const isEntry = (row) => installed[row.querySelector("select").selectedIndex].isEntry;
let installed; // the server's strategies and then its entries, once it has listed them
let listed; // all that it last said of them, as text
let timer;

export async function show() {
  watchJobs();
  await aboutForm(form, listStrategies)();
}

/** Files come and go in the server's folder. The longer it takes to list, the less often it is asked for. */
function lookAgainLater(lastLookTook) {
  clearTimeout(timer);
  timer = setTimeout(lookIfWatched, Math.max(LEAST_PAUSE, 10 * lastLookTook));
}

function lookIfWatched() {
  if (!document.hidden && !$("compare").hidden) listStrategies({ quiet: true }).catch(() => lookAgainLater(0));
}

/** The rows are made again only if the lists have changed, and then from the player's choices. */
async function listStrategies(options) {
  const began = performance.now();
  const lists = await Promise.all([get("strategies", options), get("entries", options)]);
  const [strategies, { served, entries, omitted }] = lists;
  if (served) lookAgainLater(performance.now() - began);
  if (JSON.stringify(lists) === listed) return;
  listed = JSON.stringify(lists);
  $("strategies").replaceChildren();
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

function typedSeed() {
  const digits = $("seed").value.replace(/[\s,]|\.$/g, "");
  if (!isSeed(digits)) throw new Error(`A seed is a whole number from 0 to ${Number.MAX_SAFE_INTEGER}.`);
  return Number(digits);
}

async function compare() {
  if (!installed) await listStrategies();
  if (!rows.length && !$("all-entries").checked) throw new Error("Add at least one strategy.");
  const job = await post("jobs/compare", {
    strategies: [...rows].filter((row) => !isEntry(row)).map(spelled),
    entries: chosenEntries(),
    games: $("games").valueAsNumber,
    seed: $("seed").disabled ? null : typedSeed(),
    sequential: $("sequential").checked,
    luck: $("luck").checked,
    ...picker.get(),
  });
  await showNewJob(job);
}

restoreDraft();
document.addEventListener("visibilitychange", lookIfWatched);
$("add").onclick = addStrategy;
form.oninput = form.onchange = keepDraft;
form.onsubmit = oneAtATime(aboutForm(form, compare));
