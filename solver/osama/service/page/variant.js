// The rules of a game: choosing them, and reading them from a link.

import { element } from "./dom.js";
import { cutName, totals } from "./words.js";

const TARGETS = Array.from({ length: 10 }, (_, place) => [10, 20, 30].map((total) => total - place).join(","));
const WITH_JOKERS = ["10,20,30", "5,15,25"]; // no other totals can clear 54 cards

export const STANDARD = { targets: TARGETS[0], jokers: false };
export const LONGEST_LINKED_DEAL = 2500;
export const isSeed = (text) => /^\d+$/.test(text) && Number.isSafeInteger(Number(text));
export const variantOf = ({ targets, jokers }) => ({ targets, jokers });
export const isSameVariant = (one, other) => one.targets === other.targets && one.jokers === other.jokers;
export const isVariant = ({ targets, jokers }) => typeof jokers === "boolean" && (jokers ? WITH_JOKERS : TARGETS).includes(targets);

/**
 * The deal, the seed of its reshuffles and the rules that a link names, or null if it names no deal.
 * A deal that came from a file also has the `name` that it goes by.
 */
export function fromLink(link) {
  if (!link.has("deal") && !link.has("seed")) return null;
  const seed = link.get("seed") ?? "1";
  const deal = link.get("deal") ?? `seed:${seed}:1`;
  const variant = {
    targets: link.get("targets") ?? STANDARD.targets,
    jokers: { true: true, false: false }[link.get("jokers") ?? false],
  };
  if (!isVariant(variant) || !isSeed(seed) || deal.length > LONGEST_LINKED_DEAL) {
    throw new Error("This link is damaged, or was cut off.");
  }
  const wanted = { deal, seed: Number(seed), ...variant };
  if (link.get("name")) wanted.name = cutName(link.get("name"));
  return wanted;
}

/** The deal comes last, so that a link that is cut off does not open it under other rules. */
export function linkTo(screen, { deal, name, seed = 1, targets, jokers }) {
  const fields = new URLSearchParams();
  if (targets !== STANDARD.targets) fields.set("targets", targets);
  if (jokers) fields.set("jokers", jokers);
  if (seed !== 1) fields.set("seed", seed);
  if (name && name !== deal) fields.set("name", cutName(name));
  fields.set("deal", deal);
  return `#${screen}?${fields}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

/** Fill a box with the controls. Only rules under which the game can be won are offered. */
export function variantPicker(box, onchange = () => {}) {
  const targets = element("select", { name: "targets" }, ...TARGETS.map((value) => element("option", { value }, totals(value))));
  const jokers = element("input", { type: "checkbox", name: "jokers" });
  box.append(element("label", {}, "Totals ", targets), element("label", { title: "For totals that end in 0 or 5" }, jokers, " Two jokers"));
  const picker = {
    get: () => ({ targets: targets.value, jokers: jokers.checked }),
    set(variant) {
      targets.value = variant.targets;
      jokers.checked = variant.jokers;
      jokers.disabled = !WITH_JOKERS.includes(variant.targets);
    },
  };
  targets.onchange = jokers.onchange = (event) => {
    picker.set({ targets: targets.value, jokers: jokers.checked && WITH_JOKERS.includes(targets.value) });
    onchange(event);
  };
  return picker;
}
