// Why a bed got its answer, in sentences.

import { METRES_IN, meanOf, thicknessesOf } from "../draw/depths.js";
import { make, percent } from "./dom.js";
import { allWells } from "./load.js";
import { depthText, reading } from "./readout.js";

const MOST_RIVALS = 2;
const MOST_CURVES = 3;
const FEWEST_SAMPLES = 10; // that can tell a class's usual range
const OF_THE_HOLE = ["CALI", "BS", "DRHO"];

const bedMean = (well, bed, column) =>
  well.columns[column] ? meanOf(well, well.columns[column], bed.rows) : Number.NaN;

function mostly(well, bed, column) {
  const [code, metres] =
    thicknessesOf(well, well.columns[column] ?? [], well.columns[column] ? bed.rows : [])[0] ?? [];
  return metres && `${well.words[code].name} for ${percent(metres / (bed.base - bed.top))} of it`;
}

/** A curve's P10 and P90 where the well has this answer, outside the bed. */
function usualRange(well, bed, curve, code) {
  const { lithology } = well.columns;
  const isElsewhere = (row) => row < bed.rows[0] || row > bed.rows.at(-1);
  const values = well.columns[`curve ${curve.name}`]
    .filter((value, row) => lithology[row] === code && isElsewhere(row) && !Number.isNaN(value))
    .sort();
  return values.length < FEWEST_SAMPLES
    ? null
    : [0.1, 0.9].map((share) => values[Math.floor(share * values.length)]);
}

// The curves whose mean in the bed lies farthest outside the usual range of a class.
function unlike(well, bed, code) {
  const found = well.curves
    .filter((curve) => !OF_THE_HOLE.includes(curve.name.toUpperCase()))
    .flatMap((curve) => {
      const [value, range] = [
        bedMean(well, bed, `curve ${curve.name}`),
        usualRange(well, bed, curve, code),
      ];
      if (!range) return [];
      const [at, low, high] = [value, ...range].map((each) => (curve.log ? Math.log(each) : each));
      const beyond = Math.max(low - at, at - high) / (high - low);
      const said = `${curve.name} is ${reading(value, 3)}, against ${range.map((end) => reading(end, 3)).join(" to ")}`;
      return beyond > 0.1 ? [{ beyond, said }] : [];
    });
  return found
    .sort((a, b) => b.beyond - a.beyond)
    .slice(0, MOST_CURVES)
    .map(({ said }) => said)
    .join("; ");
}

function* fromProbabilities(well, bed) {
  const name = (code) => well.words[code].name;
  const chance = (code) => bedMean(well, bed, `chance ${code}`) / 100 || 0;
  const others = well.probable
    .filter((code) => code !== bed.code)
    .sort((a, b) => chance(b) - chance(a));
  const rivals = others.filter((code) => chance(code) >= 0.02).slice(0, MOST_RIVALS);
  const against = rivals.map((code) => `${percent(chance(code))} for ${name(code)}`).join(" and ");
  yield `The model gives it ${percent(chance(bed.code))}${against && `, against ${against}`}.`;
  const [apart, odd] = [others[0], bed.code].map(
    (code) => code !== undefined && unlike(well, bed, code),
  );
  if (apart) yield `It is unlike this well's ${name(others[0])}: ${apart}.`;
  if (odd) yield `It stands out from this well's other ${bed.name}: ${odd}.`;
}

/** A link to a stretch of another well, if the report has it. */
function placeIn(field, name, metres, unit, root) {
  const said = `${name} at ${depthText(metres, unit, 1)}`;
  const other =
    root !== null && allWells().find((well) => well.field === field && well.name === name);
  if (!other) return said;
  const [top, base] = [metres[0] - 10, metres.at(-1) + 10].map((depth) =>
    (depth / METRES_IN[other.unit]).toFixed(1),
  );
  return make("a", { href: `${root}${other.file}.html#top=${top}&base=${base}` }, said);
}

const withCommas = (parts) => parts.flatMap((part, at) => [at ? "; " : "", ...[part].flat()]);

function* fromModel(well, bed, unit, root) {
  const middle = bed.rows[bed.rows.length >> 1];
  const own = well.explained?.find(
    ({ top, base }) => top <= well.depths[middle] && well.depths[middle] < base,
  );
  if (own) {
    const points = (push) => `${push > 0 ? "+" : "−"}${Math.round(100 * Math.abs(push))}`;
    const pushes = own.pushes.map(([input, push]) => `${input} ${points(push)}`).join(", ");
    yield `In a typical sample, ${bed.name} has ${percent(own.baseline)}. What moved that here, in points: ${pushes || "nothing much"}.`;
    const similar = own.similar.map((like) => [
      `${like.label} in `,
      placeIn(like.field, like.well, [like.top, like.base], unit, root),
    ]);
    if (similar.length)
      yield ["The most similar labelled intervals: ", ...withCommas(similar), "."];
  }
  const levels = well.neighbours
    .map((name) => [name, well.columns[`neighbour ${name}`][middle]])
    .filter(([, depth]) => !Number.isNaN(depth));
  const places = levels.map(([name, depth]) => placeIn(well.modelField, name, [depth], unit, root));
  if (places.length) yield ["The model read it as level with ", ...withCommas(places), "."];
}

function* doubtsOf(well, bed) {
  const share = (column) => bedMean(well, bed, column);
  if (mostly(well, bed, "label")) yield `The label is ${mostly(well, bed, "label")}.`;
  if (share("in_training"))
    yield "The model was trained on that label, so its answer proves nothing.";
  if (mostly(well, bed, "held_out"))
    yield `Held out, the answer was ${mostly(well, bed, "held_out")}.`;
  if (share("outlier"))
    yield `${percent(share("outlier"))} of it is unlike anything in the training wells.`;
}

/** Each reason is a sentence, or a list of words and links. */
export function* reasonsFor(well, bed, unit, root) {
  if (bed.column === "label") yield "This is the label. No model has answered here.";
  else if (well.probable.length) {
    yield* fromProbabilities(well, bed);
    yield* fromModel(well, bed, unit, root);
    yield* doubtsOf(well, bed);
  } else yield `By its logs it is ${mostly(well, bed, "electrofacies")}.`;
  const bad = bedMean(well, bed, "bad_hole");
  if (bad)
    yield `${percent(bad)} of it is in bad hole, where the density and neutron may read mud.`;
  const means = well.curves.map((curve) => [curve.name, bedMean(well, bed, `curve ${curve.name}`)]);
  const [absent, present] = [true, false].map((isAbsent) =>
    means.filter(([, value]) => Number.isNaN(value) === isAbsent),
  );
  if (present.length)
    yield `Its logs average ${present.map(([name, value]) => `${name} ${reading(value, 3)}`).join(", ")}.`;
  if (absent.length) yield `It has no ${absent.map(([name]) => name).join(", ")}.`;
  if (well.probable.length && !well.explained) {
    yield make(
      "span",
      { className: "note" },
      "To see each input's part in the answer, name this well in the setting report.explain.",
    );
  }
}
