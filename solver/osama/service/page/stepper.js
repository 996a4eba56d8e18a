// Step through the frames of a pass, on a table whose buttons stay where they are.

import { drawLineup, outcome, spellTaken } from "./cards.js";
import { $, element, enable } from "./dom.js";
import { counted } from "./words.js";

function advice({ dealt, lineup, stock, taken, won }, isLast) {
  if (won) return `Won: ${outcome([...lineup, ...stock])}`;
  if (taken) return `With ${dealt} cards dealt, take ${spellTaken(lineup, taken)}.${taken.why_fatal ? " That is fatal." : ""}`;
  return isLast ? `The pass ends with ${counted(lineup.length + stock.length, "card")}.` : `With ${dealt} cards dealt, deal on.`;
}

/** Which of a line's detours a frame is, and the triplet that it passes over. */
function detourInWords(frames, place) {
  const { lineup, passed_over } = frames[place];
  const detours = frames.filter((each) => each.passed_over);
  return `Detour ${detours.indexOf(frames[place]) + 1} of ${detours.length}: pass over ${spellTaken(lineup, passed_over)}.`;
}

/** What a player did is told, whereas a line that the solver found is given as advice. */
function ownCaption(frame, isLast, isStopped) {
  const { dealt, lineup, stock, taken, won } = frame;
  if (won) return advice(frame, isLast);
  if (taken) {
    const warning = taken.why_fatal ? " That was fatal." : "";
    return `With ${dealt} cards dealt, you took ${spellTaken(lineup, taken)}.${warning}`;
  }
  if (!isLast) return `With ${dealt} cards dealt, you dealt on.`;
  if (stock.length || isStopped) return `You stopped here, with ${dealt} cards dealt.`;
  return `The pass ended with ${counted(lineup.length, "card")}.`;
}

/** Fill a box with the table. `onshow` is told of each frame that is shown. */
export function stepper(box, onshow = () => {}) {
  box.append($("stepper").content.cloneNode(true));
  const [count, words, lineup, back, next] = [".count", ".caption", ".lineup", ".back", ".next"].map((part) => box.querySelector(part));
  let frames = [];
  let shown = 0;
  let caption = advice;

  function go(place) {
    const frame = frames[place];
    if (!frame) return;
    const cards = drawLineup(lineup, frame.won ? [...frame.lineup, ...frame.stock] : frame.lineup, { won: frame.won });
    frame.taken?.places.forEach((each) => cards[each].classList.add("lit"));
    shown = place;
    count.textContent = `Step ${place + 1} of ${frames.length}`;
    words.textContent = caption(frame, place === frames.length - 1);
    if (frame.passed_over) words.append(" ", element("span", { className: "detour" }, detourInWords(frames, place)));
    enable(back, place > 0);
    enable(next, place < frames.length - 1);
    onshow(place, frames);
  }

  const keys = { arrowleft: () => go(shown - 1), arrowright: () => go(shown + 1) };
  back.onclick = keys.arrowleft;
  next.onclick = keys.arrowright;
  return {
    keys,
    first: () => go(0),
    last: () => go(frames.length - 1),
    show(list, place = 0, { isOwn = false, isStopped = false } = {}) {
      caption = isOwn ? (frame, isLast) => ownCaption(frame, isLast, isStopped) : advice;
      frames = list;
      go(place);
    },
  };
}
