// A well, or a panel of wells, as one SVG picture.
//
// A view says what to draw: isPanel, hang, top, base, curves, tracks, scales, patterns and levels.
// Any of them may be left out.

import { curveScales, SCALE_HEIGHT } from "./curves.js";
import { framed, hung, unitOf, wholeRange } from "./depths.js";
import { legend } from "./legend.js";
import { classFills } from "./patterns.js";
import {
  box,
  clipped,
  FAINT,
  FRAME,
  filled,
  picture,
  stroked,
  tag,
  text,
  textWidth,
  wrapped,
} from "./svg.js";
import { nameTops, paintGap, paintTops } from "./tops.js";
import { depthTicks, tracksOf } from "./tracks.js";

const GAP = { width: 54, grows: 1.3 };
const MOST_GROWTH = 190; // pixels, for a track that grows by 1
const NAME_HEIGHT = 20;

/** The wells on the view's depth, and the range of that depth. */
export function hangAll(wells, view) {
  const unit = unitOf(wells);
  const hang = view.hang ?? "md";
  const placed = wells.map((well) => hung(well, hang, unit));
  const whole = wholeRange(placed);
  const kinds = [...new Set(wells.map((well) => well.depthKind))].join("/");
  const depthName = hang === "md" ? kinds : hang === "tvdss" ? "TVDSS" : "Offset";
  return {
    placed,
    unit,
    hang,
    whole,
    depthName,
    top: view.top ?? whole?.[0] ?? 0,
    base: view.base ?? whole?.[1] ?? 1,
  };
}

/** The least width of a figure, and the width at which it looks best. */
export function widthsOf(wells, view, count = wells.length) {
  const { depth, tracks } = tracksOf(wells, view, "");
  const sum = (key) =>
    count * tracks.reduce((all, track) => all + (track[key] ?? 0), 0) + (count - 1) * GAP[key];
  const least = 1 + depth.width + sum("width");
  return {
    least,
    grows: sum("grows"),
    best: Math.round(least + sum("grows") * (view.isPanel ? 30 : 75)),
  };
}

function heading(track, width, height) {
  if (track.curves) return curveScales(track.curves, width, height);
  if (textWidth(track.title, 10) < width - 2)
    return text(track.title, width / 2, height - 6, { anchor: "middle", size: 10 });
  return text(track.title, width / 2 + 4, height - 4, {
    upright: true,
    size: 10,
    room: height - 4,
  });
}

function drawTrack(track, frame, x, width, { y, headHeight, height, fillOf }) {
  const body =
    frame.at && (track.isIn?.(frame.well) ?? true) ? track.paint(frame, width, fillOf) : "";
  const rules =
    track.curves && frame.at
      ? depthTicks(frame).map((depth) => `M0 ${Math.round(frame.y(depth)) + 0.5}h${width}`)
      : [];
  const tops = track.curves && frame.at ? paintTops(frame, width) : "";
  return [
    clipped(x, y - headHeight, width, headHeight, heading(track, width, headHeight)),
    clipped(x, y, width, height, body + stroked(rules.join(""), "#00000026") + tops, {
      "data-track": track.id ?? track.curves[0].name,
    }),
    stroked(
      box(x + 0.5, y - headHeight + 0.5, width, headHeight - 1) +
        box(x + 0.5, y - 0.5, width, height + 1),
      FRAME,
    ),
  ].join("");
}

