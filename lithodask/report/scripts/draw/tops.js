// Zones and tops in a well, and the lines that join two wells.

import { firstFrom, METRES_IN } from "./depths.js";
import { box, filled, INK, segment, stroked, tag, tenths, text } from "./svg.js";

export const TIE_COLOR = "#2563eb";
const TINTS = [
  "#dbeafe",
  "#fde8d0",
  "#dcf2dc",
  "#f3dff2",
  "#fbf3c4",
  "#d5f0f0",
  "#fbdcdc",
  "#e4e0fa",
  "#e9ecd0",
  "#fbe0ec",
  "#f0e0d0",
];
const TIE_SPACING = 12;

export const unitName = (name) => name.replace(/(?<=.)[\s_]+top$/i, "");

function tintOf(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.codePointAt(0)) % 65521;
  return TINTS[hash % TINTS.length];
}

/** `level` is `formation` or `group`. */
export function paintZones(frame, width, level) {
  const within = (metres) =>
    Math.min(frame.height, Math.max(0, frame.y(frame.at(metres, Infinity))));
  return frame.well.zones[level]
    .map(({ name, top, base }) => {
      const [from, to] = [within(top), within(base)];
      if (!(from < to)) return "";
      const style = { upright: true, anchor: "middle", size: 10, room: to - from - 4 };
      return (
        filled(box(-1, from, width + 2, to - from), tintOf(name), { stroke: "#9ca3af" }) +
        text(unitName(name), width / 2 + 4, (from + to) / 2, style)
      );
    })
    .join("");
}

function topLine(d, { name, picked, level }, hang) {
  const width = name === hang ? 2 : level === "group" ? 1.2 : 0.7;
  return stroked(d, name === hang ? "#c1121f" : INK, width, picked ? "6 3" : undefined);
}

const doubt = ({ uncertainty }, unit) =>
  uncertainty ? `, ±${+(uncertainty / METRES_IN[unit]).toPrecision(2)} ${unit}` : "";

// Where a well climbs, TVDSS has no true place for a top.
function heightOfTop(frame, { depth }) {
  const row = firstFrom(frame.well.depths, depth);
  const climbs = frame.hang === "tvdss" && frame.bases[row] <= frame.tops[row];
  return climbs ? Number.NaN : frame.yOf(depth);
}

function topsInView(frame) {
  const placed = frame.well.tops.map((top) => ({ ...top, y: heightOfTop(frame, top) }));
  return placed.filter(({ y }) => y >= 0 && y <= frame.height);
}

/** For a track of logs. Across lithology, a line would pass for a coal. */
export function paintTops(frame, width) {
  return topsInView(frame)
    .map((top) => topLine(segment(0, top.y, width, top.y), top, frame.hang))
    .join("");
}

/** Tops at one depth share a line of text. One that would overlap the line above is left out. */
export function nameTops(frame, x) {
  const label = (top) =>
    unitName(top.name) + (top.picked ? ` (picked${doubt(top, frame.unit)})` : "");
  const tops = topsInView(frame);
  let free = -Infinity;
  return tops
    .map(({ y }) => {
      if (y < free) return "";
      free = y + 11;
      const names = tops.filter((top) => top.y === y).map(label);
      return text(names.join(" · "), x, y + 11, { halo: true, size: 10, bold: true });
    })
    .join("");
}

function sharedTops(left, right) {
  const first = (frame, name) => frame.well.tops.find((top) => top.name === name);
  return left.well.tops.flatMap((top) => {
    const other = first(right, top.name);
    if (!other || first(left, top.name) !== top) return [];
    const [from, to] = [heightOfTop(left, top), heightOfTop(right, other)];
    return Number.isNaN(from + to)
      ? []
      : [{ ...top, picked: top.picked || other.picked, from, to }];
  });
}

/** Pairs of heights at which the model found two wells level, if one is the other's neighbour. */
function levelPairs(own, other) {
  const depths =
    other.well.field === own.well.modelField && own.well.columns[`neighbour ${other.well.name}`];
  if (!depths) return null;
  const pairs = [];
  for (let y = TIE_SPACING / 2; y < own.height; y += TIE_SPACING) {
    const level = own.top + ((own.base - own.top) * y) / own.height;
    const row = firstFrom(own.bases, level);
    const there = other.yOf(depths[row]);
    if (own.tops[row] <= level && !Number.isNaN(there)) pairs.push([own.y(own.depths[row]), there]);
  }
  return pairs;
}

/** What lies between two wells of a panel. */
export function paintGap(left, right, width, withLevels) {
  if (!left.at || !right.at) return "";
  const tops = sharedTops(left, right);
  const zones = tops.slice(0, -1).map(({ name, from, to }, at) => {
    const next = tops[at + 1];
    const corners = [0, from, width, to, width, next.to, 0, next.from].map(tenths);
    return next.to < to ? "" : filled(`M${corners.join(" ")}z`, tintOf(name));
  });
  const pairs =
    withLevels &&
    (levelPairs(left, right) ?? levelPairs(right, left)?.map((pair) => pair.reverse()));
  const levels = (pairs || []).map(([from, to]) => segment(0, from, width, to));
  const lines = tops.map((top, at) => {
    const line = tag(
      "g",
      { "data-top": top.name },
      topLine(segment(0, top.from, width, top.to), top, left.hang),
    );
    const [y, slant] = [(top.from + top.to) / 2, Math.atan2(top.to - top.from, width)];
    const next = tops[at + 1];
    const isThin = next && (next.from + next.to) / 2 - y < 11 / Math.cos(slant);
    if (isThin || y < 0 || y > left.height || Math.abs(slant) > 1.2) return line;
    const turned = `translate(${width / 2} ${tenths(y)})rotate(${tenths((slant * 180) / Math.PI)})`;
    const style = { anchor: "middle", size: 10, room: width / Math.cos(slant) - 4 };
    return line + tag("g", { transform: turned }, text(unitName(top.name), 0, 11, style));
  });
  return [
    ...zones,
    filled(levels.join(""), "none", {
      stroke: TIE_COLOR,
      opacity: 0.5,
      "stroke-width": 0.7,
      class: "levels",
    }),
    ...lines,
  ].join("");
}
