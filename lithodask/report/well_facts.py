"""What a well's samples say of it: where it is, how sure its answers are, and where they fail."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.exports.disputes import Dispute, disputes_in
from lithodask.exports.zone_rows import NetRules, ZoneSums
from lithodask.exports.zones import WellPath, coded
from lithodask.report.contents import WellFacts, WellPage
from lithodask.wells.extents import TOUCHING


def fair_confidence(samples: pa.Table) -> Array:
    """The held-out answer's where there is one. Else NaN if the model was trained on the label."""
    held_out, own = (samples[name].to_numpy() for name in ("held_out_confidence", "confidence"))
    unseen = np.where(samples["in_training"].to_numpy(), np.nan, own)
    return np.where(np.isnan(held_out), unseen, held_out)


def _mean(values: Array) -> float | None:
    known = values[~np.isnan(values)]
    return round(float(known.mean(dtype=float)), 4) if len(known) else None


def _thickest(path: WellPath, chosen: Array) -> list[float] | None:
    goes_on = chosen[1:] & chosen[:-1] & (path.tops[1:] - path.bases[:-1] < TOUCHING)
    tops = path.tops[chosen & ~np.append(False, goes_on)]
    bases = path.bases[chosen & ~np.append(goes_on, False)]
    if not len(tops):
        return None
    thickest = np.argmax(bases - tops)
    return [float(tops[thickest]), float(bases[thickest])]


def _net_to_gross(page: WellPage, path: WellPath) -> dict[str, list[float]]:
    if not (page.net and page.prediction):
        return {}
    rules = NetRules(coded(path.samples, "lithology")[0], frozenset(page.net))
    rows = ZoneSums(path, rules, "m").rows()
    known = (row for row in rows if row["net_to_gross"] is not None)
    return {row["zone"] or "": [row["top"], row["net_to_gross"]] for row in known}


def well_disputes(page: WellPage, samples: pa.Table) -> list[Dispute] | None:
    """Those that `export --format disputes` lists."""
    if not (page.modelled and page.labelled):
        return None
    return disputes_in(samples, page.modelled.in_training, page.reviewed, page.min_confidence)


def well_facts(page: WellPage, path: WellPath, disputes: list[Dispute] | None) -> WellFacts:
    samples = path.samples
    x, y = (_mean(samples[name].to_numpy()) for name in ("well_x", "well_y"))
    x, y = (None, None) if None in (x, y) else (x, y)
    zones = _net_to_gross(page, path)
    if not (found := page.modelled):
        return WellFacts(x, y, zones=zones)
    answer = samples["held_out" if found.in_training else "lithology"]
    is_wrong = pc.not_equal(samples["label"], answer)
    wrong = pc.fill_null(is_wrong, False)
    pairs = (column.filter(wrong).to_pylist() for column in (samples["label"], answer))
    confused = None
    for pair, count in Counter(zip(*pairs, strict=True)).most_common(1):
        confused = [*pair, count / (len(samples) - is_wrong.null_count)]
    confidence = fair_confidence(samples)
    doubtful = wrong.to_numpy() if confused else confidence < page.limits.low_confidence
    if found.in_training:  # its unlabelled samples lie among labels that the model has seen
        confidence = samples["held_out_confidence"].to_numpy()
    disputed = None if disputes is None else float(sum(base - top for top, base, *_ in disputes))
    return WellFacts(x, y, _mean(confidence), zones, confused, _thickest(path, doubtful), disputed)
