// Follow, while playing, a winning line that Review found. A game keeps it as its note `guide`: {line, isShown}.

import { spellTaken } from "./cards.js";
import { $ } from "./dom.js";
import { reached, stepsSoFar } from "./games.js";
import { beginsWith, isReshuffle, moveAt } from "./lines.js";
import { changes, move, jumpTo, note, now } from "./table.js";

/** The words for a step of the winning line, and the button that takes it. */
function instruction(step) {
  if (isReshuffle(step)) return ["Reshuffle.", $("deal-card")];
  if (!moveAt(step)) return ["Deal a card.", $("deal-card")];
  const { lineup, moves } = now.table;
  const place = moves.findIndex((offer) => offer.move === moveAt(step));
  return [`Take ${spellTaken(lineup, moves[place])}.`, $("takes").children[place]];
}

function draw() {
  const { guide } = now.game;
  $("guide").hidden = !guide;
  $("guide-shown").checked = Boolean(guide?.isShown);
  $("guide-says").textContent = "";
  $("guide-rejoin").hidden = true;
  document.querySelector(".guided")?.classList.remove("guided");
  if (!guide?.isShown || !now.table || now.table.state === "won") return;

  const steps = stepsSoFar(now.game);
  if (beginsWith(guide.line, steps)) {
    const [words, button] = instruction(guide.line[steps.length]);
    $("guide-says").textContent = words;
    button.classList.add("guided");
  } else {
    $("guide-says").textContent = "You left it.";
    $("guide-rejoin").hidden = false;
  }
}

function rejoin() {
  const steps = stepsSoFar(now.game);
  const parting = steps.findIndex((step, place) => step !== now.game.guide.line[place]);
  if (parting > 0) return jumpTo(reached(now.game, steps.slice(0, parting)));
}

for (const event of ["change", "note"]) changes.addEventListener(event, draw);
$("guide-shown").onchange = ({ target }) => note(now.game, { guide: { ...now.game.guide, isShown: target.checked } });
$("guide-rejoin").onclick = move(rejoin);
