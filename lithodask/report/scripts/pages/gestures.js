// Zooming, moving and pointing, by pointer and by keyboard.

import { firstFrom } from "../draw/depths.js";
import { byId } from "./dom.js";

const DRAG = 4; // pixels; less is a click
const CURSOR_STEPS = 100; // from the top of the view to its base

const heightIn = (event) => event.clientY - byId("figure").getBoundingClientRect().top;

function listenToPointer(viewer, choose) {
  const [figure, locator] = [byId("figure"), byId("locator")];
  let held = null;
  const point = (event) => {
    const x = event.clientX - figure.getBoundingClientRect().left;
    const well = Math.max(
      0,
      viewer.figure.columns.findLastIndex((column) => column.x <= x),
    );
    viewer.point({ well, y: heightIn(event) });
  };
  figure.onpointerdown = (event) => {
    if (event.button) return;
    held = { y: heightIn(event), depth: viewer.depthAt(heightIn(event)) };
    figure.setPointerCapture(event.pointerId);
    point(event);
  };
  figure.onpointermove = (event) => {
    if (held && Math.abs(heightIn(event) - held.y) > DRAG) held.isDrag = true;
    if (held?.isDrag) viewer.move(held.depth - viewer.depthAt(heightIn(event)));
    point(event);
  };
  figure.onpointerup = () => {
    if (held && !held.isDrag) choose();
  };
  figure.onlostpointercapture = () => {
    held = null;
  };
  figure.onpointerleave = () => delete viewer.cursor?.y;
  figure.ondblclick = () => viewer.showWhole();
  figure.onwheel = (event) => {
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    viewer.zoom(
      Math.exp(event.deltaY * (event.deltaMode ? 0.1 : 0.003)),
      viewer.depthAt(heightIn(event)),
    );
  };
  locator.onpointermove = (event) => {
    const { whole, top, base } = viewer.range;
    if (event.buttons && whole)
      viewer.move(viewer.depthAt(heightIn(event), whole) - (top + base) / 2);
  };
  locator.onpointerdown = (event) => {
    locator.setPointerCapture(event.pointerId);
    locator.onpointermove(event);
  };
}

// At least to the next sample, so that each can be read; past the edge, the view follows.
function stepCursor(viewer, direction) {
  const { placed, top, base } = viewer.range;
  const { well, depth } = viewer.cursor;
  const { tops, bases } = placed[well];
  const aim = depth + (direction * (base - top)) / CURSOR_STEPS;
  const row =
    direction > 0 ? Math.max(firstFrom(bases, aim), viewer.row + 1) : firstFrom(tops, aim) - 1;
  const next = direction < 0 && row === viewer.row ? row - 1 : row;
  const to = (tops[next] + bases[next]) / 2;
  if (Number.isNaN(to)) return;
  if (to < top || to > base) viewer.move(to - depth);
  viewer.point({ well, depth: to });
}

function listenToKeys(viewer, choose) {
  const plot = byId("plot");
  const length = () => viewer.range.base - viewer.range.top;
  const across = (step) => {
    const well = Math.min(viewer.wells.length - 1, Math.max(0, viewer.cursor.well + step));
    viewer.point({ ...viewer.cursor, well });
    plot.scrollLeft = viewer.figure.columns[well].x - plot.clientWidth / 3;
  };
  const keys = {
    "+": () => viewer.zoom(0.5, viewer.cursor.depth),
    "=": () => viewer.zoom(0.5, viewer.cursor.depth),
    "-": () => viewer.zoom(2, viewer.cursor.depth),
    Home: () => viewer.showWhole(),
    PageUp: () => viewer.move(-0.8 * length()),
    PageDown: () => viewer.move(0.8 * length()),
    ArrowUp: () => stepCursor(viewer, -1),
    ArrowDown: () => stepCursor(viewer, 1),
    ArrowLeft: () => across(-1),
    ArrowRight: () => across(1),
    Enter: choose,
  };
  const start = () =>
    viewer.point(viewer.cursor ?? { well: 0, depth: viewer.range.top + length() / 2 });
  plot.onfocus = start;
  plot.onkeydown = (event) => {
    if (!viewer.figure || !keys[event.key] || event.ctrlKey || event.metaKey || event.altKey)
      return;
    event.preventDefault();
    start();
    delete viewer.cursor.y;
    keys[event.key]();
  };
}

/** `choose` is called when the interval at the cursor is clicked. */
export function listen(viewer, choose) {
  listenToPointer(viewer, choose);
  listenToKeys(viewer, choose);
  byId("in").onclick = () => viewer.zoom(0.5);
  byId("out").onclick = () => viewer.zoom(2);
  byId("whole").onclick = () => viewer.showWhole();
  const sizes = new ResizeObserver(() => viewer.redraw());
  viewer.addEventListener("open", () => sizes.observe(byId("plot")), { once: true });
}
