// Where a well's samples lie: along the hole, on the depth that it is hung on, and in pixels.

export const METRES_IN = { m: 1, ft: 0.3048 };
export const ARRAYS = {
  float64: Float64Array,
  float32: Float32Array,
  int32: Int32Array,
  int16: Int16Array,
  uint8: Uint8Array,
};
const REACH = 1; // metres past the ends of a known path

/** The place of the first of the sorted values that is not less than `value`. */
export function firstFrom(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Complete what `well_data.py` gives, whose `columns` are by now arrays. Depths are in metres. */
export function withDepths(well) {
  const { steps, above, below } = well.columns;
  let sum = 0;
  const depths = steps.map((step) => {
    sum += step;
    return sum / well.ticks;
  });
  const tops = depths.map((depth, row) => depth - above[row]);
  return {
    ...well,
    depths,
    sampleTops: tops,
    sampleBases: depths.map((depth, row) => depth + below[row]),
  };
}

// Where a well climbs, it stays at the deepest level reached, so that depths keep their order.
function toTvdss({ depths, columns }) {
  const [along, down] = [[], []];
  columns.tvdss?.forEach((value, row) => {
    if (Number.isNaN(value)) return;
    along.push(depths[row]);
    down.push(Math.max(value, down.at(-1) ?? value));
  });
  if (along.length < 2) return null;
  return (depth, reach = REACH) => {
    if (depth < along[0] - reach || depth > along.at(-1) + reach) return Number.NaN;
    const next = Math.min(along.length - 1, Math.max(1, firstFrom(along, depth)));
    const slope = (down[next] - down[next - 1]) / (along[next] - along[next - 1]);
    return down[next] + slope * (depth - along[next]);
  };
}

function metresFrom(well, hang) {
  if (hang === "md") return (depth) => depth;
  if (hang === "tvdss") return toTvdss(well);
  const datum = well.tops.find((top) => top.name === hang);
  return datum && ((depth) => depth - datum.depth);
}

/** A well on `md`, `tvdss` or the top of that name. `at` is null if it has no such depth. */
export function hung(well, hang, unit) {
  if (well.hung?.hang === hang && well.hung.unit === unit) return well.hung;
  const metres = metresFrom(well, hang);
  const at = metres ? (depth, reach) => metres(depth, reach) / METRES_IN[unit] : null;
  const placed = (depths) => (at ? depths.map((depth) => at(depth, Infinity)) : []);
  const [depths, tops, bases] = [well.depths, well.sampleTops, well.sampleBases].map(placed);
  const isShown = (row) =>
    hang !== "tvdss" || (bases[row] > tops[row] && !Number.isNaN(well.columns.tvdss[row]));
  well.hung = { well, hang, unit, at, depths, tops, bases, isShown };
  return well.hung;
}

/** The top and base of all the logs, to a tenth; null if no well can be placed. */
export function wholeRange(wells) {
  const placed = wells.filter((well) => well.at);
  if (!placed.length) return null;
  const top = Math.min(...placed.map((well) => well.tops[0]));
  const base = Math.max(...placed.map((well) => well.bases.at(-1)));
  return [Math.floor(top * 10) / 10, Math.ceil(base * 10) / 10];
}

/**
 * A hung well from `top` to `base` in `height` pixels, as painters take it. Its samples come in
 * bands: each has one sample, or all those that start in the same line of pixels.
 */
export function framed(placed, top, base, height) {
  const y = (depth) => ((depth - top) / (base - top)) * height;
  const { tops, bases, isShown } = placed;
  const end = Math.min(tops.length, firstFrom(tops, base) + 1);
  const { joined } = placed.well.columns;
  const bands = [];
  let band = null;
  for (let row = Math.max(0, firstFrom(bases, top) - 1); row < end; row++) {
    if (!isShown(row)) continue;
    const from = Math.round(y(tops[row]));
    if (band?.y !== from) {
      band = { y: from, rows: [] };
      bands.push(band);
    }
    band.rows.push(row);
    // A lone sample takes two lines, or it could not be seen in a whole well.
    const least = joined[row] || joined[row + 1] ? 1 : 2;
    band.height = Math.max(least, Math.round(y(bases[row])) - from);
  }
  return { ...placed, top, base, height, y, bands, yOf: (metres) => y(placed.at(metres)) };
}

/** The mean of a column over some rows, by thickness; NaN if they have no value. */
export function meanOf(well, values, rows) {
  let [sum, weight] = [0, 0];
  for (const row of rows) {
    if (Number.isNaN(values[row])) continue;
    const thickness = well.sampleBases[row] - well.sampleTops[row];
    sum += values[row] * thickness;
    weight += thickness;
  }
  return sum / weight;
}

/** The metres of each value of a text column over some rows, the thickest first. */
export function thicknessesOf(well, codes, rows) {
  const sums = new Map();
  for (const row of rows) {
    if (codes[row] < 0) continue;
    sums.set(
      codes[row],
      (sums.get(codes[row]) ?? 0) + well.sampleBases[row] - well.sampleTops[row],
    );
  }
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/** The unit of the depths in a figure of these wells. */
export const unitOf = (wells) => (wells.every((well) => well.unit === "ft") ? "ft" : "m");
