// Choosing and ordering the wells of a panel.

import { METRES_IN, unitOf } from "../draw/depths.js";
import { byId, make, say } from "./dom.js";
import { allWells, loadWell } from "./load.js";

const MOST_WELLS = 40;

/** Show these pairs of field and well. Any that cannot be shown are named. */
export async function openPanel(viewer, keys, view, root) {
  const known = allWells();
  const load = async ([field, name]) => {
    const entry = known.find((well) => well.name === name && (field ?? well.field) === well.field);
    if (!entry) throw new Error(`The report has no well ${name}.`);
    return loadWell(entry, root);
  };
  const loaded = await Promise.allSettled(keys.slice(0, MOST_WELLS).map(load));
  viewer.open([...new Set(loaded.flatMap((each) => each.value ?? []))], view);
  const faults = loaded.flatMap((each) => each.reason?.message ?? []);
  if (keys.length > MOST_WELLS)
    faults.push(`A panel holds ${MOST_WELLS} wells; the rest are left out.`);
  if (!keys.length) faults.push("Add wells here, or pick them on a field's page.");
  if (faults.length) say(faults.join(" "));
}

export function connectPanelWells(viewer, root) {
  const known = allWells();
  const hasOneField = known.every((well) => well.field === known[0].field);
  const byLabel = new Map(
    known.map((well) => [hasOneField ? well.name : `${well.name} (${well.field})`, well]),
  );
  const reopen = (wells) => {
    // One well in metres turns a panel in feet to metres, and the range must follow.
    const factor = METRES_IN[unitOf(viewer.wells)] / METRES_IN[unitOf(wells)];
    const [top, base] = [viewer.view.top, viewer.view.base].map((depth) => depth && depth * factor);
    const keys = wells.map((well) => [well.field, well.name]);
    return openPanel(viewer, keys, { ...viewer.view, top, base }, root);
  };
  byId("known").replaceChildren(...[...byLabel.keys()].map((value) => make("option", { value })));
  byId("add").onchange = ({ target }) => {
    const typed = target.value.trim();
    const named = known.filter((well) => well.name.toLowerCase() === typed.toLowerCase());
    const well = byLabel.get(typed) ?? (named.length === 1 && named[0]);
    if (!well)
      return say(
        typed &&
          (named.length
            ? `Several fields have a well ${typed}; choose from the list.`
            : `The report has no well ${typed}.`),
      );
    target.value = "";
    reopen([...viewer.wells, well]);
  };
  viewer.addEventListener("open", () => {
    const { wells } = viewer;
    const button = (sign, ariaLabel, order, disabled) =>
      make("button", { ariaLabel, title: ariaLabel, disabled, onclick: () => reopen(order) }, sign);
    const item = (well, at) => {
      const movedTo = (place) => wells.toSpliced(at, 1).toSpliced(place, 0, well);
      return make(
        "li",
        {},
        make(root === null ? "span" : "a", { href: `${root}${well.file}.html` }, well.name),
        button("←", `Move ${well.name} left`, movedTo(at - 1), at === 0),
        button("→", `Move ${well.name} right`, movedTo(at + 1), at === wells.length - 1),
        button("×", `Remove ${well.name}`, wells.toSpliced(at, 1), false),
      );
    };
    byId("chosen").replaceChildren(...wells.map(item));
    const warnings = new Set(wells.map((well) => well.warning).filter(Boolean));
    byId("warnings").textContent = [...warnings].join(" ");
  });
}
