/* Written by lithodask */
"use strict";
// A well's page: its samples, the layout of its tracks, zooming and the readout.

const ARRAYS = { float64: Float64Array, float32: Float32Array, int32: Int32Array, uint8: Uint8Array };
const SCALE_HEIGHT = 22;
const SHORTEST_VIEW = 0.5;
const element = (id) => document.getElementById(id);

async function unpack(well) {
  const packed = Uint8Array.from(atob(well.bytes), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 0;
  for (const [name, type] of well.columns) {
    well[name] = new ARRAYS[type](well.rows);
    const [bytes, size] = [new Uint8Array(well[name].buffer), well[name].BYTES_PER_ELEMENT];
    for (let plane = 0; plane < size; plane++) {
      for (let row = 0; row < well.rows; row++) bytes[row * size + plane] = planes[at++];
    }
  }
  let ticks = 0;
  well.depth = well.steps.map((step) => (ticks += step) / well.ticks);
  well.top = well.depth.map((depth, row) => depth - well.above[row]);
  well.base = well.depth.map((depth, row) => depth + well.below[row]);
  return well;
}

function tracksOf(well) {
  const has = (name) => well[name]?.some((word) => word >= 0);
  const classes = (title, name, hatched) =>
    has(name) && { title, width: 66, paint: (...on) => paintClasses(...on, well[name], hatched) };
  const logs = well.tracks.map((curves) => ({ curves, paint: (...on) => paintCurves(...on, curves) }));
  return [
    { title: `Depth, ${well.unit}`, width: 60, paint: paintDepths },
    ...logs,
    classes("True", "label"),
    classes("Held out", "held_out"),
    classes("Predicted", "lithology", well.in_training),
    has("lithology") && { title: "Confidence", ends: [0, 1], width: 72, paint: paintConfidence },
    has("lithology") && { title: "Outlier", width: 44, paint: paintOutliers },
  ].filter(Boolean);
}

function paintHeading(pen, track, box) {
  const [left, middle, right] = [box.x + 3, box.x + box.width / 2, box.x + box.width - 3];
  const ends = (values, y, color) => {
    write(pen, +values[0].toPrecision(6), left, y, "left", color);
    write(pen, +values[1].toPrecision(6), right, y, "right", color);
  };
  if (track.title) write(pen, track.title, middle, box.y - (track.ends ? 22 : 8), "center", INK, box.width);
  if (track.ends) ends(track.ends, box.y - 8, INK);
  track.curves?.forEach((curve, at) => {
    const y = box.y - 5 - (track.curves.length - 1 - at) * SCALE_HEIGHT;
    const title = box.width > 150 ? `${curve.name} ${curve.unit}` : curve.name;
    rule(pen, left, y, right, y, curve.color, curve.dashed ? [5, 2] : []);
    ends(curve.ends, y - 4, curve.color);
    write(pen, title, middle, y - 4, "center", curve.color, Math.max(20, box.width - 62));
  });
}

function framed(pen, box, paint) {
  pen.save();
  pen.clip(new Path2D(`M${box.x} ${box.y}h${box.width}v${box.height}h${-box.width}z`));
  paint();
  pen.restore();
  pen.strokeStyle = "#6b7280";
  pen.strokeRect(box.x + 0.5, box.y - 0.5, box.width, box.height + 1);
}

function readoutOf(well, row) {
  const number = (value, digits, unit = "") => (Number.isNaN(value) ? "–" : `${+value.toPrecision(digits)} ${unit}`.trim());
  const ends = well.interval[row] ? [well.depth[row], well.base[row]] : [well.depth[row]];
  const word = (name) => well.words[well[name]?.[row]];
  const answer = (name, confidence) => word(name) && `${word(name)} (${confidence[row].toFixed(2)})`;
  const lines = [
    ["Depth", `${ends.map((depth) => +depth.toFixed(3)).join(" – ")} ${well.unit}`],
    ["Formation", word("formation")],
    ...well.tracks.flat().map((c) => [c.name, number(well[`curve ${c.name}`][row], 4, c.unit)]),
    ["True", word("label")],
    ["Held out", answer("held_out", well.held_out_confidence)],
    ["Predicted", answer("lithology", well.confidence) ?? (word("reason") && `none: ${word("reason")}`)],
    ["Trained on", well.in_training?.[row] && "yes"],
    ["Outlier factor", word("lithology") && `${number(well.lof[row], 3)}${well.outlier[row] ? ", outlier" : ""}`],
  ];
  return lines.filter(([, text]) => text);
}

function showLegend(well) {
  const add = (name, color, kind = "") => {
    const [line, swatch] = [document.createElement("div"), document.createElement("i")];
    swatch.className = `swatch ${kind}`;
    swatch.style.backgroundColor = color;
    line.append(swatch, name);
    element("legend").append(line);
  };
  const used = new Set(["label", "held_out", "lithology"].flatMap((name) => [...new Set(well[name])]));
  used.delete(-1);
  for (const word of [...used].sort((a, b) => well.words[a].localeCompare(well.words[b]))) {
    add(well.words[word], well.colors[word]);
  }
  if (well.in_training?.includes(1)) add("seen in training", "", "hatched");
}

class Plot {
  constructor(well, canvas) {
    Object.assign(this, { well, canvas, tracks: tracksOf(well), pen: canvas.getContext("2d") });
    const [top, base] = [well.top[0], well.base[well.rows - 1]];
    const margin = Math.max((base - top) / 200, SHORTEST_VIEW / 2 - (base - top) / 2);
    this.whole = [top - margin, base + margin];
    [this.top, this.base] = this.whole;
  }

  show(top, base) {
    const [first, last] = this.whole;
    const length = Math.min(last - first, Math.max(SHORTEST_VIEW, base - top));
    this.top = Math.max(first, Math.min(last - length, top));
    this.base = this.top + length;
    element("top").value = +this.top.toFixed(2);
    element("base").value = +this.base.toFixed(2);
    this.frame ??= requestAnimationFrame(() => this.paint());
  }

  zoom(factor, around = (this.top + this.base) / 2) {
    const least = Math.max(factor, SHORTEST_VIEW / (this.base - this.top));
    this.show(around - (around - this.top) * least, around + (this.base - around) * least);
  }

  move(distance) {
    this.show(this.top + distance, this.base + distance);
  }

  depthAt(y, [top, base] = [this.top, this.base]) {
    return top + ((y - this.locator.y) / this.locator.height) * (base - top);
  }

  paint() {
    const { well, canvas, pen, tracks } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    // A whole number of device pixels to a line, or seams would show between the lines.
    const ratio = Math.ceil(devicePixelRatio);
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    pen.scale(ratio, ratio);
    pen.font = "11px system-ui, sans-serif";
    const y = 4 + SCALE_HEIGHT * Math.max(2, ...well.tracks.map((curves) => curves.length));
    this.locator = { x: 0, y, width: 22, height: height - y - 2 };
    this.paintLocator();
    const [start, view] = [this.locator.width + 8, viewOf(well, this.top, this.base, this.locator)];
    const spare = tracks.reduce((left, track) => left - (track.width ?? 0), width - start - 1);
    let x = start;
    for (const track of tracks) {
      const box = { ...this.locator, x, width: track.width ?? Math.floor(spare / well.tracks.length) };
      paintHeading(pen, track, box);
      framed(pen, box, () => track.paint(pen, well, view, box));
      x += box.width;
    }
    const all = { ...this.locator, x: start + tracks[0].width, width: x - start - tracks[0].width };
    framed(pen, all, () => paintTops(pen, well, view, all));
    this.frame = undefined;
    canvas.dataset.shown = `${this.top} ${this.base}`;
  }

  // The whole well in small, with the part that is shown.
  paintLocator() {
    const { well, pen, locator } = this;
    const view = viewOf(well, ...this.whole, locator);
    paintHeading(pen, { title: "All" }, locator);
    framed(pen, locator, () => {
      paintClasses(pen, well, view, locator, well.lithology ?? well.label);
      const [top, base] = [view.y(this.top), view.y(this.base)];
      pen.fillStyle = "#fffa";
      pen.fillRect(0, locator.y, locator.width, top - locator.y);
      pen.fillRect(0, base, locator.width, locator.height);
      Object.assign(pen, { strokeStyle: "#1d4ed8", lineWidth: 2 });
      pen.strokeRect(2, top, locator.width - 3, Math.max(1, base - top));
    });
  }

  read(y) {
    const { well } = this;
    const depth = this.depthAt(y);
    const below = Math.min(well.rows - 1, firstBelow(well.base, depth));
    const distance = (row) => Math.max(0, well.top[row] - depth, depth - well.base[row]);
    const row = distance(below - 1) < distance(below) ? below - 1 : below;
    const isNear = distance(row) < (6 * (this.base - this.top)) / this.locator.height;
    const lines = isNear ? readoutOf(well, row) : [["Depth", `${depth.toFixed(2)} ${well.unit}: no sample`]];
    element("readout").replaceChildren();
    for (const line of lines) {
      const cells = element("readout").insertRow();
      for (const text of line) cells.insertCell().textContent = text;
    }
  }
}

function listen(plot) {
  const { canvas } = plot;
  let held = null;
  const drag = ({ offsetY }) => {
    if (held === "locator") plot.move(plot.depthAt(offsetY, plot.whole) - (plot.top + plot.base) / 2);
    else if (held !== null) plot.move(held - plot.depthAt(offsetY));
    plot.read(offsetY);
  };
  canvas.onpointermove = drag;
  canvas.onpointerdown = (event) => {
    held = event.offsetX < plot.locator.width ? "locator" : plot.depthAt(event.offsetY);
    canvas.setPointerCapture(event.pointerId);
    drag(event);
  };
  canvas.onlostpointercapture = () => (held = null);
  canvas.onwheel = (event) => {
    event.preventDefault();
    plot.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.1 : 0.003)), plot.depthAt(event.offsetY));
  };
  const keys = {
    "+": () => plot.zoom(0.5),
    "-": () => plot.zoom(2),
    Home: () => plot.show(...plot.whole),
    ArrowUp: () => plot.move((plot.top - plot.base) / 5),
    ArrowDown: () => plot.move((plot.base - plot.top) / 5),
  };
  canvas.onkeydown = (event) => keys[event.key]?.();
  element("in").onclick = keys["+"];
  element("out").onclick = keys["-"];
  element("whole").onclick = canvas.ondblclick = keys.Home;
  element("range").onchange = ({ target }) => {
    const [typed, length] = [target.valueAsNumber, plot.base - plot.top];
    if (Number.isNaN(typed)) plot.move(0);
    else if (target.id === "top") plot.show(typed, typed < plot.base ? plot.base : typed + length);
    else plot.show(typed > plot.top ? plot.top : typed - length, typed);
  };
  new ResizeObserver(() => plot.move(0)).observe(canvas);
}

unpack(JSON.parse(element("data").textContent)).then((well) => {
  const plot = new Plot(well, element("plot"));
  showLegend(well);
  plot.paint();
  listen(plot);
});
