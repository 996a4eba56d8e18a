// The address bar, which links to whatever is on the screen.

import { $ } from "./dom.js";

export const arrivals = new EventTarget();
let followed = location.hash;

function follow() {
  if (location.hash === followed) return;
  followed = location.hash;
  arrivals.dispatchEvent(new Event("arrive"));
}

// A browser tells of a new address late. A key that overtakes the news is still meant for where the player is going.
addEventListener("hashchange", follow);
addEventListener("keydown", follow, true);

/** Not if the player has left the screen, nor if he has just asked for an address of which we have yet to be told. */
export function showLink(screen, link) {
  if ($(screen).hidden || location.hash !== followed) return;
  history.replaceState(history.state, "", link);
  followed = location.hash;
}

// A browser would restore a place on Back, but it tries while that screen is still hidden.
const places = new Map(); // how far each entry of the history was scrolled
let entry;
addEventListener("scroll", () => history.state?.entry === entry && places.set(entry, scrollY));

/** Take up the history's entry that has just been reached. Returns how far it was scrolled, if it was here before. */
export function placeToReturnTo() {
  entry = history.state?.entry ?? Math.random();
  history.replaceState({ entry }, "");
  return places.get(entry);
}
