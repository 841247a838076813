// The values at the cursor.

import { METRES_IN } from "../draw/depths.js";
import { shiftText } from "../draw/labels.js";
import { byId, rowsOf } from "./dom.js";

export const reading = (value, digits, unit = "") =>
  Number.isNaN(value) ? "–" : `${+value.toPrecision(digits)} ${unit}`.trim();
export const depthText = (metres, unit, decimals = 3) =>
  `${metres.map((each) => +(each / METRES_IN[unit]).toFixed(decimals)).join(" – ")} ${unit}`;

function linesOf(well, row, unit) {
  const { columns, depths, sampleBases } = well;
  const word = (name) => well.words[columns[name]?.[row]]?.name;
  const answer = (name, sure) =>
    word(name) &&
    (Number.isNaN(sure[row]) ? word(name) : `${word(name)} (${sure[row].toFixed(2)})`);
  const zone = (level) => well.zones[level].find(holds)?.name;
  const holds = ({ top, base, shift = 0 }) =>
    top + shift <= depths[row] && depths[row] < base + shift;
  const core = well.cores.find(holds);
  const flag = (name) => columns[name]?.[row] && "yes";
  return [
    [
      "Depth",
      depthText(columns.interval[row] ? [depths[row], sampleBases[row]] : [depths[row]], unit),
    ],
    ["TVDSS", Number.isFinite(columns.tvdss?.[row]) && depthText([columns.tvdss[row]], unit, 1)],
    ["Group", zone("group")],
    ["Formation", zone("formation")],
    ...well.curves.map((curve) => [
      curve.name,
      reading(columns[`curve ${curve.name}`][row], 4, curve.unit),
    ]),
    ["Bad hole", flag("bad_hole")],
    ["Delivered", word("delivered")],
    [
      "Core",
      core && `${core.name}, ${core.shift ? `${shiftText(core, unit)}, ` : ""}${core.source}`,
    ],
    ["Label", word("label") && `${word("label")}${well.disputes.some(holds) ? ", disputed" : ""}`],
    ["Held out", answer("held_out", columns.fair_confidence)],
    [
      "Predicted",
      answer("lithology", columns.confidence) ?? (word("reason") && `none: ${word("reason")}`),
    ],
    ["Electrofacies", word("electrofacies")],
    ["Trained on", flag("in_training")],
    [
      "Outlier factor",
      Number.isFinite(columns.lof?.[row]) &&
        `${reading(columns.lof[row], 3)}${columns.outlier[row] ? ", outlier" : ""}`,
    ],
  ];
}

export function connectReadout(viewer) {
  viewer.addEventListener("cursor", () => {
    if (!viewer.cursor) return byId("readout").replaceChildren();
    const [well, row, { unit }] = [viewer.wells[viewer.cursor.well], viewer.row, viewer.range];
    const lines =
      row < 0
        ? [["Depth", `${viewer.cursor.depth.toFixed(2)} ${unit}: no sample`]]
        : linesOf(well, row, unit);
    byId("readout").replaceChildren(
      ...rowsOf(
        [["Well", viewer.view.isPanel && well.name], ...lines].filter(([, value]) => value),
      ),
    );
  });
}
