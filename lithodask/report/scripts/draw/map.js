// A field's wells in plan.

import {
  box,
  FAINT,
  FRAME,
  filled,
  INK,
  picture,
  ramp,
  segment,
  stroked,
  tag,
  text,
  textWidth,
  ticks,
  tooltip,
} from "./svg.js";

const SHADES = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];
const EDGE = { left: 52, top: 8, right: 8, bottom: 66 };
const MOST_NAMES = 150;

const insideOf = (size) => ({
  width: size.width - EDGE.left - EDGE.right,
  height: size.height - EDGE.top - EDGE.bottom,
});

/** The middle of all the wells, and the metres to a pixel at which they all show. */
export function wholeMap(wells, size) {
  const { width, height } = insideOf(size);
  const [xs, ys] = ["x", "y"].map((name) =>
    [Math.min, Math.max].map((pick) => pick(...wells.map((well) => well[name]))),
  );
  const metres = Math.max((xs[1] - xs[0]) / (width - 140), (ys[1] - ys[0]) / (height - 50), 0.1);
  return { x: (xs[0] + xs[1]) / 2, y: (ys[0] + ys[1]) / 2, metres };
}

/** Where a pixel of the map is on the ground. */
export function groundAt(across, down, { x, y, metres }, size) {
  const { width, height } = insideOf(size);
  return {
    x: x + (across - EDGE.left - width / 2) * metres,
    y: y - (down - EDGE.top - height / 2) * metres,
  };
}

function colorBar([low, high], y, title) {
  const steps = Array.from({ length: 40 }, (_, n) =>
    tag("rect", { x: EDGE.left + 4 * n, y, width: 5, height: 10, fill: ramp(SHADES, n / 39) }),
  );
  const end = (value, x, anchor) => text(value.toFixed(2), x, y + 9, { anchor });
  const none = tag("circle", { cx: EDGE.left + 208, cy: y + 5, r: 4, fill: "#fff", stroke: FRAME });
  const parts = [
    end(low, EDGE.left - 4, "end"),
    end(high, EDGE.left + 165),
    none,
    text("none", EDGE.left + 216, y + 9),
  ];
  return [...steps, ...parts, text(title, EDGE.left + 260, y + 9, { bold: true })].join("");
}

// A name is left out where it would cover another name or a well.
function namesOf(points, isPicked) {
  const taken = points.map(({ x, y }) => [x - 4, y - 4, x + 4, y + 4]);
  const wanted = [
    ...points.filter(isPicked),
    ...(points.length > MOST_NAMES ? [] : points.filter((point) => !isPicked(point))),
  ];
  return wanted.map((point) => {
    const own = [
      point.x + 8,
      point.y - 5,
      point.x + 8 + textWidth(point.well.name, 10),
      point.y + 5,
    ];
    const isCovered = taken.some(
      (other) => own[0] < other[2] && other[0] < own[2] && own[1] < other[3] && other[1] < own[3],
    );
    if (isCovered && !isPicked(point)) return "";
    taken.push(own);
    return text(point.well.name, own[0], point.y + 4, {
      size: 10,
      halo: true,
      bold: isPicked(point),
    });
  });
}

/** `coloring` has a `title` and a well's `value`. `picked` wells are joined in their order. */
export function drawMap(wells, coloring, picked, view, size) {
  const { width, height } = insideOf(size);
  const [from, to] = [
    groundAt(EDGE.left, EDGE.top + height, view, size),
    groundAt(EDGE.left + width, EDGE.top, view, size),
  ];
  const across = (x) => EDGE.left + (x - from.x) / view.metres;
  const down = (y) => EDGE.top + (to.y - y) / view.metres;
  const kilometres = (metres) => +(metres / 1000).toFixed(3);
  const [east, north] = [ticks(from.x, to.x, width / 70), ticks(from.y, to.y, height / 70)];
  const lines = [
    ...east.map((x) => segment(across(x), EDGE.top, across(x), EDGE.top + height)),
    ...north.map((y) => segment(EDGE.left, down(y), EDGE.left + width, down(y))),
  ];
  const values = wells.map(coloring.value).filter(Number.isFinite);
  const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const low = Math.min(0.9, Math.floor(least * 10) / 10);
  const ends = [low, Math.max(low + 0.1, Math.ceil(most * 10) / 10)];
  const inView = wells.filter(({ x, y }) => x >= from.x && x <= to.x && y >= from.y && y <= to.y);
  const points = inView.map((well) => ({
    well,
    x: across(well.x),
    y: down(well.y),
    value: coloring.value(well),
  }));
  const isPicked = (point) => picked.includes(point.well);
  const spot = (point) => {
    const { well, x, y, value } = point;
    const isKnown = Number.isFinite(value);
    const fill = isKnown ? ramp(SHADES, (value - ends[0]) / (ends[1] - ends[0])) : "#fff";
    const ring = isPicked(point)
      ? { stroke: "#c1121f", "stroke-width": 2.5 }
      : { stroke: isKnown ? INK : FRAME };
    const said = tooltip(isKnown ? `${well.name}: ${value.toFixed(2)}` : well.name);
    return tag(
      "circle",
      {
        cx: x,
        cy: y,
        r: isKnown && points.length < 300 ? 6 : 4,
        fill,
        ...ring,
        "data-well": well.name,
      },
      said,
    );
  };
  const line = picked
    .filter((well) => wells.includes(well))
    .map((well) => `${across(well.x)} ${down(well.y)}`);
  const window = {
    x: EDGE.left,
    y: EDGE.top,
    width,
    height,
    viewBox: `${EDGE.left} ${EDGE.top} ${width} ${height}`,
  };
  return picture(size.width, size.height, [
    filled(box(EDGE.left, EDGE.top, width, height), "#f8fafc", { stroke: FRAME }),
    stroked(lines.join(""), "#e2e6ec"),
    ...east.map((x) =>
      text(kilometres(x), across(x), EDGE.top + height + 14, { anchor: "middle" }),
    ),
    ...north.map((y) => text(kilometres(y), EDGE.left - 4, down(y) + 4, { anchor: "end" })),
    text("km east and north", EDGE.left + width / 2, EDGE.top + height + 30, {
      anchor: "middle",
      color: FAINT,
    }),
    tag("svg", window, [
      line.length > 1 && stroked(`M${line.join(" ")}`, "#c1121f", 2),
      ...namesOf(points, isPicked),
      ...points.sort((a, b) => Number.isFinite(a.value) - Number.isFinite(b.value)).map(spot),
    ]),
    values.length > 0 && colorBar(ends, size.height - 20, coloring.title),
  ]);
}
