// A well's samples. They lie in scripts, as a page opened from a disk may fetch nothing else.

import { ARRAYS, withDepths } from "../draw/depths.js";
import { make } from "./dom.js";

const DECADES = 50;
const NO_VALUE = 1 << 24;
const opened = new Map();

// The numbers of a `Rounded` column of `packing.py`.
function fromSteps(steps, digits) {
  const first = 10 ** (digits - 1);
  let rank = 0;
  return Float32Array.from(steps, (step) => {
    rank += (step >>> 1) ^ -(step & 1);
    if (rank === NO_VALUE) return Number.NaN;
    const decade = Math.floor(Math.abs(rank) / (9 * first)) - DECADES;
    const figures = (Math.abs(rank) % (9 * first)) + first;
    return Math.sign(rank) * figures * 10 ** (decade - digits + 1);
  });
}

// `packing.py` gives all first bytes of a column, then all second bytes, and so on.
async function unpack(well) {
  const packed = Uint8Array.from(atob(well.bytes), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const columns = {};
  let at = 0;
  for (const [name, type, digits] of well.columns) {
    columns[name] = new ARRAYS[type](well.rows);
    const [bytes, size] = [new Uint8Array(columns[name].buffer), columns[name].BYTES_PER_ELEMENT];
    for (let plane = 0; plane < size; plane++) {
      for (let row = 0; row < well.rows; row++) bytes[row * size + plane] = planes[at++];
    }
    if (digits) columns[name] = fromSteps(columns[name], digits);
  }
  return withDepths({ ...well, columns });
}

async function read(entry, root) {
  if (!globalThis.wellData?.[entry.file]) {
    await new Promise((settle) => {
      document.head.append(
        make("script", { src: `${root}${entry.file}.js`, onload: settle, onerror: settle }),
      );
    });
  }
  const data = globalThis.wellData?.[entry.file];
  if (!data)
    throw new Error(
      `The samples of ${entry.name} are missing. Copy the whole report, or run lithodask report.`,
    );
  return unpack(data);
}

export const allWells = () =>
  globalThis.wellIndex.map(([field, name, file, unit]) => ({ field, name, file, unit }));

export function loadWell(entry, root) {
  if (!opened.has(entry.file)) opened.set(entry.file, read(entry, root));
  return opened.get(entry.file);
}
