// A concept's facts as a graph that fans out from it, through each relation, to its neighbours.

import { link } from "./dom.js";

const ROW = 24;
const LETTER = 7; // About the width of one, in pixels.

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function label(x, y, text, room) {
  const [letters, most] = [[...text], Math.floor(room / LETTER)];
  const shown = letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
  return shape("text", { x, y }, shown, shape("title", {}, text));
}

const pill = (kind, x, y, width, text) =>
  shape("g", { class: kind },
    shape("rect", { x, y: y - 11, width, height: 22, rx: 11 }), label(x + width / 2, y, text, width - 4));

const curve = (x, y, u, v) => shape("path", { d: `M${x} ${y}C${(x + u) / 2} ${y} ${(x + u) / 2} ${v} ${u} ${v}` });

/** The store's spelling of the concept is the end that all its facts share. */
function centreOf(typed, facts) {
  const ends = [facts[0].subject, facts[0].target];
  const shared = ends.filter((end) => facts.every((fact) => fact.subject === end || fact.target === end));
  const spelt = typed.toLowerCase().replaceAll("_", " ").trim();
  return shared.find((end) => end === spelt) ?? shared.find((end) => spelt.includes(end)) ?? shared[0];
}

export function drawGraph(typed, facts, space) {
  const centre = centreOf(typed, facts);
  const groups = Map.groupBy(facts, (fact) => (fact.subject === centre ? `${fact.relation} →` : `← ${fact.relation}`));
  const width = Math.max(space, 400);
  const height = (facts.length + groups.size / 2) * ROW;
  const centreWidth = Math.min(centre.length * LETTER + 28, width / 5);
  const gap = width / 14;
  const [edgeX, edgeWidth] = [centreWidth + gap, 116];
  const leafX = edgeX + edgeWidth + gap;

  const [curves, nodes] = [[], [pill("centre", 0, height / 2, centreWidth, centre)]];
  let y = 0.75 * ROW;
  for (const [relation, own] of [...groups].sort(([first], [second]) => (first < second ? -1 : 1))) {
    const middle = y + ((own.length - 1) * ROW) / 2;
    curves.push(curve(centreWidth, height / 2, edgeX, middle));
    nodes.push(pill("edge", edgeX, middle, edgeWidth, relation));
    for (const fact of own) {
      const concept = fact.subject === centre ? fact.target : fact.subject;
      curves.push(curve(edgeX + edgeWidth, middle, leafX, y));
      nodes.push(shape("a", { href: link("facts", { concept }) },
        shape("circle", { cx: leafX, cy: y, r: 4 }), label(leafX + 10, y, concept, width - leafX - 10)));
      y += ROW;
    }
    y += ROW / 2;
  }
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-label": `Facts about ${centre}` }, ...curves, ...nodes);
}
