// The forms that set a view: its range, datum, curves, scales and tracks.

import { checkRange } from "../draw/paper.js";
import { availableCurves, availableTracks, usualChoice } from "../draw/tracks.js";
import { byId, checkbox, make, options, say, toggled } from "./dom.js";
import { attempt, isScale } from "./viewer.js";

// What is typed is never changed. The view follows once the two depths make sense together.
function takeRange(viewer) {
  const [top, base] = ["top", "base"].map((id) => byId(id).valueAsNumber);
  if (Number.isNaN(top + base)) return say("Give a number for both the top and the base.");
  if (!attempt(() => checkRange(viewer.wells, { ...viewer.view, top, base }))) return;
  const { whole, unit } = viewer.range;
  say(
    top < whole[0] || base > whole[1]
      ? `The logs run only from ${whole[0]} to ${whole[1]} ${unit}.`
      : "",
  );
  viewer.change({ top, base }, { isTyped: true });
}

function showHangs({ wells, view }) {
  const tops = new Map();
  for (const well of wells) {
    for (const top of well.tops)
      tops.set(top.name, new Map(tops.get(top.name)).set(well, top.depth));
  }
  const mean = (depths) => [...depths.values()].reduce((sum, depth) => sum + depth) / depths.size;
  const among = (count) => (count < wells.length ? ` (${count} of ${wells.length} wells)` : "");
  const vertical = wells.filter((well) => well.columns.tvdss).length;
  const choices = new Map([
    ["md", wells.every((well) => well.depthKind === "MD") ? "Measured depth" : "Depth as logged"],
    ...(vertical ? [["tvdss", `TVDSS${among(vertical)}`]] : []),
    ...[...tops]
      .sort((a, b) => mean(a[1]) - mean(b[1]))
      .map(([name, depths]) => [name, name + among(depths.size)]),
  ]);
  const hang = view.hang ?? "md";
  if (!choices.has(hang)) choices.set(hang, hang + among(0));
  options(byId("hang"), [...choices], hang);
}

function curveRow(viewer, curve, shown) {
  const ends = ["left", "right"].map((side, at) =>
    make("input", {
      type: "number",
      step: "any",
      value: curve.ends[at],
      ariaLabel: `${curve.name} ${side}`,
    }),
  );
  for (const input of ends) {
    input.onchange = () => {
      const typed = ends.map((end) => end.valueAsNumber);
      if (!isScale(curve, typed))
        return say(
          `The scale of ${curve.name} needs two different numbers${curve.log ? " above 0" : ""}.`,
        );
      say();
      viewer.change({ scales: { ...viewer.view.scales, [curve.name]: typed } });
    };
  }
  const tick = checkbox(curve.name, shown().includes(curve.name), (isOn) =>
    viewer.change({ curves: toggled(shown(), curve.name, isOn) }),
  );
  return make("div", { className: "curve" }, tick, ...ends);
}

function showChoices(viewer) {
  const { wells, view } = viewer;
  const usual = usualChoice(wells, view.isPanel);
  const [curves, tracks] = ["curves", "tracks"].map(
    (name) => () => viewer.view[name] ?? usual[name],
  );
  const track = ({ id, title }) =>
    checkbox(title, tracks().includes(id), (isOn) =>
      viewer.change({ tracks: toggled(tracks(), id, isOn) }),
    );
  const hasLevels =
    view.isPanel && wells.some((own) => wells.some((other) => own.neighbours.includes(other.name)));
  byId("curves").replaceChildren(
    ...availableCurves(wells, view.scales).map((curve) => curveRow(viewer, curve, curves)),
  );
  byId("tracks").replaceChildren(
    ...availableTracks(wells).map(track),
    checkbox("Patterns", view.patterns ?? true, (patterns) => viewer.change({ patterns })),
    hasLevels
      ? checkbox("Model's alignment", view.levels ?? false, (levels) => viewer.change({ levels }))
      : "",
  );
}

export function connectControls(viewer) {
  for (const id of ["top", "base"]) byId(id).onchange = () => takeRange(viewer);
  byId("hang").onchange = () =>
    viewer.open(viewer.wells, {
      ...viewer.view,
      hang: byId("hang").value,
      top: undefined,
      base: undefined,
    });
  byId("usual").onclick = () =>
    viewer.open(viewer.wells, { ...viewer.view, curves: undefined, tracks: undefined, scales: {} });
  viewer.addEventListener("open", () => {
    showHangs(viewer);
    showChoices(viewer);
  });
  viewer.addEventListener("view", ({ detail }) => {
    if (detail.isTyped) return;
    for (const id of ["top", "base"]) byId(id).value = viewer.wells.length ? viewer.range[id] : "";
  });
}
