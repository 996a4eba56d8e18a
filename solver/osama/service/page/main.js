// Show the view that the address names, and hand it the keyboard.

import { $, element, inTurn } from "./common.js";
import * as compare from "./compare.js";
import * as play from "./play.js";
import * as rules from "./rules.js";
import * as solve from "./solve.js";

const views = { play, solve, compare, rules };
let current;

async function route() {
  const [name, query] = location.hash.slice(1).split("?");
  const link = new URLSearchParams(query);
  current = Object.hasOwn(views, name) ? name : "play";
  if (link.size) {
    $("targets").value = link.get("targets") ?? "10,20,30";
    $("jokers").checked = link.get("jokers") === "true";
  }
  for (const id of Object.keys(views)) $(id).hidden = id !== current;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${current}` ? "page" : null;
  await views[current].show(link);
}

for (let low = 10; low > 0; low--) $("targets").append(element("option", {}, `${low},${low + 10},${low + 20}`));
$("targets").onchange = $("jokers").onchange = inTurn(() => views[current].changeVariant?.());

addEventListener("keydown", (event) => {
  const action = views[current]?.keys?.[event.key.toLowerCase()];
  const busy = event.target.closest(event.key === " " ? "button, a, input, select, textarea" : "dialog[open], select, textarea, [type=number]");
  if (!action || busy || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  inTurn(action)();
});
addEventListener("hashchange", inTurn(route));
inTurn(route)();
