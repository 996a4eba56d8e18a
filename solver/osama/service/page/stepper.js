// Step through the frames of a pass, on a table whose buttons stay where they are.

import { drawLineup, outcome, spellTaken } from "./cards.js";
import { $, enable } from "./dom.js";
import { counted } from "./words.js";

function caption({ dealt, lineup, stock, taken, won }, isLast) {
  if (won) return `Won: ${outcome([...lineup, ...stock])}`;
  if (taken) return `With ${dealt} cards dealt, take ${spellTaken(lineup, taken)}.${taken.why_fatal ? " That is fatal." : ""}`;
  return isLast ? `The pass ends with ${counted(lineup.length + stock.length, "card")}.` : `With ${dealt} cards dealt, deal on.`;
}

/** Fill a box with the table. `onshow` is told of each frame that is shown. */
export function stepper(box, onshow = () => {}) {
  box.append($("stepper").content.cloneNode(true));
  const [count, words, lineup, back, next] = [".count", ".caption", ".lineup", ".back", ".next"].map((part) => box.querySelector(part));
  let frames = [];
  let shown = 0;

  function go(place) {
    const frame = frames[place];
    if (!frame) return;
    const cards = drawLineup(lineup, frame.won ? [...frame.lineup, ...frame.stock] : frame.lineup, { won: frame.won });
    frame.taken?.places.forEach((each) => cards[each].classList.add("lit"));
    shown = place;
    count.textContent = `Step ${place + 1} of ${frames.length}`;
    words.textContent = caption(frame, place === frames.length - 1);
    enable(back, place > 0);
    enable(next, place < frames.length - 1);
    onshow(place, frames);
  }

  const keys = { arrowleft: () => go(shown - 1), arrowright: () => go(shown + 1) };
  back.onclick = keys.arrowleft;
  next.onclick = keys.arrowright;
  return {
    keys,
    show(list, place = 0) {
      frames = list;
      go(place);
    },
  };
}
