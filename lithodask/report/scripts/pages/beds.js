// The list of a well's beds, and why each got its answer.

import { mainColumn } from "../draw/classes.js";
import { METRES_IN } from "../draw/depths.js";
import { byId, make, options } from "./dom.js";
import { depthText, reading } from "./readout.js";
import { reasonsFor } from "./reasons.js";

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

function explain(viewer, place, bed) {
  const well = viewer.wells[place];
  const heading =
    bed && make("b", {}, `${bed.name}, ${depthText([bed.top, bed.base], viewer.range.unit, 2)}`);
  const lines = bed
    ? [heading, ...reasonsFor(well, bed, viewer.range.unit, viewer.root)]
    : ["There is no answer here."];
  byId("why").replaceChildren(...lines.map((line) => make("p", {}, ...[line].flat())));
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
