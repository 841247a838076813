// SVG as text, so that the same code draws in a page and where there is no browser.

export const INK = "#1f2937";
export const FAINT = "#5b6472";
export const FRAME = "#6b7280";
const FONT = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif";
const FONT_SIZE = 11;

// Names come from files. XML allows no control character, even when it is escaped.
const escaped = (value) =>
  String(value)
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ")
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const tenths = (value) => Math.round(value * 10) / 10;

/** An element. `inside` is markup or a list of it; attributes that are undefined are left out. */
export function tag(name, attributes, inside = "") {
  let start = name;
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    start += ` ${key}="${typeof value === "number" ? tenths(value) : escaped(value)}"`;
  }
  return `<${start}>${Array.isArray(inside) ? inside.filter(Boolean).join("") : inside}</${name}>`;
}

export function picture(width, height, inside, attributes = {}) {
  const font = { "font-family": FONT, "font-size": FONT_SIZE, fill: INK };
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const paper = tag("rect", { width, height, fill: "#fff" });
  const all = { xmlns: "http://www.w3.org/2000/svg", ...size, ...font, ...attributes };
  return tag("svg", all, [paper, ...inside]);
}

/** An estimate, as no font can be measured without a browser. */
export function textWidth(words, size = FONT_SIZE) {
  let ems = 0;
  for (const letter of String(words)) {
    if (letter > "\u2e7f") ems += 1;
    else if (/[\silt.,/:]/.test(letter)) ems += 0.33;
    else ems += /[A-Zmw]/.test(letter) ? 0.72 : 0.6;
  }
  return ems * size;
}

function shortened(words, room, size) {
  if (textWidth(words, size) <= room) return words;
  const letters = [...String(words)];
  while (letters.length && textWidth(`${letters.join("")}…`, size) > room) letters.pop();
  return letters.length > 1 ? `${letters.join("")}…` : "";
}

export function text(words, x, y, style = {}) {
  const { anchor, color, size, bold, upright, halo, room = Infinity } = style;
  const place = upright
    ? { transform: `translate(${tenths(x)} ${tenths(y)})rotate(-90)` }
    : { x, y };
  const outline = halo && { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" };
  const font = { "font-size": size, "font-weight": bold ? "bold" : undefined, fill: color };
  const attributes = { ...place, ...font, ...outline, "text-anchor": anchor };
  return tag("text", attributes, escaped(shortened(words, room, size)));
}

export function wrapped(words, room) {
  const lines = [];
  for (const word of words.split(" ").filter(Boolean)) {
    if (lines.length && textWidth(`${lines.at(-1)} ${word}`) <= room)
      lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

export const tooltip = (words) => tag("title", {}, escaped(words));
export const box = (x, y, width, height) =>
  `M${tenths(x)} ${tenths(y)}h${tenths(width)}v${tenths(height)}h${tenths(-width)}z`;
export const segment = (x1, y1, x2, y2) =>
  `M${tenths(x1)} ${tenths(y1)}L${tenths(x2)} ${tenths(y2)}`;
export const filled = (d, fill, more = {}) => (d ? tag("path", { d, fill, ...more }) : "");

export function stroked(d, stroke, width = 1, dashes = undefined) {
  return filled(d, "none", {
    stroke,
    "stroke-width": width,
    "stroke-dasharray": dashes,
    "stroke-linejoin": "bevel",
  });
}

/** Content with its own origin, cut off at its edges. */
export const clipped = (x, y, width, height, inside, more = {}) =>
  tag("svg", { x, y, width, height, ...more }, inside);

/** Round values from `low` to `high`, at most about `count` of them. */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((size) => size * power >= rough);
  const found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(+(n * step).toFixed(6));
  return found;
}

export const channels = (color) =>
  [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));

/** The colour at a share, from 0 to 1, of the way along a list of colours. */
export function ramp(colors, share) {
  const place = Math.min(1, Math.max(0, share)) * (colors.length - 1);
  const step = Math.min(colors.length - 2, Math.floor(place));
  const [from, to] = [channels(colors[step]), channels(colors[step + 1])];
  return `rgb(${from.map((value, at) => Math.round(value + (to[at] - value) * (place - step)))})`;
}
