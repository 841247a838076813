"""Fitting a field's electrofacies on the workers, from a bounded draw of its wells."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.cluster.tasks import Tasks
from lithodask.digests import derive_seed, digest
from lithodask.errors import LithodaskError
from lithodask.features.context import FeatureSet
from lithodask.models.electrofacies import FaciesSamples, fit_clusters
from lithodask.models.facies_hints import hint
from lithodask.store.electrofacies import FaciesDescription, StoredElectrofacies
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord
from lithodask.wells.hole import PAD_CURVES
from lithodask.wells.logs import WellLogs, logs_of

MOST_WELLS = 300
MOST_SAMPLES = 30_000


def logs_of_rock(table: pa.Table, chosen: FeatureSet) -> WellLogs:
    """In bad hole the pad tools read mud, which would make an electrofacies of washouts."""
    logs = logs_of(table, chosen.curves)
    if "bad_hole" in table.column_names:
        is_bad = pc.fill_null(table["bad_hole"], False).to_numpy()
        logs.readings[np.ix_(is_bad, np.isin(chosen.canonical, PAD_CURVES))] = np.nan
    return logs


def _drawn(store: Store, well: WellRecord, chosen: FeatureSet, most: int) -> FaciesSamples:
    logs = logs_of_rock(store.wells.read((well.field, well.well)), chosen)
    return FaciesSamples.of(logs, chosen).drawn(most)


def _percentiles(readings: Array, chosen: FeatureSet, *percents: float) -> dict[str, list[float]]:
    """Of each of the rock's curves that has a reading."""
    columns = zip(chosen.curves, chosen.is_informative, readings.T, strict=True)
    return {
        curve: [float(f"{value:.4g}") for value in np.nanpercentile(column, percents)]
        for curve, is_used, column in columns
        if is_used and not np.isnan(column).all()
    }


def _described(
    samples: FaciesSamples, numbers: Array, chosen: FeatureSet
) -> list[FaciesDescription]:
    role = dict(zip(chosen.curves, chosen.canonical, strict=True))
    ranges = {role[c]: ends for c, ends in _percentiles(samples.readings, chosen, 5, 90).items()}
    low, high = ranges.get("GR", (0, 1))
    described = []
    for number, members in enumerate(np.bincount(numbers)):
        signature = _percentiles(samples.readings[numbers == number], chosen, 10, 50, 90)
        words = hint({role[curve]: own[1] for curve, own in signature.items()}, (low, high))
        share = round(float(members / len(numbers)), 4)
        described.append(FaciesDescription(str(number + 1), share, signature, words))
    return described


def _fitted(
    parts: list[FaciesSamples], chosen: FeatureSet, settings: dict[str, Any]
) -> StoredElectrofacies:
    samples = FaciesSamples.joined(parts)
    if not len(samples.values):
        raise LithodaskError("no well has a usable reading of the rock among `curves`")
    clusters = fit_clusters(samples, chosen, settings["count"], settings["seed"])
    facies = _described(samples, clusters.costs(samples).argmin(axis=1), chosen)
    # Rounded, so that the same wells give the same id on another machine.
    fit = digest(chosen.curves, (clusters.centres.round(2) + 0.0).tolist())[:6]
    created = datetime.now(UTC).isoformat(timespec="seconds")
    drawn = len(parts), len(samples.values)
    return StoredElectrofacies(fit, created, settings, *drawn, facies, clusters.save())


def fit_electrofacies(
    tasks: Tasks,
    store: Store,
    wells: Sequence[WellRecord],
    chosen: FeatureSet,
    settings: dict[str, Any],
) -> StoredElectrofacies:
    """Each of at most `MOST_WELLS` gives samples in proportion to how many it has."""
    drawn = sorted(wells, key=lambda well: derive_seed(settings["seed"], well.well))[:MOST_WELLS]
    rows = [max(well.readings.values(), default=1) for well in drawn]
    parts = [
        tasks.submit(_drawn, store, well, chosen, max(1, MOST_SAMPLES * own // sum(rows)))
        for well, own in zip(drawn, rows, strict=True)
    ]
    return tasks.call(_fitted, parts, chosen, settings)
