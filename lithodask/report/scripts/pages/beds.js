// The list of a well's beds, and why each got its answer.

import { mainColumn } from "../draw/classes.js";
import { METRES_IN } from "../draw/depths.js";
import { byId, make, options, say } from "./dom.js";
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

export function explainAtCursor(viewer) {
  const [place, row, { unit }] = [viewer.cursor.well, viewer.row, viewer.range];
  const well = viewer.wells[place];
  const bed = bedsOf(well).find(({ rows }) => rows[0] <= row && row <= rows.at(-1));
  const heading = bed && make("b", {}, `${bed.name}, ${depthText([bed.top, bed.base], unit, 2)}`);
  const lines = bed
    ? [heading, ...reasonsFor(well, bed, unit, viewer.root)]
    : ["There is no answer here."];
  byId("why").replaceChildren(...lines.map((line) => make("p", {}, ...[line].flat())));
  byId("why").parentElement.open = true;
  viewer.mark(bed && { well: place, top: bed.top, base: bed.base });
}

/** The lists to choose from, by title. Each entry has a `name`, a `top` and a `base`. */
function listsOf(well) {
  const beds = bedsOf(well);
  const disputes = well.disputes.map((each) => ({
    ...each,
    name: `${each.label}, or ${each.answer}?`,
  }));
  const thickestFirst = disputes.sort((a, b) => b.base - b.top - (a.base - a.top));
  const byClass = [...Map.groupBy(beds, (bed) => bed.name)].sort(([a], [b]) => a.localeCompare(b));
  return [["All classes", beds], ...byClass, ["Disputed labels", thickestFirst]].filter(
    ([, own]) => own.length,
  );
}

export function connectBeds(viewer) {
  const [well] = viewer.wells;
  const [lists, { unit }] = [listsOf(well), viewer.range];
  const chosen = () => lists[byId("bed-class").value][1];
  const line = ({ name, top, base }) =>
    `${depthText([top], unit, 1)} · ${name} · ${reading((base - top) / METRES_IN[unit], 2, unit)}`;
  const list = () =>
    options(
      byId("beds"),
      chosen().map((bed, at) => [at, line(bed)]),
    );
  options(
    byId("bed-class"),
    lists.map(([title, own], at) => [at, `${title} (${own.length})`]),
  );
  byId("bed-class").onchange = list;
  Object.assign(byId("beds").closest("details"), {
    hidden: !lists.length,
    ontoggle: lists.length ? list : null,
  });
  byId("beds").onchange = () => {
    const bed = chosen()[byId("beds").value];
    const [top, base] = [bed.top, bed.base].map((metres) =>
      viewer.range.placed[0].at?.(metres, Infinity),
    );
    if (!(top < base)) return say("That interval cannot be shown on this depth.");
    const room = Math.max((base - top) / 2, 5);
    viewer.show(top - room, base + room);
    viewer.point({ well: 0, depth: (top + base) / 2 });
    explainAtCursor(viewer);
    viewer.mark({ well: 0, top: bed.top, base: bed.base });
  };
}
