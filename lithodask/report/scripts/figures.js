// What `figures.py` calls, in an interpreter that has no page.

import { ARRAYS, withDepths } from "./draw/depths.js";
import { drawStrip, pngZoom, Refusal } from "./draw/paper.js";
import { picture, text } from "./draw/svg.js";

globalThis.draw = (request) => {
  const { wells, view, format } = JSON.parse(request);
  const column = ([name, type, bytes]) => [
    name,
    new ARRAYS[type](Uint8Array.fromBase64(bytes).buffer),
  ];
  const opened = wells.map((well) =>
    withDepths({ ...well, columns: Object.fromEntries(well.columns.map(column)) }),
  );
  try {
    const figure = drawStrip(opened, view);
    return JSON.stringify({
      svg: figure.svg,
      letter: picture(12, 12, [text("A", 1, 10)]),
      zoom: format === "png" ? pngZoom(figure) : 1,
    });
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ refusal: error.message });
    throw error;
  }
};
