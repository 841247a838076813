// Tracks of classes, probabilities and flags.

import { meanOf, thicknessesOf } from "./depths.js";
import { box, filled, stroked, tag, tenths } from "./svg.js";

const CRISP = { "shape-rendering": "crispEdges" };
const STRINGER_SHARE = 0.4; // of the track's width

/** The metres of each class in one of a well's text columns. */
export function classesIn(well, column) {
  well.thicknesses ??= {};
  const codes = well.columns[column] ?? [];
  well.thicknesses[column] ??= new Map(thicknessesOf(well, codes, codes.keys()));
  return well.thicknesses[column];
}

/** The column that best says what the rock is; undefined if the well has only logs. */
export const mainColumn = (well) =>
  ["lithology", "label", "electrofacies"].find((column) => classesIn(well, column).size);

/** Touching bands with the same value, joined. Those with a negative one are left out. */
function runsOf(bands, values) {
  const runs = [];
  bands.forEach(({ y, height }, at) => {
    const last = runs.at(-1);
    if (last?.value === values[at] && last.y + last.height >= y) last.height = y + height - last.y;
    else if (values[at] >= 0) runs.push({ y, height, value: values[at] });
  });
  return runs;
}

/**
 * Each band takes the class that fills most of it. A rarer bed that this would hide is drawn as a
 * stringer from the right edge, coal before all others.
 */
export function paintClasses(frame, width, column, fillOf) {
  const { well, bands } = frame;
  const [codes, metres] = [well.columns[column], classesIn(well, column)];
  if (!metres.size) return "";
  const plenty = (code) => (well.words[code].pattern === "coal" ? 0 : metres.get(code));
  const main = bands.map(({ rows }) =>
    rows.length > 1 ? (thicknessesOf(well, codes, rows)[0]?.[0] ?? -1) : codes[rows[0]],
  );
  const [beds, stringers] = [new Map(), new Map()];
  const add = (paths, code, d) => paths.set(code, (paths.get(code) ?? "") + d);
  for (const run of runsOf(bands, main)) add(beds, run.value, box(0, run.y, width, run.height));
  bands.forEach(({ y, rows }, at) => {
    let rarest = main[at];
    for (const row of rows) {
      const code = codes[row];
      const isHidden = code >= 0 && code !== main[at - 1] && code !== main[at + 1];
      if (isHidden && plenty(code) < plenty(rarest)) rarest = code;
    }
    if (rarest !== main[at]) add(stringers, rarest, box(width * (1 - STRINGER_SHARE), y, width, 1));
  });
  const draw = (paths, fill) =>
    [...paths].map(([code, d]) =>
      filled(d, fill(well.words[code]), { "data-class": well.words[code].name }),
    );
  return tag("g", CRISP, [...draw(beds, fillOf), ...draw(stringers, (word) => word.color)]);
}

/** The area from the left edge to each band's x; a band with NaN has none. */
function profile(bands, xs) {
  let [d, end, last] = ["", null, null];
  bands.forEach(({ y, height }, at) => {
    if (Number.isNaN(xs[at])) return;
    const x = tenths(xs[at]);
    if (y !== end) d += `${end === null ? "" : `V${end}H0z`}M0 ${y}H${x}`;
    else if (x !== last) d += `V${y}H${x}`;
    [end, last] = [y + height, x];
  });
  return d && `${d}V${end}H0z`;
}

export function paintProbabilities({ well, bands }, width) {
  let sums = bands.map(() => 0);
  const stacked = well.probable.map((code) => {
    const values = well.columns[`chance ${code}`];
    sums = bands.map(({ rows }, at) => sums[at] + meanOf(well, values, rows));
    return { code, sums };
  });
  // Dividing by the total mends the rounding, and gives NaN where there is no answer.
  const layers = stacked.map((layer) => {
    const xs = layer.sums.map((sum, at) => (width * sum) / sums[at]);
    return filled(profile(bands, xs), well.words[layer.code].color);
  });
  return tag("g", CRISP, layers.reverse());
}

export function paintConfidence({ well, bands, height }, width) {
  const xs = bands.map(({ rows }) => width * meanOf(well, well.columns.fair_confidence, rows));
  return (
    filled(profile(bands, xs), "#8aa6c9", CRISP) + stroked(`M${width / 2} 0v${height}`, "#00000033")
  );
}

export function paintFlags({ well, bands }, width, column, color) {
  const values = bands.map(({ rows }) =>
    rows.some((row) => well.columns[column]?.[row]) ? 1 : -1,
  );
  const marks = runsOf(bands, values).map((run) => box(2, run.y, width - 3, run.height));
  return filled(marks.join(""), color, CRISP);
}
