// Send files of deals to be solved.

import { upload } from "./api.js";
import { serverIsBack, Unreachable } from "./connection.js";
import { $, handler, paragraph, reveal } from "./dom.js";
import { fillIn, loadDraft, saveDraft, valuesOf } from "./drafts.js";
import { showNewJob } from "./jobs.js";
import { variantPicker } from "./variant.js";
import { cutName } from "./words.js";

const fields = [$("format"), $("grade")];
const picker = variantPicker($("file-variant"), keepDraft);
let unsent = 0;

function keepDraft() {
  saveDraft("uploads", { values: valuesOf(fields), rules: picker.get() });
}

function restoreDraft() {
  const draft = loadDraft("uploads");
  if (!draft) return;
  fillIn(fields, draft.values);
  picker.set(draft.rules);
}

/** Each file is a job of its own, and one that is refused does not stop the others. */
async function sendAll(files) {
  const options = { ...valuesOf(fields), ...picker.get() };
  const notes = files.map((file) => paragraph(`Sending ${file.name}…`, "note"));
  clearRefusals();
  $("uploads").append(...notes);
  $("file").value = "";
  reveal($("uploads"));
  unsent += files.length;
  for (const [place, file] of files.entries()) await send(file, options, notes[place]).finally(() => unsent--);
}

function clearRefusals() {
  for (const old of $("uploads").querySelectorAll(".refused")) old.remove();
}

async function send(file, options, note) {
  const name = cutName(file.name);
  try {
    const job = await upload(`jobs/solve?${new URLSearchParams({ name, ...options })}`, file);
    note.remove();
    await showNewJob(job);
  } catch (error) {
    const reason = error.place?.source ? error.message : `${name}: ${error.message}`;
    const refusal = paragraph(`Not solved. ${reason}`, "refused");
    note.replaceWith(refusal);
    if (error instanceof Unreachable) {
      // It is not sent again unasked, since the server may have taken it after all.
      serverIsBack().then(() => (refusal.textContent = `The connection was lost while ${name} was being sent. Send it again.`));
    }
  }
}

/** This watches the whole page, or a file that missed the box would be opened in its place. */
function watchDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("drop").classList.toggle("over", event.type === "dragover");
  if (event.type !== "drop") return;
  if ($("solve").hidden) location.hash = "solve";
  handler(sendAll)([...event.dataTransfer.files]);
}

restoreDraft();
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
$("clear-refusals").onclick = clearRefusals;
for (const field of fields) field.onchange = keepDraft;
$("file").onchange = handler(() => sendAll([...$("file").files]));
for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, watchDrag);
