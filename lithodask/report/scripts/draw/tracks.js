// Which tracks a figure has. All its wells get the same ones, on the same scales.

import {
  classesIn,
  mainColumn,
  paintClasses,
  paintConfidence,
  paintFlags,
  paintProbabilities,
} from "./classes.js";
import { paintCurves } from "./curves.js";
import { METRES_IN } from "./depths.js";
import { paintCores, paintDisputes } from "./labels.js";
import { FAINT, text, ticks } from "./svg.js";
import { paintZones } from "./tops.js";

const PANEL_CURVES = ["GR", "RHOB", "NPHI"];
const DEPTH_SPACING = 45; // pixels, at least

function classTrack(id, title) {
  const paint = (frame, width, fillOf) => paintClasses(frame, width, id, fillOf);
  return {
    id,
    title,
    width: 34,
    grows: 0.36,
    classes: id,
    paint,
    isIn: (well) => classesIn(well, id).size > 0,
  };
}

function flagTrack(id, title, color) {
  const paint = (frame, width) => paintFlags(frame, width, id, color);
  return { id, title, width: 13, paint, isIn: (well) => well.columns[id]?.includes(1) };
}

function zoneTrack(id, title) {
  const paint = (frame, width) => paintZones(frame, width, id);
  return {
    id,
    title,
    width: 16,
    beforeLogs: true,
    paint,
    isIn: (well) => well.zones[id].length > 0,
  };
}

const isModelled = (well) => well.probable.length > 0;
const TRACKS = [
  zoneTrack("group", "Group"),
  zoneTrack("formation", "Formation"),
  flagTrack("bad_hole", "Bad hole", "#92400e"),
  classTrack("delivered", "Delivered"),
  {
    id: "cores",
    title: "Core",
    width: 26,
    paint: paintCores,
    isIn: (well) => well.cores.length > 0,
  },
  classTrack("label", "Label"),
  {
    id: "disputes",
    title: "Disputed",
    width: 13,
    paint: paintDisputes,
    isIn: (well) => well.disputes.length > 0,
  },
  classTrack("held_out", "Held out"),
  classTrack("lithology", "Predicted"),
  flagTrack("in_training", "Trained on", "#cbd5e1"),
  {
    id: "probabilities",
    title: "Probability",
    width: 40,
    grows: 0.6,
    classes: "lithology",
    paint: paintProbabilities,
    isIn: isModelled,
  },
  {
    id: "confidence",
    title: "Confidence",
    width: 24,
    grows: 0.2,
    paint: paintConfidence,
    isIn: isModelled,
  },
  flagTrack("outlier", "Outlier", "#d00000"),
  classTrack("electrofacies", "Electrofacies"),
];

export const depthTicks = ({ top, base, height }) => ticks(top, base, height / DEPTH_SPACING);

function paintDepths(frame, width) {
  const label = (depth) =>
    text(depth, width / 2, Math.min(frame.height - 2, Math.max(10, frame.y(depth) + 4)), {
      anchor: "middle",
      size: 10,
    });
  return depthTicks(frame).map(label).join("");
}

/** A well's own depths, beside another depth that it is hung on. */
function paintOwnDepths(frame, width) {
  const { bands, well, unit } = frame;
  if (!bands.length) return "";
  const [top, base] = [
    well.sampleTops[bands[0].rows[0]],
    well.sampleBases[bands.at(-1).rows.at(-1)],
  ];
  const count = Math.max(1, (bands.at(-1).y - bands[0].y) / DEPTH_SPACING);
  let free = 6;
  const label = (depth) => {
    const y = frame.yOf(depth * METRES_IN[unit]);
    if (!(y >= free && y < frame.height - 4)) return "";
    free = y + 12;
    return text(depth, width / 2, y + 3, { anchor: "middle", size: 9, color: FAINT });
  };
  return ticks(top / METRES_IN[unit], base / METRES_IN[unit], count)
    .map(label)
    .join("");
}

/** The tracks other than logs that any of the wells has something for. */
export const availableTracks = (wells) => TRACKS.filter((track) => wells.some(track.isIn));

/** Every curve of the wells, on a scale that is wide enough for each of them. */
export function availableCurves(wells, scales = {}) {
  const curves = new Map();
  for (const curve of wells.flatMap((well) => well.curves)) {
    const ends = [...curve.ends, ...(curves.get(curve.name)?.ends ?? [])];
    const widest = [Math.min(...ends), Math.max(...ends)];
    curves.set(curve.name, {
      ...curve,
      ends: curve.ends[0] < curve.ends[1] ? widest : widest.reverse(),
    });
  }
  const chosen = (curve) =>
    Object.hasOwn(scales, curve.name) ? { ...curve, ends: scales[curve.name] } : curve;
  return [...curves.values()].map(chosen).sort((a, b) => a.track - b.track);
}

/** The names of the curves and tracks that are shown unless others are chosen. */
export function usualChoice(wells, isPanel) {
  const curves = availableCurves(wells).map((curve) => curve.name);
  const tracks = availableTracks(wells).map((track) => track.id);
  if (!isPanel) return { curves, tracks };
  const usual = curves.filter((name) => PANEL_CURVES.includes(name.toUpperCase()));
  const best = wells.map((well) => mainColumn(well));
  return {
    curves: usual.length ? usual : curves.slice(0, 1),
    tracks: tracks.filter((id) => ["formation", "in_training"].includes(id) || best.includes(id)),
  };
}

/** From left to right. Each has its least `width`, and takes a share of any more by `grows`. */
export function tracksOf(wells, view, depthTitle) {
  const usual = usualChoice(wells, view.isPanel);
  const shown = availableCurves(wells, view.scales).filter((curve) =>
    (view.curves ?? usual.curves).includes(curve.name),
  );
  const logs = [...new Set(shown.map((curve) => curve.track))].map((track) => {
    const curves = shown.filter((curve) => curve.track === track);
    return {
      curves,
      width: 56,
      grows: 1.4,
      paint: (frame, width) => paintCurves(frame, width, curves),
    };
  });
  const others = availableTracks(wells).filter((track) =>
    (view.tracks ?? usual.tracks).includes(track.id),
  );
  const depth = { id: "depth", title: depthTitle, width: 40, paint: paintDepths };
  const [before, after] = [true, undefined].map((side) =>
    others.filter((track) => track.beforeLogs === side),
  );
  if ((view.hang ?? "md") !== "md") {
    const title = [...new Set(wells.map((well) => well.depthKind))].join("/");
    before.unshift({ id: "own_depth", title, width: 28, beforeLogs: true, paint: paintOwnDepths });
  }
  // In a panel the lithology lies between the gamma ray and the other logs, as on a composite log.
  const split = view.isPanel ? 1 : logs.length;
  return { depth, tracks: [...before, ...logs.slice(0, split), ...after, ...logs.slice(split)] };
}
