// Pick strategies to compare.

import { get, post } from "./api.js";
import { $, element, enable, oneAtATime, paragraph } from "./dom.js";
import { watchJobs } from "./jobs.js";
import { variantPicker } from "./variant.js";

const AT_FIRST = ["greedy", "safe", "lookahead"];
const MOST_STRATEGIES = 10;
const picker = variantPicker($("compare-variant"));
const rows = $("strategies").children;
const plain = (text) => text.replaceAll("`", "");
let installed;

export async function show() {
  watchJobs();
  await listStrategies();
}

async function listStrategies() {
  const listed = installed ?? (await get("strategies"));
  if (installed) return; // a second answer must not undo the player's choices
  installed = listed;
  $("strategies").replaceChildren();
  AT_FIRST.forEach(addRow);
}

function addRow(name) {
  const choice = element("select", {}, ...installed.map((each) => element("option", { selected: each.name === name }, each.name)));
  const about = element("div");
  const remove = element("button", { type: "button" }, "Remove");
  const row = element("li", {}, element("div", { className: "row" }, element("label", {}, "Strategy ", choice), remove), about);
  choice.onchange = () => {
    const { summary, parameters } = installed[choice.selectedIndex];
    about.replaceChildren(paragraph(plain(summary), "note"), ...Object.entries(parameters).map(parameterField));
  };
  remove.onclick = () => {
    row.remove();
    enable($("add"), true);
    $("add").focus();
  };
  choice.onchange();
  $("strategies").append(row);
  enable($("add"), rows.length < MOST_STRATEGIES);
  return choice;
}

function parameterField([name, { default: usual, lowest, highest, flag, about }]) {
  const kind = flag ? { type: "checkbox", defaultChecked: Boolean(usual) } : { type: "number", min: lowest, max: highest, defaultValue: usual, required: true };
  const words = plain(about) || name;
  return element("label", { className: "parameter" }, element("input", { name, ...kind }), element("span", {}, flag ? words : `${words} (${lowest} to ${highest})`));
}

/** A row as the command would take it: `peek:k=5`. */
function spelled(row) {
  const changed = [...row.querySelectorAll("input")].filter((field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.valueAsNumber !== Number(field.defaultValue)));
  const settings = changed.map((field) => `${field.name}=${field.type === "checkbox" ? field.checked : field.valueAsNumber}`);
  return [row.querySelector("select").value, settings.join(",")].filter(Boolean).join(":");
}

async function compare() {
  await listStrategies();
  if (!rows.length) throw new Error("Add at least one strategy.");
  const run = {
    games: $("games").valueAsNumber,
    seed: $("seed").valueAsNumber,
    sequential: $("sequential").checked,
    luck: $("luck").checked,
  };
  await post("jobs/compare", { strategies: [...rows].map(spelled), ...run, ...picker.get() });
  await watchJobs();
}

$("add").onclick = () => installed && rows.length < MOST_STRATEGIES && addRow("peek").focus();
$("compare-form").onsubmit = oneAtATime(compare);
