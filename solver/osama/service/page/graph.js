// The chance of winning through a pass, drawn from left to right.

import { element } from "./dom.js";

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** Fill a box with the graph, on which `marks` names some places. Returns a function that moves its cursor. */
export function drawGraph(box, chances, marks, onpick) {
  const steps = Math.max(chances.length - 1, 1);
  const top = Math.ceil(10 * Math.max(0.1, ...chances)) / 10;
  const at = (place) => ({ x: `${(100 * place) / steps}%`, y: `${100 - (100 * chances[place]) / top}%` });
  const curve = shape("svg", { viewBox: `0 0 ${steps} ${top}`, preserveAspectRatio: "none" });
  const points = chances.map((chance, place) => `${place},${top - chance}`).join(" ");
  curve.append(shape("polygon", { points: `0,${top} ${points} ${steps},${top}` }), shape("polyline", { points }));
  const dots = Object.entries(marks).filter(([, place]) => place !== null)
    .map(([name, place]) => shape("circle", { class: name, cx: at(place).x, cy: at(place).y, r: name === "slip" ? 7 : 5 }));
  const cursor = shape("line", { y1: 0, y2: "100%" });
  const plot = shape("svg", { role: "img", "aria-label": "The chance of winning this pass, step by step" });
  plot.append(curve, cursor, ...dots);
  plot.onclick = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    onpick(Math.round((steps * (clientX - left)) / width));
  };
  box.replaceChildren(element("div", { className: "scale" }, element("span", {}, `${Math.round(100 * top)}%`), element("span", {}, "0%")), plot);
  return (place) => {
    cursor.style.display = place === null ? "none" : "";
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, at(place ?? 0).x);
  };
}
