"use strict";
// Making elements. Strings always become text nodes, never markup.

const byId = (id) => document.getElementById(id);
const seconds = (time) => `${time.toFixed(2)} s`;
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const most = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);
const dateOf = ({ date }) => String(date).replace(/T(.{8})[.\d]*/, " $1 ");

function clip(text, length = 60) {
  const letters = text.length > length ? [...text] : [];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

// Each name that is written from right to left is set apart, or it would swap places with its neighbours.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202b\u202e\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const isolated = (text) => (RIGHT_TO_LEFT.test(text)
  ? text.replace(/\([^()]*/g, (list) => list.replace(/[^\s(]+/g, (name) => (RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name)))
  : text);

function fill(element, children) {
  element.replaceChildren();
  for (const child of children) element.append(typeof child === "string" ? isolated(child) : child);
  return element;
}

function dress(element, attributes, children) {
  for (const name in attributes) element.setAttribute(name, name === "title" ? isolated(attributes[name]) : attributes[name]);
  return fill(element, children.flat());
}

const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const badge = (kind) => html("span", { class: `badge ${kind}` }, String(kind).replace("_", " "));
const row = (...cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));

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

// Letters differ in width even in a monospace font: those of Chinese take two places.
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `700 11px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
const LETTER = ruler.measureText("m").width;
const textWidth = (text) => (/^[ -~]*$/.test(text) ? text.length * LETTER : ruler.measureText(text).width);
const boxWidth = (texts) => Math.ceil(most(texts.map((text) => textWidth(clip(text))))) + 14;
