// Figures with a title, at a true scale: one strip for a file, or sheets for a printer.

import { METRES_IN } from "./depths.js";
import { drawFigure, hangAll, widthsOf } from "./figure.js";
import { unitName } from "./tops.js";

const PIXELS_IN_METRE = 96 / 0.0254; // of paper, as CSS and SVG define a pixel
// What A4 and Letter both hold inside margins of 10 mm.
const SHEET = { short: 716, long: 960 };
const MOST_SHEETS = 200;
const LONGEST_STRIP = 100; // metres of paper
const LARGEST_PNG = { side: 32000, pixels: 120e6 };

/** A request that cannot be met; the message says what to change. */
export class Refusal extends Error {}

/** Throws unless the view's top and base take in some of the logs. */
export function checkRange(wells, view) {
  const { top, base, whole, unit, hang } = hangAll(wells, view);
  if (!whole)
    throw new Refusal(
      hang === "tvdss" ? "No well here has TVDSS." : `No well here has the top ${hang}.`,
    );
  const isOutside =
    (view.top !== undefined && top >= whole[1]) || (view.base !== undefined && base <= whole[0]);
  const isReversed = view.top !== undefined && view.base !== undefined && top >= base;
  if (isReversed) throw new Refusal(`The top, ${top}, must be above the base, ${base}.`);
  if (isOutside)
    throw new Refusal(
      `That is outside the logs, which run from ${whole[0]} to ${whole[1]} ${unit}.`,
    );
  if (base - top < 0.0999 || base - top > 1e5)
    throw new Refusal(`Top and base must be 0.1 to 100,000 ${unit} apart.`);
}

function titlesOf(wells, view, more = "") {
  const { top, base, unit, hang, depthName } = hangAll(wells, view);
  const fields = [...new Set(wells.map((well) => well.field))].join(", ");
  const datum = hang === "md" || hang === "tvdss" ? depthName : `from the top of ${unitName(hang)}`;
  const range = `${+top.toFixed(2)} to ${+base.toFixed(2)} ${unit} ${datum}`;
  const facts = `Field ${fields} · ${range} · ${view.scale ? `Scale 1:${view.scale}` : "Not to a set scale"}${more}`;
  if (!view.isPanel) return [wells[0].name, facts, wells[0].caption];
  return ["Correlation panel", facts, ...new Set(wells.map((well) => well.warning))];
}

const pixelsPerUnit = (unit, scale) => (METRES_IN[unit] * PIXELS_IN_METRE) / scale;

export function drawStrip(wells, view) {
  checkRange(wells, view);
  const { top, base, unit } = hangAll(wells, view);
  const plotHeight = view.scale
    ? (base - top) * pixelsPerUnit(unit, view.scale)
    : view.isPanel
      ? 640
      : 1000;
  if (plotHeight > LONGEST_STRIP * PIXELS_IN_METRE) {
    throw new Refusal(
      `At 1:${view.scale} it would be over ${LONGEST_STRIP} m long. Take a shorter range or a smaller scale.`,
    );
  }
  const width = Math.max(480, widthsOf(wells, view).best + 24);
  return drawFigure(wells, view, { width, plotHeight, margin: 12, titles: titlesOf(wells, view) });
}

/** How many pixels of a PNG stand for one of the figure: two, unless that is too many. */
export function pngZoom({ width, height }) {
  const fits = (zoom) =>
    zoom * Math.max(width, height) <= LARGEST_PNG.side &&
    zoom ** 2 * width * height <= LARGEST_PNG.pixels;
  const zoom = [2, 1].find(fits);
  if (!zoom)
    throw new Refusal("It is too large for a PNG. Take SVG, a shorter range or a smaller scale.");
  return zoom;
}

// Sheets that lie side by side share a well, so that every pair of wells is joined on one of them.
function wellsBySheet(wells, view, width) {
  let count = wells.length;
  while (count > 2 && widthsOf(wells, view, count).least > width) count--;
  const slices = [[0, count]];
  while (slices.at(-1)[1] < wells.length)
    slices.push([slices.at(-1)[1] - 1, slices.at(-1)[1] - 1 + count]);
  return slices;
}

/** The SVG of each sheet, every one with the header and the legend. A panel lies on its side. */
export function drawSheets(wells, view) {
  checkRange(wells, view);
  const { top, base, unit } = hangAll(wells, view);
  const [width, height] = view.isPanel ? [SHEET.long, SHEET.short] : [SHEET.short, SHEET.long];
  const across = wellsBySheet(wells, view, width);
  const trial = {
    width,
    height,
    mayShrink: true,
    wells: across[0],
    titles: titlesOf(wells, view, " · Sheet 100 of 100"),
  };
  const room = drawFigure(wells, view, trial).plot.height;
  const pixels = view.scale ? pixelsPerUnit(unit, view.scale) : room / (base - top);
  const step = view.scale ? Math.floor(room / pixels) || room / pixels : base - top;
  const down = Math.ceil((base - top) / step - 1e-9);
  const count = down * across.length;
  if (count > MOST_SHEETS)
    throw new Refusal(`That would take ${count} sheets. Take a shorter range or a smaller scale.`);
  return Array.from({ length: count }, (_, n) => {
    const from = top + (n % down) * step;
    const own = { ...view, top: from, base: Math.min(base, from + step) };
    const titles = titlesOf(wells, view, ` · Sheet ${n + 1} of ${count}`);
    const size = {
      ...trial,
      titles,
      wells: across[Math.floor(n / down)],
      plotHeight: (own.base - from) * pixels,
      id: `sheet${n}`,
    };
    return drawFigure(wells, own, size).svg;
  });
}
