// Tracks of what was done to the labels, and of what is said against them.

import { METRES_IN } from "./depths.js";
import { box, filled, INK, tenths, text } from "./svg.js";

const heightOf = (frame, metres) => frame.y(frame.at(metres, Infinity));

export const shiftText = ({ shift }, unit) =>
  `${shift > 0 ? "+" : "−"}${Math.abs(shift / METRES_IN[unit]).toFixed(1)} ${unit}`;

/** Each core runs from its delivered depths, at the left edge, to its shifted ones. */
export function paintCores(frame, width) {
  return frame.well.cores
    .map((core) => {
      const [top, base, movedTop, movedBase] = [
        core.top,
        core.base,
        core.top + core.shift,
        core.base + core.shift,
      ].map((metres) => heightOf(frame, metres));
      const corners = [
        2,
        top,
        width / 3,
        movedTop,
        width - 1,
        movedTop,
        width - 1,
        movedBase,
        width / 3,
        movedBase,
        2,
        base,
      ];
      const [from, to] = [Math.max(0, movedTop), Math.min(frame.height, movedBase)];
      const name = core.shift
        ? `${shiftText(core, frame.unit)}, core ${core.name}`
        : `core ${core.name}`;
      const style = { upright: true, anchor: "middle", size: 10, room: to - from - 2 };
      const outline = filled(
        `M${corners.map(tenths).join(" ")}z`,
        core.shift ? "#fed7aa" : "#e5e7eb",
        { stroke: INK, "stroke-width": 0.7 },
      );
      return outline + text(name, width - 5, (from + to) / 2, style);
    })
    .join("");
}

export function paintDisputes(frame, width) {
  const marks = frame.well.disputes.map(({ top, base }) => {
    const y = heightOf(frame, top);
    return box(2, y, width - 3, Math.max(1, heightOf(frame, base) - y));
  });
  return filled(marks.join(""), "#c026d3");
}
