// The script of a well's page and of the correlation panel.

import { addressOf, viewInAddress, wellsInAddress } from "./pages/address.js";
import { connectBeds, explainAtCursor } from "./pages/beds.js";
import { connectControls } from "./pages/controls.js";
import { byId, givenData, say } from "./pages/dom.js";
import { listen } from "./pages/gestures.js";
import { allWells, loadWell } from "./pages/load.js";
import { connectPanelWells, openPanel } from "./pages/panel_wells.js";
import { connectReadout } from "./pages/readout.js";
import { connectSaving } from "./pages/save.js";
import { Viewer } from "./pages/viewer.js";

// The links are made here so that a new well does not change its neighbours' pages.
function linkOtherWells(viewer, root) {
  const [well] = viewer.wells;
  const inField = allWells().filter((other) => other.field === well.field);
  const at = inField.findIndex((other) => other.name === well.name);
  const others = { previous: inField[at - 1], next: inField[at + 1] };
  const link = () => {
    // Another well has other depths, but is wanted with the same curves and scales.
    const address = addressOf({ ...viewer.view, top: undefined, base: undefined, hang: undefined });
    for (const [id, other] of Object.entries(others)) {
      byId(id).hidden = !other;
      if (other)
        Object.assign(byId(id), { href: `${root}${other.file}.html${address}`, title: other.name });
    }
  };
  link();
  viewer.addEventListener("view", link);
  const neighbours = well.neighbours.map((name) => ({ field: well.modelField, name }));
  byId("correlate").href =
    `${root}panel.html${addressOf(neighbours.length ? { levels: true } : {}, neighbours.toSpliced(1, 0, well))}`;
}

async function startViewer({ root, wells, view: usual }) {
  const viewer = new Viewer(root);
  const view = () => ({ ...usual, ...viewInAddress() });
  for (const connect of [connectControls, connectReadout, connectSaving]) connect(viewer);
  listen(viewer, () => explainAtCursor(viewer));
  if (usual.isPanel) {
    const open = () =>
      openPanel(
        viewer,
        wellsInAddress().length ? wellsInAddress() : wells.map((well) => [well.field, well.name]),
        view(),
        root,
      );
    connectPanelWells(viewer, root);
    addEventListener("hashchange", open);
    return open();
  }
  viewer.open([await loadWell(wells[0], root)], view());
  addEventListener("hashchange", () => viewer.open(viewer.wells, view()));
  connectBeds(viewer);
  // A link to a depth keeps the curves and scales, and in a notebook it must not leave the cell.
  for (const link of document.querySelectorAll("#opening a")) {
    link.onclick = (event) => {
      event.preventDefault();
      viewer.open(viewer.wells, { ...viewer.view, hang: undefined, ...viewInAddress(link.hash) });
    };
  }
  if (root !== null) linkOtherWells(viewer, root);
}

startViewer(givenData()).catch((error) => say(error.message));
