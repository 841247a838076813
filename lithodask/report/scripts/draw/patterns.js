// The usual ornaments of rocks, so that a figure can be read in grey or with poor colour vision.

import { channels, stroked, tag } from "./svg.js";

const dot = (x, y) => `M${x} ${y}h1.2`;
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const COURSES = "M0 .5h16M0 6.5h16";
// Each tile is 16 by 12.
const TILES = {
  sand:
    dot(1, 2) +
    dot(9, 2) +
    dot(5, 5) +
    dot(13, 5) +
    dot(1, 8) +
    dot(9, 8) +
    dot(5, 11) +
    dot(13, 11),
  "shaly sand": `${dot(2, 3)}${dot(7, 3)}${dot(12, 3)}M3 8.5h9`,
  silt: `M1 2.5h6${dot(11, 2.5)}M9 8.5h6${dot(3, 8.5)}`,
  shale: "M0 1.5h10M6 5.5h10M0 9.5h4M10 9.5h6",
  mud: "M1 2.5h5M9 8.5h5",
  gravel: ring(4, 3.5, 2.2) + ring(12, 9, 1.6) + dot(11, 3) + dot(3, 10),
  limestone: `${COURSES}M3.5 0v6M11.5 6v6`,
  dolomite: `${COURSES}M6 .5l-4 6M14 6.5l-4 6`,
  chalk: `${COURSES}M3.5 0v3M11.5 6v3`,
  marl: "M1 3.5h7M4.5 3.5v-3M9 9.5h6",
  anhydrite: "M1 5l3-4l3 4M9 11l3-4l3 4",
  salt: "M2 1.5h4v4h-4zM10 7.5h4v4h-4z",
  tuff: "M1 1l3 4l3-4M9 7l3 4l3-4",
  basement: "M1 3.5h6M4 .5v6M9 8.5h6M12 5.5v6",
};

/** Fills for classes. `prefix` keeps apart the ids of figures that share a page. */
export function classFills(prefix, patterned) {
  const ids = new Map();
  const definitions = [];
  function fillOf({ color, pattern }) {
    if (!patterned || !TILES[pattern]) return color;
    if (!ids.has(color + pattern)) {
      const id = `${prefix}-${ids.size}`;
      const [red, green, blue] = channels(color);
      const ink = 3 * red + 6 * green + blue < 900 ? "#fff" : "#000";
      const size = { width: 16, height: 12 };
      const tile = [
        tag("rect", { ...size, fill: color }),
        tag("g", { opacity: 0.5 }, stroked(TILES[pattern], ink)),
      ];
      definitions.push(tag("pattern", { id, ...size, patternUnits: "userSpaceOnUse" }, tile));
      ids.set(color + pattern, id);
    }
    return `url(#${ids.get(color + pattern)})`;
  }
  return { fillOf, definitions };
}
