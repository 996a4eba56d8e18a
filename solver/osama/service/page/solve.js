// Step through one deal's solution, or send a file of deals.

import { drawCard, spell } from "./cards.js";
import { $, ask, inTurn, send, variant } from "./common.js";
import { watchJobs } from "./jobs.js";

let game, steps, shown;

export const show = () => watchJobs("solve");
export const changeVariant = () => game && solve();

async function solve() {
  $("solution").hidden = $("play-it").hidden = true;
  const record = await ask("solve", { deal: $("deal").value, ...variant() });
  game = { deal: record.deal, ...variant() };
  steps = record.line.split(" ").filter(Boolean);
  $("verdict").textContent = record.winnable
    ? `Winnable, in ${steps.length} removals.`
    : `Not winnable. This line leaves ${record.cards_left} cards, the fewest from which the game can still be won.`;
  $("play-it").href = `#play?${new URLSearchParams(game)}`;
  await showStep(0);
  $("solution").hidden = $("play-it").hidden = false;
}

async function showStep(place) {
  if (!steps || place < 0 || place > steps.length) return;
  const [dealt, move] = steps[place]?.split(":") ?? [game.deal.split(" ").length];
  const table = await ask("play", { ...game, line: steps.slice(0, place).join(" "), dealt: Number(dealt) });
  const offer = table.moves.find((each) => each.move === move);
  const cards = table.lineup.map((code) => drawCard(code));
  offer?.places.forEach((each) => cards[each].classList.add("lit"));
  $("step-lineup").replaceChildren(...cards);
  $("step").textContent = offer
    ? `Step ${place + 1} of ${steps.length}. With ${dealt} cards dealt, take ${spell(offer.places.map((each) => table.lineup[each]))} = ${offer.total}.`
    : table.state === "won" ? "Won." : "The pass ends with these cards.";
  shown = place;
  $("back").disabled = place === 0;
  $("forward").disabled = !offer;
}

async function upload(file) {
  if (!file) return;
  const options = new URLSearchParams({ name: file.name.slice(0, 200), format: $("format").value, ...variant() });
  try {
    await send(`jobs/solve?${options}`, { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" } });
  } finally {
    $("file").value = "";
  }
  await show();
}

export const keys = { arrowleft: () => showStep(shown - 1), arrowright: () => showStep(shown + 1) };

$("back").onclick = inTurn(keys.arrowleft);
$("forward").onclick = inTurn(keys.arrowright);
$("solve-form").onsubmit = (event) => (event.preventDefault(), inTurn(solve)());
$("file").onchange = () => inTurn(upload)($("file").files[0]);
for (const name of ["dragover", "dragleave", "drop"]) {
  $("drop").addEventListener(name, (event) => {
    event.preventDefault();
    $("drop").classList.toggle("over", name === "dragover");
    if (name === "drop") inTurn(upload)(event.dataTransfer.files[0]);
  });
}
