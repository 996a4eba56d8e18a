// Step through one deal's solution, or send files of deals.

import { showLink } from "./address.js";
import { post, Trouble, upload } from "./api.js";
import { $, handler, oneAtATime, paragraph } from "./dom.js";
import { watchJobs } from "./jobs.js";
import { stepper } from "./stepper.js";
import { fromLink, linkTo, LONGEST_DEAL, variantPicker } from "./variant.js";
import { counted, rulesInWords } from "./words.js";

const steps = stepper($("solve-table"));
const picker = variantPicker($("solve-variant"), handler(() => asked && solve()));
const filePicker = variantPicker($("file-variant"));
let asked = null; // the link to the deal that is solved, or being solved

export const { keys } = steps;

export async function show(link) {
  watchJobs();
  const wanted = fromLink(link);
  if (!wanted || linkTo("solve", wanted) === asked) return;
  $("deal").value = wanted.deal;
  picker.set(wanted);
  await solve();
}

async function solve() {
  const wanted = { deal: $("deal").value.trim(), ...picker.get() };
  const link = (asked = linkTo("solve", wanted));
  $("solution").hidden = true;
  if (wanted.deal.length > LONGEST_DEAL) throw new Error("That is too long for one deal. To solve several, send them as a file.");
  const { deal, name, winnable, best } = await post("review", wanted).catch((error) => {
    if (error instanceof Trouble && link === asked) asked = null;
    throw error;
  });
  if (link !== asked) return;
  if (winnable === null) throw new Error("This deal takes too long a search to answer at once. Send it as a file instead.");
  $("verdict").textContent = winnable
    ? `Winnable in the first pass, in ${counted(best.length - 1, "removal")}.`
    : `Not winnable in the first pass. This line leaves ${best.at(-1).lineup.length} cards, the fewest from which later passes can still win.`;
  $("solved-for").textContent = `For ${name ? `deal ${name}` : "the cards above"}, ${rulesInWords(wanted)}.`;
  $("play-it").href = linkTo("play", { ...wanted, deal: name && name === wanted.deal ? name : deal });
  steps.show(best);
  $("solution").hidden = false;
  showLink("solve", link);
}

/** Each file is a job of its own, and one that is refused does not stop the others. */
async function send(files) {
  const options = { format: $("format").value, ...filePicker.get() };
  const notes = files.map((file) => $("uploads").appendChild(paragraph(`Sending ${file.name}…`, "note")));
  for (const old of $("uploads").querySelectorAll(".refused")) old.remove();
  $("file").value = "";
  for (const [place, file] of files.entries()) {
    const name = [...file.name].slice(0, 200).join("");
    try {
      await upload(`jobs/solve?${new URLSearchParams({ name, ...options })}`, file);
      notes[place].remove();
      watchJobs();
    } catch (error) {
      const named = error.place?.source ? error.message : `${name}: ${error.message}`;
      notes[place].replaceWith(paragraph(`Not solved. ${named}`, "refused"));
    }
  }
}

$("solve-form").onsubmit = oneAtATime(solve);
$("deal").oninput = () => {
  asked = null;
  $("solution").hidden = true;
};
$("file").onchange = handler(() => send([...$("file").files]));
for (const name of ["dragover", "dragleave", "drop"]) {
  // On the whole page, or a file that missed the box would be opened in its place.
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    if ($("solve").hidden) location.hash = "solve";
    handler(send)([...event.dataTransfer.files]);
  });
}
