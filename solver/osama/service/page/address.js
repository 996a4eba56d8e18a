// The address bar, which links to whatever is on the screen.

import { $ } from "./dom.js";

export const arrivals = new EventTarget();
let followed = location.hash;

function follow() {
  if (location.hash === followed) return;
  followed = location.hash;
  arrivals.dispatchEvent(new Event("arrive"));
}

/** Go to a screen at once, without waiting for the browser to tell of it. */
export function goTo(screen) {
  location.hash = screen;
  follow();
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
const places = new Map(); // for each entry of the history: how far it was scrolled, and the link by which it was left
let entry;
addEventListener("scroll", () => history.state?.entry === entry && places.set(entry, { scrolled: scrollY }));
addEventListener("click", ({ target }) => {
  const link = target.closest("main a");
  if (link) places.set(entry, { scrolled: scrollY, link, top: link.getBoundingClientRect().top });
});

/** Take up the history's entry that has just been reached. If it was here before, returns what scrolls back to its place. */
export function takeUpEntry() {
  entry = history.state?.entry ?? Math.random();
  history.replaceState({ entry }, "");
  if (!places.has(entry)) return null;
  const { scrolled, link, top } = places.get(entry);
  // The link goes back to where it was in the window, even if the page above it has grown.
  return () => scrollTo(0, link?.offsetParent ? scrollY + link.getBoundingClientRect().top - top : scrolled);
}
