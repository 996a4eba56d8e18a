// The question that is asked before a fatal move. It opens at the window's edge, and leaves the cards in view.

import { $, confirmed } from "./dom.js";

const CLEARANCE = 24; // for the label below a card

let fingerY = 0;
addEventListener("pointerdown", ({ clientY }) => (fingerY = clientY), true);

/** Put the buttons where a second tap on the same spot cannot answer, however late that tap comes. */
function keepFromFinger(dialog) {
  const distanceWith = (buttons) => {
    dialog.dataset.buttons = buttons;
    const { top, bottom } = dialog.querySelector(".row").getBoundingClientRect();
    return Math.abs((top + bottom) / 2 - fingerY);
  };
  dialog.dataset.buttons = distanceWith("above") > distanceWith("below") ? "above" : "below";
}

function scrollClearOf(dialog, cards) {
  const { top, left } = dialog.getBoundingClientRect();
  const boxes = cards.map((card) => card.getBoundingClientRect());
  if (boxes.some((box) => box.right > left)) scrollBy(0, Math.max(0, boxes.at(-1).bottom + CLEARANCE - top));
}

export async function insistsOn(offer, cards) {
  const text = `You could never win, because ${offer.why_fatal}.`;
  const answer = confirmed({ title: "That move is fatal", text, no: "Think again", yes: "Take it anyway" });
  for (const place of offer.places) cards[place].classList.add("doomed");
  keepFromFinger($("question"));
  scrollClearOf($("question"), cards);
  return answer.finally(() => delete $("question").dataset.buttons);
}
