// The controls that stay as the player left them.

import { $ } from "./dom.js";

const SETTINGS = { warn: "checked", peek: "checked", kind: "value", "tally-shown": "checked" };

try {
  for (const [id, property] of Object.entries(SETTINGS)) {
    const key = `osama-${id}-1`;
    $(id)[property] = JSON.parse(localStorage.getItem(key)) ?? $(id)[property];
    $(id).addEventListener("change", () => localStorage.setItem(key, JSON.stringify($(id)[property])));
  }
} catch {} // the browser keeps nothing
