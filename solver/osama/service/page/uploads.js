// Send files of deals to be solved.

import { goTo } from "./address.js";
import { upload } from "./api.js";
import { serverIsBack, Unreachable } from "./connection.js";
import { $, handler, paragraph, reveal } from "./dom.js";
import { fillIn, loadDraft, saveDraft, valuesOf } from "./drafts.js";
import { showNewJob } from "./jobs.js";
import { cutName } from "./words.js";

const MOST_FILES = 100;

const fields = [$("format"), $("grade")];
let unsent = 0;

/** Each file is a job of its own, and one that is refused does not stop the others. */
async function sendAll(files, rules) {
  const options = { ...valuesOf(fields), ...rules };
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
    await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error("the browser cannot read it as a file.")));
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

/** Whatever a folder holds, at any depth, but for hidden files. */
async function* filesIn(entry) {
  if (entry.isFile) return yield await new Promise((...ends) => entry.file(...ends));
  const reader = entry.createReader();
  const readSome = () => new Promise((...ends) => reader.readEntries(...ends));
  for (let some = await readSome(); some.length; some = await readSome()) {
    for (const inner of some) if (!inner.name.startsWith(".")) yield* filesIn(inner);
  }
}

async function droppedFiles(items) {
  // A browser gives up what was dropped only until the event is over, so it is all taken before anything is awaited.
  const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = [];
  for (const [entry, file] of dropped) {
    for await (const each of entry?.isDirectory ? filesIn(entry) : [file]) {
      if (files.push(each) > MOST_FILES) throw new Error(`That is more than ${MOST_FILES} files. Send fewer at a time, or use the command osama solve.`);
    }
  }
  if (!files.length) throw new Error("That folder has no files in it.");
  return files;
}

/** Send whatever is chosen or dropped, under the rules that a picker shows. */
export function takeUploads(picker) {
  // This watches the whole page, or a file that missed the box would be opened in its place.
  function watchDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    const files = droppedFiles(event.dataTransfer.items);
    if ($("solve").hidden) goTo("solve");
    handler(async () => sendAll(await files, picker.get()))();
  }

  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, watchDrag);
  $("file").onchange = handler(() => sendAll([...$("file").files], picker.get()));
}

fillIn(fields, loadDraft("uploads")?.values ?? {});
for (const field of fields) field.onchange = () => saveDraft("uploads", { values: valuesOf(fields) });
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
$("clear-refusals").onclick = clearRefusals;
