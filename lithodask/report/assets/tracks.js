/* Written by lithodask */
"use strict";
// Painters of the log plot. Each takes the canvas context, the well, a view (the depths shown and
// the rows within them) and a box.

const INK = "#1f2937";
const OUTLIER = "#d00000";

function viewOf(well, top, base, box) {
  const first = Math.max(0, firstBelow(well.base, top) - 1);
  const end = Math.min(well.rows, firstBelow(well.top, base) + 1);
  const y = (depth) => box.y + ((depth - top) / (base - top)) * box.height;
  return { top, base, first, end, y };
}

function firstBelow(depths, depth) {
  let [low, high] = [0, depths.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (depths[middle] < depth) low = middle + 1;
    else high = middle;
  }
  return low;
}

function rule(pen, x1, y1, x2, y2, color, dashes = []) {
  pen.strokeStyle = color;
  pen.setLineDash(dashes);
  pen.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
  pen.setLineDash([]);
}

function write(pen, text, x, y, align = "center", color = INK, widest = undefined) {
  Object.assign(pen, { textAlign: align, fillStyle: color });
  pen.fillText(text, x, y, widest);
}

// Calls paint(y, rows) for each line of pixels, with the rows in it and the share that each fills.
function eachLine(well, view, box, paint) {
  let start = view.first;
  for (let y = box.y; y < box.y + box.height; y++) {
    const rows = [];
    while (start < view.end && view.y(well.base[start]) + 1 <= y) start++;
    for (let row = start; row < view.end && view.y(well.top[row]) < y + 1; row++) {
      const [top, base] = [view.y(well.top[row]), view.y(well.base[row])];
      const share = Math.min(base, y + 1) - Math.max(top, y);
      // A lone sample spills into the next line, or it could not be seen in a whole well.
      if (share > 0 || !well.joined[row + 1]) rows.push([row, Math.max(share, 1e-9)]);
    }
    if (rows.length) paint(y, rows);
  }
}

function commonest(values, rows) {
  const shares = new Map();
  let best = -1;
  for (const [row, share] of rows) {
    if (values[row] < 0) continue;
    shares.set(values[row], (shares.get(values[row]) ?? 0) + share);
    if (best < 0 || shares.get(values[row]) > shares.get(best)) best = values[row];
  }
  return best;
}

function mean(valueOf, rows) {
  let [sum, weight] = [0, 0];
  for (const [row, share] of rows) {
    const value = valueOf(row);
    if (Number.isNaN(value)) continue;
    sum += value * share;
    weight += share;
  }
  return sum / weight;
}

function paintClasses(pen, well, view, box, classes, hatched) {
  eachLine(well, view, box, (y, rows) => {
    const word = commonest(classes, rows);
    if (word < 0) return;
    pen.fillStyle = well.colors[word];
    pen.fillRect(box.x, y, box.width, 1);
    if (!hatched || commonest(hatched, rows) < 1) return;
    for (let x = box.x - (y % 10); x < box.x + box.width; x += 10) {
      pen.fillStyle = "#0007";
      pen.fillRect(x, y, 1, 1);
      pen.fillStyle = "#fff9";
      pen.fillRect(x + 1, y, 1, 1);
    }
  });
}

function paintConfidence(pen, well, view, box) {
  // What a model says of samples that it was trained on is too sure.
  const honest = (row) => (well.held_out[row] < 0 ? well.confidence : well.held_out_confidence)[row];
  pen.fillStyle = "#8aa6c9";
  eachLine(well, view, box, (y, rows) => pen.fillRect(box.x, y, box.width * mean(honest, rows), 1));
  rule(pen, box.x + box.width / 2, box.y, box.x + box.width / 2, box.y + box.height, "#0003");
}

function paintOutliers(pen, well, view, box) {
  pen.fillStyle = OUTLIER;
  eachLine(well, view, box, (y, rows) => {
    if (rows.some(([row]) => well.outlier[row])) pen.fillRect(box.x + 3, y, box.width - 6, 1);
  });
}

function scaleOf(curve, box) {
  const stretch = curve.log ? (value) => Math.log(Math.max(value, 1e-9)) : (value) => value;
  const [left, right] = curve.ends.map(stretch);
  const share = (value) => Math.min(1, Math.max(0, (stretch(value) - left) / (right - left)));
  return (value) => box.x + 1 + (box.width - 2) * share(value);
}

