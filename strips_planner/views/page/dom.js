"use strict";
// Making elements. Strings always become text nodes, never markup.

const CHAR = 6.7; // pixels, in the drawings' monospace font
const byId = (id) => document.getElementById(id);
const seconds = (time) => `${time.toFixed(2)} s`;
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const most = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);
const clip = (text, length = 60) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function fill(element, children) {
  element.replaceChildren();
  for (const child of children) element.append(child);
  return element;
}

function dress(element, attributes, children) {
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return fill(element, children.flat());
}

const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Writing only what has changed keeps a long plan quick.
function set(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

// Scroll a panel, and not the page, if this point of it is out of sight.
function reveal(panel, x, y) {
  const outside = (at, start, size) => at < start + size * 0.05 || at > start + size * 0.85;
  if (x !== null && outside(x, panel.scrollLeft, panel.clientWidth)) panel.scrollLeft = x - panel.clientWidth / 2;
  if (y !== null && outside(y, panel.scrollTop, panel.clientHeight)) panel.scrollTop = y - panel.clientHeight / 2;
}

function stepBox(text, x, y, width, height) {
  return svg("g", { class: "step", transform: `translate(${x} ${y})` },
    svg("title", {}, text),
    svg("rect", { width, height, rx: 4 }),
    svg("text", { x: 6, y: height / 2 + 4 }, clip(text)));
}

const boxWidth = (texts) => most(texts.map((text) => clip(text).length)) * CHAR + 12;
