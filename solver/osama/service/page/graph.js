// The chance of winning through a pass, drawn from left to right.

import { element } from "./dom.js";

const KEYS = { estimated: "estimate", exact: "exact", slip: "losing choice", fatal: "fatal move" };

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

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
  const axis = spans("axis", "Step 1", `Step ${frames.length}`);
  return element("div", { className: "labels" }, axis, element("div", { className: "legend" }, ...keys));
}

/** Fill a box with the graph, on which `marks` names some places. Returns a function that moves its cursor. */
export function drawGraph(box, frames, marks, onpick) {
  const chances = frames.map(({ chance }) => chance);
  const width = Math.max(chances.length - 1, 1);
  const top = Math.ceil(10 * Math.max(0.1, ...chances)) / 10;
  const across = (place) => `${(100 * place) / width}%`;
  const down = (place) => `${100 - (100 * chances[place]) / top}%`;

  const points = chances.map((chance, place) => `${place},${top - chance}`);
  const area = shape("polygon", { points: `0,${top} ${points.join(" ")} ${width},${top}` });
  const curve = shape("svg", { viewBox: `0 0 ${width} ${top}`, preserveAspectRatio: "none" });
  curve.append(area, ...stretches(frames, points));

  const marked = Object.keys(marks).filter((kind) => marks[kind] !== null);
  const dot = (kind) => shape("circle", { class: kind, cx: across(marks[kind]), cy: down(marks[kind]), r: kind === "slip" ? 7 : 5 });
  const cursor = shape("line", { y1: 0, y2: "100%" });
  const plot = shape("svg", { role: "img", "aria-label": "The chance of winning this pass, step by step" });
  plot.append(curve, cursor, ...marked.map(dot));
  plot.onclick = ({ clientX }) => {
    const bounds = plot.getBoundingClientRect();
    onpick(Math.round((width * (clientX - bounds.left)) / bounds.width));
  };

  const scale = spans("scale", `${Math.round(100 * top)}%`, "0%");
  box.replaceChildren(scale, plot, labels(frames, ["estimated", "exact", ...marked]));
  return (place) => {
    cursor.style.display = place === null ? "none" : "";
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, across(place ?? 0));
  };
}
