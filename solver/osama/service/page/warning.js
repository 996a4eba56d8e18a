// The question that is asked before a fatal move.

import { $, confirmed } from "./dom.js";

let fingerY = 0;
addEventListener("pointerdown", ({ clientY }) => (fingerY = clientY), true);

/** Open the dialog where a second tap on the same spot cannot answer it, however late that tap comes. */
function keepFromFinger(dialog) {
  const distanceAt = (edge) => {
    dialog.dataset.edge = edge;
    const { top, bottom } = dialog.querySelector(".row").getBoundingClientRect();
    return Math.abs((top + bottom) / 2 - fingerY);
  };
  dialog.dataset.edge = distanceAt("top") > distanceAt("bottom") ? "top" : "bottom";
}

export async function insistsOn(offer) {
  const text = `You could never win, because ${offer.why_fatal}.`;
  const answer = confirmed({ title: "That move is fatal", text, no: "Think again", yes: "Take it anyway" });
  keepFromFinger($("question"));
  return answer.finally(() => delete $("question").dataset.edge);
}
