// A track of logs: its grid, shading and curves, and the scales above it.

import { meanOf } from "./depths.js";
import { box, filled, ramp, segment, stroked, tenths, text, textWidth } from "./svg.js";

export const SCALE_HEIGHT = 19;
const GAMMA_SHADES = ["#fff0a0", "#ecdcaa", "#b5c4a8"];

const valuesOf = (well, curve) => well.columns[`curve ${curve.name}`];
const named = (curves, name) => curves.find((curve) => curve.name.toUpperCase() === name);

function scaleOf(curve, width) {
  const stretch = curve.log ? (value) => Math.log(Math.max(value, 1e-9)) : (value) => value;
  const [left, right] = curve.ends.map(stretch);
  return (value) =>
    1 + (width - 2) * Math.min(1, Math.max(0, (stretch(value) - left) / (right - left)));
}

function grid(curve, width, height) {
  const [major, minor] = [[], []];
  const add = (isMajor, x) => (isMajor ? major : minor).push(`M${Math.round(x) + 0.5} 0v${height}`);
  if (curve.log) {
    const [x, low, high] = [
      scaleOf(curve, width),
      Math.min(...curve.ends),
      Math.max(...curve.ends),
    ];
    for (let decade = 10 ** Math.floor(Math.log10(low)); decade < high; decade *= 10) {
      for (let n = 1; n < (width > 120 ? 10 : 2); n++) add(n === 1, x(decade * n));
    }
  } else {
    for (let n = 1; n < 10; n++) if (n === 5 || width > 120) add(n === 5, (width * n) / 10);
  }
  return stroked(minor.join(""), "#0000000f") + stroked(major.join(""), "#00000026");
}

/** Each unbroken stretch of a curve as x and y in turn. A band gives its two extremes, so no spike is lost. */
function stretches(frame, values, x) {
  const { interval, joined } = frame.well.columns;
  const found = [];
  let previous = -2;
  for (const { rows } of frame.bands) {
    let [low, high, isJoined] = [-1, -1, false];
    for (const row of rows) {
      if (Number.isNaN(values[row])) continue;
      if (low < 0) [low, high, isJoined] = [row, row, joined[row] && previous === row - 1];
      else if (values[row] < values[low]) low = row;
      else if (values[row] > values[high]) high = row;
      previous = row;
    }
    if (low < 0) continue;
    if (!isJoined) found.push([]);
    for (const row of low === high ? [low] : [Math.min(low, high), Math.max(low, high)]) {
      found.at(-1).push(tenths(x(values[row])), tenths(frame.y(frame.depths[row])));
      if (interval[row])
        found.at(-1).push(tenths(x(values[row])), tenths(frame.y(frame.bases[row])));
    }
  }
  return found;
}

function curveLine(frame, curve, width) {
  const values = valuesOf(frame.well, curve);
  if (!values) return "";
  const parts = stretches(frame, values, scaleOf(curve, width));
  const isShort = (points) => points.at(-1) - points[1] < 1.5;
  const dots = parts.filter(isShort).map(([x, y]) => box(x - 1, y - 1, 2, 2));
  const line = parts.filter((points) => points.length > 2).map((points) => `M${points.join(" ")}`);
  const isDense = frame.bands.some((band) => band.rows.length > 1);
  const dashes = curve.dashed && !isDense ? "5 2" : undefined;
  return (
    stroked(line.join(""), curve.color, isDense ? 0.8 : 1.1, dashes) +
    filled(dots.join(""), curve.color)
  );
}

/** The area between a curve and the upright line at `edge`. */
function areaTo(edge, frame, curve, width) {
  const parts = stretches(frame, valuesOf(frame.well, curve), scaleOf(curve, width));
  return parts
    .map((points) => `M${edge} ${points[1]} ${points.join(" ")} ${edge} ${points.at(-1)}z`)
    .join("");
}

// Shading is laid band by band, and then whitened where it sticks out past a curve.
function shading(frame, curves, width) {
  const [gamma, density, neutron] = ["GR", "RHOB", "NPHI"].map((name) => named(curves, name));
  const has = (curve) => curve && valuesOf(frame.well, curve);
  const mean = (curve, band) => meanOf(frame.well, valuesOf(frame.well, curve), band.rows);
  const [paths, steps] = [new Map(), 8];
  const shade = (color, band, left, right) =>
    paths.set(color, (paths.get(color) ?? "") + box(left, band.y, right - left, band.height));
  let outside = () => [];
  const isCoarse = frame.bands.length < frame.height / 2;
  if (has(gamma)) {
    const x = scaleOf(gamma, width);
    const colors = Array.from({ length: steps + 1 }, (_, n) =>
      ramp(GAMMA_SHADES, (n / steps - 0.2) / 0.5),
    );
    for (const band of frame.bands) {
      const right = x(mean(gamma, band));
      if (right > 0) shade(colors[Math.round((steps * right) / width)], band, 0, right);
    }
    outside = () => [areaTo(width, frame, gamma, width)];
  } else if (has(density) && has(neutron)) {
    const [dense, porous] = [scaleOf(density, width), scaleOf(neutron, width)];
    for (const band of frame.bands) {
      const [left, right] = [dense(mean(density, band)), porous(mean(neutron, band))];
      if (left < right) shade("#fde981", band, left, right);
    }
    outside = () => [areaTo(0, frame, density, width), areaTo(width, frame, neutron, width)];
  }
  const crisp = { "shape-rendering": "crispEdges" };
  const shades = [...paths].map(([color, d]) => filled(d, color, crisp));
  return [...shades, ...(isCoarse ? outside() : []).map((d) => filled(d, "#fff"))].join("");
}

export function paintCurves(frame, width, curves) {
  const lines = [...curves].reverse().map((curve) => curveLine(frame, curve, width));
  return [shading(frame, curves, width), grid(curves[0], width, frame.height), ...lines].join("");
}

/** The scales of a track's curves, upwards from `bottom`. */
export function curveScales(curves, width, bottom) {
  return curves.map((curve, at) => {
    const y = bottom - 4.5 - (curves.length - 1 - at) * SCALE_HEIGHT;
    const style = { color: curve.color, size: width < 110 ? 8 : 10 };
    const [left, right] = curve.ends.map((end) => +end.toPrecision(6));
    const [from, to] = [3 + textWidth(left, style.size), width - 3 - textWidth(right, style.size)];
    const withUnit = `${curve.name} ${curve.unit}`;
    const title = textWidth(withUnit, style.size) < to - from - 14 ? withUnit : curve.name;
    const isCramped = textWidth(title, style.size) > to - from - 2;
    return [
      stroked(segment(2, y, width - 2, y), curve.color, 1, curve.dashed ? "5 2" : undefined),
      text(left, 3, y - 2.5, style),
      text(right, width - 3, y - 2.5, { ...style, anchor: "end" }),
      text(title, isCramped ? width / 2 : (from + to) / 2, y - (isCramped ? 10 : 2.5), {
        ...style,
        anchor: "middle",
        room: width,
      }),
    ].join("");
  });
}
