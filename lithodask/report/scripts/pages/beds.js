// The list of a well's beds, and why each got its answer.

import { mainColumn } from "../draw/classes.js";
import { METRES_IN, meanOf, thicknessesOf } from "../draw/depths.js";
import { byId, make, options, percent } from "./dom.js";
import { depthText, reading } from "./readout.js";

const MOST_RIVALS = 2;

/** Touching samples of one class, in the well's main column. */
function bedsOf(well) {
  if (well.beds) return well.beds;
  const column = mainColumn(well);
  well.beds = [];
  well.columns[column]?.forEach((code, row, codes) => {
    if (code < 0) return;
    if (code !== codes[row - 1] || !well.columns.joined[row]) {
      well.beds.push({
        column,
        code,
        name: well.words[code].name,
        rows: [],
        top: well.sampleTops[row],
      });
    }
    well.beds.at(-1).rows.push(row);
    well.beds.at(-1).base = well.sampleBases[row];
  });
  return well.beds;
}

function* reasonsFor(well, bed) {
  const { columns, words } = well;
  const mean = (values) => meanOf(well, values, bed.rows);
  const mostly = (name) => {
    const [code, metres] =
      thicknessesOf(well, columns[name] ?? [], columns[name] ? bed.rows : [])[0] ?? [];
    return metres && `${words[code].name} for ${percent(metres / (bed.base - bed.top))} of it`;
  };
  if (bed.column === "label") yield "This is the label. No model has answered here.";
  else if (!well.probable.length)
    yield `Its logs are most like those of ${mostly("electrofacies")}.`;
  else {
    const chances = well.probable
      .map((code) => [code, mean(columns[`chance ${code}`]) / 100])
      .sort((a, b) => b[1] - a[1]);
    const rivals = chances
      .filter(([code, chance]) => code !== bed.code && chance >= 0.02)
      .slice(0, MOST_RIVALS);
    const against = rivals
      .map(([code, chance]) => `${percent(chance)} for ${words[code].name}`)
      .join(" and ");
    const own = chances.find(([code]) => code === bed.code)?.[1] ?? 0;
    yield `The model gives it ${percent(own)}${against ? `, against ${against}` : ""}.`;
    if (mostly("label")) yield `The label is ${mostly("label")}.`;
    if (mean(columns.in_training))
      yield "The model was trained on that label, so its answer proves nothing.";
    if (mostly("held_out")) yield `Held out, the answer was ${mostly("held_out")}.`;
    if (mean(columns.outlier))
      yield `${percent(mean(columns.outlier))} of it is unlike anything in the training wells.`;
  }
  if (columns.bad_hole && mean(columns.bad_hole))
    yield `${percent(mean(columns.bad_hole))} of it is in bad hole, where pad tools read mud.`;
  const means = well.curves.map((curve) => [curve, mean(columns[`curve ${curve.name}`])]);
  const [absent, present] = [true, false].map((isAbsent) =>
    means.filter(([, value]) => Number.isNaN(value) === isAbsent),
  );
  if (present.length)
    yield `Its logs average ${present.map(([curve, value]) => `${curve.name} ${reading(value, 3)}`).join(", ")}.`;
  if (absent.length) yield `It has no ${absent.map(([curve]) => curve.name).join(", ")}.`;
}

function explain(viewer, place, bed) {
  const well = viewer.wells[place];
  const heading =
    bed && make("b", {}, `${bed.name}, ${depthText([bed.top, bed.base], viewer.range.unit, 2)}`);
  const lines = bed ? [heading, ...reasonsFor(well, bed)] : ["There is no answer here."];
  byId("why").replaceChildren(...lines.map((line) => make("p", {}, line)));
  byId("why").parentElement.open = true;
  viewer.mark(bed && { well: place, top: bed.top, base: bed.base });
}

export function explainAtCursor(viewer) {
  const [place, row] = [viewer.cursor.well, viewer.row];
  explain(
    viewer,
    place,
    bedsOf(viewer.wells[place]).find(({ rows }) => rows[0] <= row && row <= rows.at(-1)),
  );
}

export function connectBeds(viewer) {
  const [well] = viewer.wells;
  const [beds, { unit }] = [bedsOf(well), viewer.range];
  const list = () => {
    const line = (bed) =>
      `${depthText([bed.top], unit, 1)} · ${bed.name} · ${reading((bed.base - bed.top) / METRES_IN[unit], 2, unit)}`;
    const wanted = [...beds.entries()].filter(([, bed]) =>
      ["", bed.name].includes(byId("bed-class").value),
    );
    options(
      byId("beds"),
      wanted.map(([at, bed]) => [at, line(bed)]),
    );
  };
  const counts = Map.groupBy(beds, (bed) => bed.name);
  options(byId("bed-class"), [
    ["", `All classes (${beds.length})`],
    ...[...counts.keys()].sort().map((name) => [name, `${name} (${counts.get(name).length})`]),
  ]);
  byId("bed-class").onchange = list;
  byId("beds").closest("details").hidden = !beds.length;
  byId("beds").closest("details").ontoggle = list;
  byId("beds").onchange = () => {
    const bed = beds[byId("beds").value];
    const [top, base] = [bed.top, bed.base].map((metres) =>
      viewer.range.placed[0].at?.(metres, Infinity),
    );
    if (!(top < base)) return;
    const room = Math.max((base - top) / 2, 5);
    viewer.show(top - room, base + room);
    viewer.point({ well: 0, depth: (top + base) / 2 });
    explain(viewer, 0, bed);
  };
}