function drawWell(frame, tracks, left, widthOf, area, isPanel) {
  let [x, labelAt] = [left, undefined];
  const parts = tracks.map((track) => {
    if (!isPanel && !track.beforeLogs) labelAt ??= x - left + 4;
    x += widthOf(track);
    return drawTrack(track, frame, x - widthOf(track), widthOf(track), area);
  });
  const [width, middle] = [x - left, (left + x) / 2];
  if (frame.at)
    parts.push(clipped(left, area.y, width, area.height, labelAt ? nameTops(frame, labelAt) : ""));
  else {
    const lack = `No ${frame.hang === "tvdss" ? "TVDSS" : `top of ${frame.hang}`} in this well`;
    parts.push(
      text(lack, middle, area.y + Math.min(area.height / 2, 200), {
        upright: true,
        anchor: "middle",
        halo: true,
        size: 13,
      }),
    );
  }
  if (isPanel) {
    const y = area.y - area.headHeight - NAME_HEIGHT;
    parts.push(filled(box(left + 0.5, y + 0.5, width, NAME_HEIGHT), "#eef1f5", { stroke: FRAME }));
    parts.push(
      text(frame.well.name, middle, y + 15, {
        anchor: "middle",
        bold: true,
        size: 12,
        room: width,
      }),
    );
  }
  return { markup: tag("g", { "data-well": frame.well.name }, parts), x: left, width, frame };
}

function titleBlock([title, ...notes], width) {
  const lines = notes.flatMap((note) => wrapped(note, width));
  const markup = [
    text(title, 0, 16, { bold: true, size: 16, room: width }),
    ...lines.map((line, at) => text(line, 0, 33 + 14 * at, { color: FAINT })),
  ];
  return { markup: markup.join(""), height: 27 + 14 * lines.length };
}

/**
 * `size` has the `width`, and either the whole `height` or the `plotHeight` of the tracks alone.
 * It may add `titles`, a `margin`, an `id` for its patterns, and the slice of `wells` to draw.
 * Gives the SVG and its size, and where the tracks and each well lie in it.
 */
export function drawFigure(wells, view, size) {
  const { placed, unit, depthName, top, base } = hangAll(wells, view);
  const { depth, tracks } = tracksOf(wells, view, `${depthName}, ${unit}`);
  const shown = placed.slice(...(size.wells ?? []));
  const { least, grows } = widthsOf(wells, view, shown.length);
  const margin = size.margin ?? 0;
  const room = size.width - 2 * margin;
  const growth = Math.max(
    size.mayShrink ? -Infinity : 0,
    Math.min(MOST_GROWTH, (room - least) / (grows || 1)),
  );
  const widthOf = (track) => Math.max(12, Math.floor(track.width + (track.grows ?? 0) * growth));
  const width = size.mayShrink ? room : Math.max(room, least);

  const { fillOf, definitions } = classFills(size.id ?? "rock", view.patterns ?? true);
  const key = legend(wells, tracks, view, width, fillOf);
  const title = size.titles ? titleBlock(size.titles, width) : { markup: "", height: 0 };
  const headHeight = Math.max(
    68,
    ...tracks.map((track) => 3 + SCALE_HEIGHT * (track.curves?.length ?? 0)),
  );
  const y = title.height + (view.isPanel ? NAME_HEIGHT : 0) + headHeight;
  const height = size.plotHeight ?? Math.max(120, size.height - 2 * margin - y - key.height - 1);
  const area = { y, headHeight, height, fillOf };

  const frames = shown.map((well) => framed(well, top, base, height));
  const parts = [title.markup, drawTrack(depth, { ...frames[0], at: true }, 0, depth.width, area)];
  const columns = [];
  let x = depth.width;
  for (const frame of frames) {
    if (columns.length) {
      parts.push(
        clipped(
          x + 1,
          y,
          widthOf(GAP) - 1,
          height,
          paintGap(columns.at(-1).frame, frame, widthOf(GAP) - 1, view.levels),
        ),
      );
      x += widthOf(GAP);
    }
    columns.push(drawWell(frame, tracks, x, widthOf, area, view.isPanel));
    parts.push(columns.at(-1).markup);
    x += columns.at(-1).width;
  }
  parts.push(clipped(0, y + height + 1, width, key.height, key.markup, { class: "key" }));
  const whole = {
    width: width + 2 * margin,
    height: Math.ceil(y + height + 1 + key.height + 2 * margin),
  };
  const inside = [
    tag("defs", {}, definitions),
    tag("g", { transform: `translate(${margin} ${margin})` }, parts),
  ];
  return {
    svg: picture(whole.width, whole.height, inside),
    ...whole,
    plot: { y, height },
    columns,
  };
}
