// The legend under a figure.

import { classesIn } from "./classes.js";
import { box, FRAME, filled, INK, stroked, text, textWidth } from "./svg.js";
import { TIE_COLOR } from "./tops.js";

const LINE_HEIGHT = 17;

function entriesOf(wells, tracks, view, fillOf) {
  const words = new Map();
  for (const well of wells) {
    const codes = tracks.flatMap((track) =>
      track.classes ? [...classesIn(well, track.classes).keys()] : [],
    );
    if (tracks.some((track) => track.id === "probabilities")) codes.push(...well.probable);
    for (const code of codes) words.set(well.words[code].name, well.words[code]);
  }
  const sorted = [...words.values()].sort(
    (a, b) => a.order - b.order || (a.name < b.name ? -1 : 1),
  );
  const entries = sorted.map((word) => [
    word.name,
    (x, y) =>
      filled(box(x + 0.5, y + 0.5, 22, 12), fillOf(word), { stroke: FRAME, class: "swatch" }),
  ]);
  const line = (name, color, dashes) =>
    entries.push([name, (x, y) => stroked(`M${x} ${y + 6.5}h22`, color, 1, dashes)]);
  const tops = wells.flatMap((well) => well.tops);
  if (tops.some((top) => !top.picked)) line("given top", INK);
  if (tops.some((top) => top.picked)) line("picked top", INK, "6 3");
  if (view.levels) line("level, as the model aligned the logs", TIE_COLOR);
  return entries;
}

export function legend(wells, tracks, view, width, fillOf) {
  let [x, y] = [0, 6];
  const parts = entriesOf(wells, tracks, view, fillOf).map(([name, sample]) => {
    const own = 38 + textWidth(name, 10);
    if (x && x + own > width) [x, y] = [0, y + LINE_HEIGHT];
    x += own;
    return (
      sample(Math.round(x - own), y) +
      text(name, x - own + 27, y + 10, { size: 10, room: width - 27 })
    );
  });
  return { markup: parts.join(""), height: y + LINE_HEIGHT };
}
