// Saving and printing the figure.

import { drawSheets, drawStrip, pngZoom } from "../draw/paper.js";
import { byId, make, options, say } from "./dom.js";
import { attempt } from "./viewer.js";

const SCALES = [200, 500, 1000, 2000, 5000];

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function asPng({ svg, width, height }, zoom) {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = make("canvas", { width: width * zoom, height: height * zoom });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

function save({ wells, view }, format) {
  const figure = drawStrip(wells, view);
  const name = `${view.isPanel ? "panel" : wells[0].name.replace(/[^\p{L}\p{N}-]+/gu, "_")}.${format}`;
  say();
  if (format === "svg") download(new Blob([figure.svg], { type: "image/svg+xml" }), name);
  else asPng(figure, pngZoom(figure)).then((png) => download(png, name));
}

export function connectSaving(viewer) {
  const lay = () => {
    byId("sheets").replaceChildren();
    const isLaid = attempt(() => {
      byId("sheets").innerHTML = drawSheets(viewer.wells, viewer.view).join("");
    });
    if (!isLaid) byId("sheets").textContent = byId("message").textContent;
    return isLaid;
  };
  viewer.addEventListener("open", () => {
    const { scale } = viewer.view;
    const scales = [...new Set([...SCALES, scale ?? SCALES[0]])].map((each) => [each, `1:${each}`]);
    options(byId("scale"), [["", "Fit one sheet"], ...scales], scale ?? "");
    for (const id of ["svg", "png", "print"]) byId(id).disabled = !viewer.wells.length;
  });
  byId("scale").onchange = () => viewer.change({ scale: Number(byId("scale").value) || undefined });
  for (const format of ["svg", "png"])
    byId(format).onclick = () => attempt(() => save(viewer, format));
  byId("print").onclick = () => lay() && print();
  addEventListener("beforeprint", () => viewer.wells.length && lay());
}
