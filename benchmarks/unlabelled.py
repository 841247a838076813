"""Answers with no labels, on real wells: python -m benchmarks.unlabelled

The settings were chosen on folds 0 and 1 of geolink, so folds 2 and 3 are also reported alone.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.common import config_of, data_folder, ingested, print_table
from lithodask.cluster.start import start_cluster
from lithodask.cluster.tasks import Tasks
from lithodask.config.cluster import Cluster
from lithodask.features.blocking import BlockedWell
from lithodask.features.context import FeatureSet, linearised
from lithodask.features.neighbours import outline_of
from lithodask.job import store_of
from lithodask.models.electrofacies import FaciesClusters
from lithodask.project.field import Field
from lithodask.project.fit_electrofacies import fit_electrofacies, logs_of_rock
from lithodask.project.pick_tops import TopNeighbours, held_out_picks
from lithodask.project.picking_score import listed_tops, picking_score, wells_to_hold_out
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord
from lithodask.training.drawing import feature_set_of
from lithodask.wells.logs import class_numbers, logs_of

UNTUNED = (2, 3)
SEEDS = range(3)


@dataclass(frozen=True)
class DataSet:
    store: Store
    field: Field
    chosen: FeatureSet
    fold: dict[str, int]

    def wells(self, folds: tuple[int, ...] = (0, 1, 2, 3)) -> list[WellRecord]:
        records = (entry.record for entry in self.field.wells)
        return [well for well in records if self.fold.get(" ".join(well.well.split())) in folds]

    def read(self, well: WellRecord) -> pa.Table:
        return self.store.wells.read((well.field, well.well))


def load(name: str, folder: Path) -> DataSet:
    config = config_of(name, folder / name)
    with start_cluster(Cluster(workers=1)) as client:
        (field,) = ingested(client, config)
    folds = pd.read_csv(data_folder() / name / "folds.csv")
    fold = {" ".join(well.split()): number for well, number in folds[["well", "fold"]].to_numpy()}
    chosen = feature_set_of([entry.record for entry in field.wells], field.settings, {})
    return DataSet(store_of(config), field, chosen, fold)


def electrofacies_row(data: DataSet, wells: list[WellRecord]) -> list[object]:
    """Both methods are fitted on all samples' logs, and scored on every third labelled one."""
    tables, chosen = [*map(data.read, wells)], data.chosen
    label = np.concatenate([class_numbers(table, data.field.classes) for table in tables])
    well = np.repeat(np.arange(len(wells)), [*map(len, tables)])
    readings = np.vstack([logs_of(table, chosen.curves).readings for table in tables])
    logs = linearised(readings, chosen.is_logarithmic)[:, chosen.is_informative]
    logs, readable = (
        np.nan_to_num((logs - np.nanmean(logs, 0)) / np.nanstd(logs, 0)),
        chosen.readable(readings),
    )
    scored, found = np.flatnonzero((label >= 0) & readable)[::3], []
    for seed in SEEDS:
        fitted = fit_electrofacies(Tasks(), data.store, wells, chosen, {"count": 12, "seed": seed})
        clusters = FaciesClusters.load(fitted.clusters)
        ours = np.concatenate([clusters.numbers(logs_of_rock(table, chosen)) for table in tables])
        drawn = logs[readable][:: max(1, readable.sum() // 30_000)]
        plain = KMeans(12, n_init=6, random_state=seed).fit(drawn).predict(logs)
        found.append(
            [
                adjusted_mutual_info_score(truth[scored], own[scored])
                for truth in (label, well)
                for own in (ours, plain)
            ]
            + [np.count_nonzero(np.diff(own[readable])) for own in (ours, plain)]
        )
    pairs = np.mean(found, axis=0).reshape(3, 2)
    return [
        *(f"{ours:.3f} / {plain:.3f} = {ours / plain:.2f}" for ours, plain in pairs[:2]),
        f"{pairs[2, 1] / pairs[2, 0]:.1f}",
    ]


class Picker:
    """Picks the tops of some of a data set's wells from those of others. Wells are numbers."""

    def __init__(self, data: DataSet, located: bool = True):
        self.data, self.chosen = data, replace(data.chosen, coordinates=located)
        self.wells = [well for well in data.wells() if well.tops]
        logs = (logs_of(data.read(well), self.chosen.curves) for well in self.wells)
        self.blocked = [BlockedWell.of(each, data.chosen) for each in logs]
        self.locations = np.array([each.location for each in self.blocked])
        self.outlines = np.array([*map(outline_of, self.blocked)])
        self.given = [*map(listed_tops, self.wells)]
        self.folds = np.array([data.fold[well.well] for well in self.wells])

    def km_from(self, well: int) -> np.ndarray:
        return np.hypot(*(self.locations - self.locations[well]).T).clip(min=10) / 1000

    def _neighbours(self, lenders: np.ndarray) -> TopNeighbours:
        wells = [self.wells[number] for number in lenders]
        keys = [((well.field, well.well), "") for well in wells]
        found = TopNeighbours(self.chosen, keys, self.locations[lenders], self.outlines[lenders])
        tested = [held_out_picks(w, self.data.store, found) for w in wells_to_hold_out(wells)]
        return found.scored(picking_score(tested))

    def tops(self, blind: np.ndarray, lenders: np.ndarray) -> Iterator[dict[str, object]]:
        """A row for each top that is given within the logs, or picked, in the blind wells."""
        neighbours, given = self._neighbours(lenders), self.given
        for at in blind:
            picks = neighbours.pick(self.data.store, self.data.read(self.wells[at]))
            picked = {p.top.key[1]: p for p in picks if p.is_clear and p.top.level != "base"}
            (top, base), km = self.blocked[at].depth[[0, -1]], self.km_from(at)
            inside = {name for name, depth in given[at].items() if top < depth < base}
            for name in sorted(inside | picked.keys()):
                having = [n for n in lenders[np.argsort(km[lenders])] if name in given[n]][:12]
                depths, true = [given[n][name] for n in having], given[at].get(name, np.nan)
                guess = np.average(depths, weights=km[having] ** -2) if having else np.nan
                pick = picked.get(name)
                yield {
                    "fold": self.folds[at],
                    "inside": name in inside,
                    "picked": bool(pick),
                    "error": abs(pick.top.depth - true) if pick else np.nan,
                    "uncertainty": pick.uncertainty if pick else np.nan,
                    "widening": neighbours.widening,
                    "baseline": abs(guess - true),
                }

    def by_fold(self) -> pd.DataFrame:
        splits = (map(np.flatnonzero, (self.folds == n, self.folds != n)) for n in range(4))
        return pd.DataFrame(row for split in splits for row in self.tops(*split))

    def in_small_fields(self, lenders: int, seed: int = 1) -> pd.DataFrame:
        """Each has 4 blind wells, drawn with the lenders from the 12 or 40 about a random well."""
        random, rows = np.random.default_rng(seed), []
        for size in (12, 40) * 10:
            near = np.argsort(self.km_from(random.integers(len(self.wells))))[:size]
            drawn = random.permutation(near)
            rows += self.tops(drawn[:4], drawn[4 : 4 + lenders])
        return pd.DataFrame(rows)


def tops_row(tops: pd.DataFrame) -> list[object]:
    picked = tops[tops.picked]
    scored, listed = picked[picked.inside], picked.dropna(subset="error")
    error, baseline = scored.error.median(), scored.baseline.median()
    shares = (
        len(scored) / tops.inside.sum(),
        (scored.error <= 5).mean(),
        (scored.error > 50).mean(),
        (listed.error <= listed.uncertainty).mean(),
        picked.error.isna().mean(),
        (len(listed) - len(scored)) / len(picked),
    )
    medians = f"{error:.1f} m / {baseline:.0f} m = 1/{baseline / error:.0f}"
    return [tops.inside.sum(), medians, *(f"{share:.0%}" for share in shares)]


def print_electrofacies(force: DataSet, geolink: DataSet) -> None:
    header = ["Wells", "With the labels", "With the well's name", "Times fewer boundaries"]
    rows = [
        ["force2020", *electrofacies_row(force, force.wells())],
        ["geolink", *electrofacies_row(geolink, geolink.wells())],
        ["geolink, folds 2 and 3", *electrofacies_row(geolink, geolink.wells(UNTUNED))],
    ]
    print_table("12 electrofacies / k-means: adjusted mutual information", header, rows)


def print_tops(_: DataSet, geolink: DataSet) -> None:
    picker = Picker(geolink)
    tops, unlocated = picker.by_fold(), Picker(geolink, located=False).by_fold()
    header = ["Blind wells", "Tops", "Median error / interpolated", "Picked", "Within 5 m"]
    header += ["Over 50 m off", "Within the uncertainty", "Not listed", "Listed beyond the logs"]
    rows = [
        ["All", *tops_row(tops)],
        ["Folds 2 and 3", *tops_row(tops[tops.fold.isin(UNTUNED)])],
        ["All, with no coordinates", *tops_row(unlocated)],
        ["All, uncertainty up to 30 m", *tops_row(tops.assign(picked=tops.uncertainty <= 30))],
    ]
    small = {lenders: picker.in_small_fields(lenders) for lenders in (7, 3, 1)}
    rows += [[f"Fields with tops in {count}", *tops_row(own)] for count, own in small.items()]
    print_table("Picked tops on geolink", header, rows)
    for count, own in small.items():
        within = (own.error <= own.uncertainty / own.widening)[own.error.notna()].mean()
        print(f"With tops in {count}, {within:.0%} lie within the uncertainty before it is widened")
    bands = pd.cut(tops.uncertainty, [0, 30, 120, np.inf])
    rows = [[band, *tops_row(own)] for band, own in tops.groupby(bands, observed=True)]
    print_table("By their uncertainty in metres", header, rows)


def main() -> None:
    parts = {"electrofacies": print_electrofacies, "tops": print_tops}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts], help=f"From {[*parts]}.")
    parser.add_argument("--stores", type=Path, help="A folder to keep the ingested wells in.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = [load(name, asked.stores or Path(scratch)) for name in ("force2020", "geolink")]
        for name in asked.parts:
            parts[name](*data)


if __name__ == "__main__":
    main()
