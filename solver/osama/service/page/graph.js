// The chance of winning through a pass, by the cards dealt. A removal deals no card, so its step is upright.

import { element, shape } from "./dom.js";

const KEYS = { estimated: "estimate", exact: "exact", mistake: "mistake", unlucky: "bad card", slip: "face-up loss", fatal: "fatal move" };
const BAD_CARD = 0.05; // the fall in the chance that marks one

function spans(className, ...texts) {
  return element("div", { className }, ...texts.map((text) => element("span", {}, text)));
}

/** The curve, in stretches that are each exact or estimated. A stretch is exact if both its ends are. */
function stretches(frames, points) {
  const found = [];
  for (let place = 1; place < frames.length; place++) {
    const kind = frames[place - 1].exact && frames[place].exact ? "exact" : "estimated";
    if (found.at(-1)?.kind !== kind) found.push({ kind, points: [points[place - 1]] });
    found.at(-1).points.push(points[place]);
  }
  return found.map(({ kind, points }) => shape("polyline", { class: kind, points: points.join(" ") }));
}

function labels(frames, kinds) {
  const keys = kinds.map((kind) => element("span", { className: `key ${kind}` }, KEYS[kind]));
  const axis = spans("axis", `${frames[0].dealt} cards dealt`, frames.at(-1).dealt);
  return element("div", { className: "labels" }, axis, element("div", { className: "legend" }, ...keys));
}

/** The places of each kind of mark. A bad card is marked where it led, and a choice where it was made. */
function marksOf({ played, mistakes, lost_at }) {
  const placesWhere = (isWanted) => [...played.keys()].filter(isWanted);
  const fall = (place) => played[place - 1].chance - played[place - 1].given_away - played[place].chance;
  return {
    unlucky: placesWhere((place) => place > 0 && !played[place - 1].taken && fall(place) >= BAD_CARD),
    mistake: mistakes.map(({ moment }) => moment).filter((place) => !played[place].taken?.why_fatal),
    slip: placesWhere((place) => place === lost_at),
    fatal: placesWhere((place) => played[place].taken?.why_fatal),
  };
}

/** Fill a box with the graph of a reviewed pass. Returns a function that moves its cursor. */
export function drawGraph(box, reviewed, onpick) {
  const [frames, marks] = [reviewed.played, marksOf(reviewed)];
  const chances = frames.map(({ chance }) => chance);
  const cards = frames.map(({ dealt }) => dealt - frames[0].dealt);
  const width = Math.max(cards.at(-1), 1);
  const top = Math.ceil(10 * Math.max(0.1, ...chances)) / 10;
  const across = (place) => `${(100 * cards[place]) / width}%`;
  const down = (place, loss = 0) => `${100 - (100 * (chances[place] - loss)) / top}%`;

  const points = chances.map((chance, place) => `${cards[place]},${top - chance}`);
  const area = shape("polygon", { points: `0,${top} ${points.join(" ")} ${width},${top}` });
  const curve = shape("svg", { viewBox: `0 0 ${width} ${top}`, preserveAspectRatio: "none" });
  curve.append(area, ...stretches(frames, points));

  const marked = Object.keys(marks).filter((kind) => marks[kind].length);
  const mark = (kind, place) => {
    const [x, y] = [across(place), down(place)];
    if (kind === "mistake") return shape("line", { class: kind, x1: x, x2: x, y1: y, y2: down(place, frames[place].given_away) });
    if (kind === "unlucky") return shape("rect", { class: kind, x, y, width: 6, height: 8 });
    return shape("circle", { class: kind, cx: x, cy: y, r: kind === "slip" ? 7 : 5 });
  };
  const cursor = shape("line", { y1: 0, y2: "100%" });
  const plot = shape("svg", { role: "img", "aria-label": "The chance of winning this pass, card by card" });
  plot.append(curve, cursor, ...marked.flatMap((kind) => marks[kind].map((place) => mark(kind, place))));
  plot.onclick = ({ clientX }) => {
    const bounds = plot.getBoundingClientRect();
    onpick(cards.indexOf(Math.round((width * (clientX - bounds.left)) / bounds.width)));
  };

  const scale = spans("scale", `${Math.round(100 * top)}%`, "0%");
  box.replaceChildren(scale, plot, labels(frames, ["estimated", "exact", ...marked]));
  return (place) => {
    cursor.style.display = place === null ? "none" : "";
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, across(place ?? 0));
  };
}
