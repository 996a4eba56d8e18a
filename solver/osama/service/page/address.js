// The address bar, which links to whatever is on the screen.

import { $ } from "./dom.js";

let followed = location.hash;
addEventListener("hashchange", () => (followed = location.hash));

/** Not if the player has left the screen, nor if he has just asked for an address of which we have yet to be told. */
export function showLink(screen, link) {
  if ($(screen).hidden || location.hash !== followed) return;
  history.replaceState(null, "", link);
  followed = location.hash;
}