function paintGrid(pen, curve, box) {
  const upright = (x, color) => rule(pen, x, box.y, x, box.y + box.height, color);
  if (!curve.log) {
    for (let n = 1; n < 10; n++) upright(box.x + (box.width * n) / 10, n === 5 ? "#d1d5db" : "#eef0f3");
    return;
  }
  const x = scaleOf(curve, box);
  for (let decade = 0.1; decade < curve.ends[1]; decade *= 10) {
    for (let n = 1; n < 10; n++) upright(x(decade * n), n === 1 ? "#c4c9d1" : "#eef0f3");
  }
}

function paintCrossover(pen, well, view, box, curves) {
  const pair = ["RHOB", "NPHI"].map((name) => curves.find((c) => c.name.toUpperCase() === name));
  if (pair.includes(undefined)) return;
  const [density, neutron] = pair.map((curve) => {
    const [values, x] = [well[`curve ${curve.name}`], scaleOf(curve, box)];
    // Between samples, the shading follows the lines that join them.
    const at = (row, y) => {
      const other = y < view.y(well.depth[row]) ? row - 1 : row + 1;
      const here = x(values[row]);
      if (well.interval[row] || !well.joined[Math.max(row, other)]) return here;
      const [from, to] = [view.y(well.depth[row]), view.y(well.depth[other])];
      return here + (x(values[other]) - here) * Math.min(0.5, (y - from) / (to - from));
    };
    return (y, rows) => mean((row) => at(row, y + 0.5), rows);
  });
  pen.fillStyle = "#fdf0a8";
  eachLine(well, view, box, (y, rows) => {
    const [left, right] = [density(y, rows), neutron(y, rows)];
    if (left < right) pen.fillRect(left, y, right - left, 1);
  });
}

function paintCurve(pen, well, view, box, curve) {
  const [values, scale] = [well[`curve ${curve.name}`], scaleOf(curve, box)];
  const [line, dots] = [new Path2D(), new Path2D()];
  const follows = (row) => well.joined[row] && !Number.isNaN(values[row] + values[row - 1]);
  const isSparse = view.end - view.first < box.height / 12;
  for (let row = view.first; row < view.end; row++) {
    if (Number.isNaN(values[row])) continue;
    const [x, y] = [scale(values[row]), view.y(well.depth[row])];
    if (row > view.first && follows(row)) line.lineTo(x, y);
    else line.moveTo(x, y);
    const isInterval = well.interval[row] && view.y(well.base[row]) - y > 2;
    if (well.interval[row]) line.lineTo(x, view.y(well.base[row]));
    if (!isInterval && (isSparse || !(follows(row) || follows(row + 1)))) dots.rect(x - 1.5, y - 1.5, 3, 3);
  }
  const isDense = view.end - view.first > box.height;
  Object.assign(pen, { strokeStyle: curve.color, fillStyle: curve.color, lineJoin: "bevel" });
  pen.lineWidth = isDense ? 1 : 1.2;
  pen.setLineDash(curve.dashed && !isDense ? [5, 2] : []);
  pen.stroke(line);
  pen.fill(dots);
}

function paintCurves(pen, well, view, box, curves) {
  paintGrid(pen, curves[0], box);
  for (const depth of depthTicks(view, box)) {
    rule(pen, box.x, view.y(depth), box.x + box.width, view.y(depth), "#d1d5db");
  }
  paintCrossover(pen, well, view, box, curves);
  for (const curve of [...curves].reverse()) paintCurve(pen, well, view, box, curve);
}

function depthTicks(view, box) {
  const rough = ((view.base - view.top) * 50) / box.height;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((size) => size * power >= rough);
  const ticks = [];
  for (let n = Math.ceil(view.top / step); n * step <= view.base; n++) ticks.push(+(n * step).toFixed(4));
  return ticks;
}

function paintDepths(pen, well, view, box) {
  for (const depth of depthTicks(view, box)) {
    const y = Math.min(box.y + box.height - 2, Math.max(box.y + 10, view.y(depth) + 4));
    write(pen, depth, box.x + box.width / 2, y);
  }
}

function paintTops(pen, well, view, box) {
  for (let row = view.first; row < view.end; row++) {
    if (well.formation[row] < 0 || well.formation[row] === well.formation[row - 1]) continue;
    const y = view.y(well.depth[row]);
    rule(pen, box.x, y, box.x + box.width, y, INK, [8, 3]);
    write(pen, well.words[well.formation[row]], box.x + 4, y + 12, "left");
  }
}
