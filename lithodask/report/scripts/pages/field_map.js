// Picking wells for a panel, on a field's map or in its table.

import { drawMap, groundAt, wholeMap } from "../draw/map.js";
import { addressOf, remember, wellsInAddress } from "./address.js";
import { byId, options, toggled } from "./dom.js";

function coloringsOf(wells, zones) {
  const own = (title, name) => ({ title, value: (well) => well[name] });
  const ofZones = zones.map((zone) => ({
    title: `Net-to-gross, ${zone || "whole well"}`,
    value: (well) => well.netToGross[zone],
  }));
  const numbers = [...new Set(wells.flatMap((well) => Object.keys(well.facies ?? {})))].sort(
    (a, b) => a - b,
  );
  const total = (well) => Object.values(well.facies ?? {}).reduce((sum, count) => sum + count, 0);
  const ofFacies = numbers.map((number) => ({
    title: `Share of facies ${number}`,
    value: (well) => (well.facies?.[number] ?? 0) / total(well),
  }));
  const all = [
    own("Held-out accuracy", "accuracy"),
    own("Confidence", "confidence"),
    ...ofZones,
    ...ofFacies,
  ];
  const known = all.filter(({ value }) => wells.some((well) => Number.isFinite(value(well))));
  return known.length ? known : [{ title: "Nothing", value: () => null }];
}

/** Gives the function that draws the map again. */
function connectMap(wells, zones, pickedNow, pick) {
  const [map, colorings] = [byId("map"), coloringsOf(wells, zones)];
  const size = () => ({ width: map.clientWidth, height: map.clientHeight });
  let [moved, held] = [null, null];
  const view = () => moved ?? wholeMap(wells, size());
  const draw = () => {
    map.innerHTML = drawMap(wells, colorings[byId("coloring").value], pickedNow(), view(), size());
  };
  const ground = ({ clientX, clientY }) => {
    const { left, top } = map.getBoundingClientRect();
    return groundAt(clientX - left, clientY - top, view(), size());
  };
  const zoom = (factor, around = view()) => {
    const { x, y, metres } = view();
    const next = {
      x: around.x + (x - around.x) * factor,
      y: around.y + (y - around.y) * factor,
      metres: metres * factor,
    };
    if (next.metres > 0.01) moved = next.metres < wholeMap(wells, size()).metres ? next : null;
    draw();
  };
  options(
    byId("coloring"),
    colorings.map(({ title }, at) => [at, title]),
  );
  byId("coloring").onchange = draw;
  byId("map-in").onclick = () => zoom(0.5);
  byId("map-out").onclick = () => zoom(2);
  map.onwheel = (event) => {
    if (!event.ctrlKey) return; // else the page could not be scrolled past the map
    event.preventDefault();
    zoom(event.deltaY < 0 ? 0.8 : 1.25, ground(event));
  };
  map.onpointerdown = (event) => {
    held = { ...ground(event), well: wells.find(({ name }) => name === event.target.dataset.well) };
    map.setPointerCapture(event.pointerId);
  };
  map.onpointermove = (event) => {
    if (!held) return;
    const [{ x, y, metres }, now] = [view(), ground(event)];
    if (Math.hypot(held.x - now.x, held.y - now.y) < 4 * metres) return;
    held.well = undefined;
    moved = { x: x + held.x - now.x, y: y + held.y - now.y, metres };
    draw();
  };
  map.onpointerup = () => held?.well && pick(held.well, !pickedNow().includes(held.well));
  map.onlostpointercapture = () => {
    held = null;
  };
  new ResizeObserver(draw).observe(map);
  return draw;
}

export function connectPicking({ field, wells: given, zones }) {
  const wells = given.map((well) => ({ ...well, field }));
  const byName = new Map(wells.map((well) => [well.name, well]));
  const boxes = [...document.querySelectorAll("input.pick")];
  let picked = wellsInAddress().flatMap(([, name]) => byName.get(name) ?? []);
  const pick = (well, isIn) => show(toggled(picked, well, isIn));
  const located = wells.filter((well) => well.x !== null);
  const draw = byId("map") && connectMap(located, zones, () => picked, pick);
  function show(chosen) {
    if (chosen !== picked) remember(addressOf({}, chosen));
    picked = chosen;
    const names = picked.map((well) => well.name);
    for (const each of boxes) each.checked = names.includes(each.value);
    byId("picked").hidden = !picked.length;
    byId("picked-names").textContent = names.join(" → ");
    byId("open-panel").href = `../panel.html${addressOf({}, picked)}`;
    draw?.();
  }
  for (const each of boxes) each.onchange = () => pick(byName.get(each.value), each.checked);
  byId("unpick").onclick = () => show([]);
  show(picked);
}
