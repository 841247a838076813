// The figure on a page, with its view and its cursor.

import { mainColumn, paintClasses } from "../draw/classes.js";
import { firstFrom, framed } from "../draw/depths.js";
import { drawFigure, hangAll } from "../draw/figure.js";
import { checkRange, Refusal } from "../draw/paper.js";
import { box, FRAME, filled, picture, stroked } from "../draw/svg.js";
import { availableCurves } from "../draw/tracks.js";
import { addressOf, remember } from "./address.js";
import { byId, say } from "./dom.js";

const SHORTEST_VIEW = 0.5;
const LOCATOR_WIDTH = 18;
const NEAR = 6; // pixels

/** Whether `work` was done. If it was refused, the page says why. */
export function attempt(work) {
  try {
    work();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message);
    return false;
  }
}

export const isScale = ({ log }, [left, right]) =>
  Number.isFinite(left + right) && left !== right && !(log && Math.min(left, right) <= 0);

/** Sends `open` for new wells, `view` when the view changes and `cursor` when that may have moved. */
export class Viewer extends EventTarget {
  wells = [];
  view = {};
  /** The place of a well in `wells`, and a depth; `y` is set while a pointer holds it there. */
  cursor = null;
  /** A well's place, and a top and base in metres along it. */
  marked = null;

  /** `root` leads from the page to the report's folder; it is null if the page stands alone. */
  constructor(root) {
    super();
    this.root = root;
  }

  open(wells, view) {
    Object.assign(this, { wells, view, cursor: null, marked: null });
    say();
    if (wells.length && !attempt(() => checkRange(wells, view)))
      this.view = { ...view, top: undefined, base: undefined };
    const { scales = {} } = view;
    const sound = availableCurves(wells).filter(
      (curve) => scales[curve.name] && isScale(curve, scales[curve.name]),
    );
    this.view.scales = Object.fromEntries(sound.map(({ name }) => [name, scales[name]]));
    this.dispatchEvent(new Event("open"));
    this.change({});
  }

  get range() {
    return hangAll(this.wells, this.view);
  }

  change(changes, { isGesture = false, isTyped = false } = {}) {
    Object.assign(this.view, changes);
    remember(addressOf(this.view, this.view.isPanel ? this.wells : []), isGesture);
    this.dispatchEvent(new CustomEvent("view", { detail: { isTyped } }));
    this.redraw();
  }

  redraw() {
    byId("plot").ariaBusy = "true";
    this.frame ??= requestAnimationFrame(() => this.paint());
  }

  /** As a gesture does it: the view stays within the logs. */
  show(top, base) {
    const { whole } = this.range;
    if (!whole) return;
    const length = Math.max(SHORTEST_VIEW, Math.min(base - top, whole[1] - whole[0]));
    const start = Math.max(whole[0], Math.min(whole[1] - length, top));
    const [from, to] = [start, start + length].map((depth) => +depth.toFixed(2));
    say();
    this.change({ top: from, base: to }, { isGesture: true });
  }

  showWhole() {
    say();
    this.change({ top: undefined, base: undefined });
  }

  zoom(factor, around = (this.range.top + this.range.base) / 2) {
    const { top, base } = this.range;
    const least = Math.max(factor, SHORTEST_VIEW / (base - top));
    this.show(around - (around - top) * least, around + (base - around) * least);
  }

  move(distance) {
    this.show(this.range.top + distance, this.range.base + distance);
  }

  depthAt(y, [top, base] = [this.range.top, this.range.base]) {
    return top + ((y - this.figure.plot.y) / this.figure.plot.height) * (base - top);
  }

  paint() {
    const plot = byId("plot");
    this.frame = undefined;
    const size = { width: plot.clientWidth, height: plot.clientHeight };
    this.figure = this.wells.length ? drawFigure(this.wells, this.view, size) : null;
    byId("figure").innerHTML = this.figure?.svg ?? "";
    byId("locator").innerHTML = this.figure ? this.locator() : "";
    this.overlay(byId("marked"), this.marked);
    this.point(this.cursor);
    plot.ariaBusy = "false";
  }

  // All of the first well in small, with the part that is shown.
  locator() {
    const { placed, whole, top, base } = this.range;
    const { y, height } = this.figure.plot;
    const first = placed.find((well) => well.at);
    if (!first) return "";
    const frame = framed(first, ...whole, height);
    const column = mainColumn(first.well);
    const [from, to] = [frame.y(top), frame.y(base)].map((at) =>
      Math.min(height - 1, Math.max(1, at)),
    );
    const parts = [
      column && paintClasses(frame, LOCATOR_WIDTH, column, (word) => word.color),
      filled(box(0, 0, LOCATOR_WIDTH, from) + box(0, to, LOCATOR_WIDTH, height), "#ffffffb0"),
      stroked(box(0, 0, LOCATOR_WIDTH, height), FRAME),
      stroked(box(1, from, LOCATOR_WIDTH - 2, to - from), "#1d4ed8", 2),
    ];
    return picture(LOCATOR_WIDTH, height, parts, { style: `margin-top:${y}px` });
  }

  overlay(element, stretch) {
    const column = this.figure?.columns[stretch?.well];
    element.hidden = !column?.frame.at;
    if (element.hidden) return;
    const { frame, x, width } = column;
    const [from, to] = [stretch.top, stretch.base].map((depth) =>
      Math.min(frame.height, Math.max(0, frame.yOf(depth))),
    );
    const place = { left: x, width, top: this.figure.plot.y + from, height: to - from };
    for (const [name, pixels] of Object.entries(place)) element.style[name] = `${pixels}px`;
    element.hidden = !(from < to);
  }

  mark(stretch) {
    this.marked = stretch;
    this.overlay(byId("marked"), stretch);
  }

  /** After a zoom the cursor stays under the pointer, or else at its depth if that is in view. */
  point(cursor) {
    this.cursor = this.figure && cursor;
    byId("cursor").hidden = !this.cursor;
    if (this.cursor) {
      const { top, base } = this.range;
      const { y, height } = this.figure.plot;
      cursor.depth = Math.min(
        base,
        Math.max(top, cursor.y === undefined ? cursor.depth : this.depthAt(cursor.y)),
      );
      byId("cursor").style.top = `${y + ((cursor.depth - top) / (base - top)) * height}px`;
      byId("cursor").style.width = `${this.figure.width}px`;
    }
    this.dispatchEvent(new Event("cursor"));
  }

  /** The row at the cursor, or one very near it; -1 for none. */
  get row() {
    const { placed, top, base } = this.range;
    const { at, tops, bases, isShown } = placed[this.cursor.well];
    if (!at) return -1;
    const { depth } = this.cursor;
    const below = Math.min(tops.length - 1, firstFrom(bases, depth));
    const distance = (row) => Math.max(0, tops[row] - depth, depth - bases[row]);
    const row = distance(below - 1) < distance(below) ? below - 1 : below;
    return isShown(row) && distance(row) < (NEAR * (base - top)) / this.figure.plot.height
      ? row
      : -1;
  }
}
