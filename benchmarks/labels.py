"""Bad hole and core depth shifts, on blind folds of the real wells, with quick fixed forests.

python -m benchmarks.labels bad-hole force2020 geolink
python -m benchmarks.labels gauge force2020
python -m benchmarks.labels core-shift force2020
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import f1_score

from benchmarks.common import config_of, data_folder, print_table
from lithodask.cluster.tasks import Tasks
from lithodask.commands.run import run
from lithodask.config.learning import Features
from lithodask.features.context import FeatureScaler, FeatureSet, make_features
from lithodask.features.washouts import with_washouts
from lithodask.job import Job, store_of
from lithodask.kernels.extra_trees import grow_forest
from lithodask.kernels.sampling import rare_share_for
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.training.core_shifts import estimate_shifts
from lithodask.training.drawing import feature_set_of
from lithodask.wells.hole import PAD_CURVES, section_gauge
from lithodask.wells.label_edits import rows_between
from lithodask.wells.logs import class_numbers, logs_of

TREATMENTS = ("nothing", "mask the pad readings", "leave the rows out", "simulate washouts")
_FOREST = {"n_estimators": 60, "max_features": 0.2, "min_samples_split": 6, "max_samples": 10_000}
_ROWS = 200_000


@dataclass(frozen=True)
class DataSet:
    name: str
    field: Field
    tables: dict[str, pa.Table]
    """Of the labelled wells."""

    @property
    def folds(self) -> dict[str, int]:
        given = pd.read_csv(data_folder() / self.name / "folds.csv")
        fold = {" ".join(well.split()): n for well, n in given[["well", "fold"]].to_numpy()}
        return {well: fold[" ".join(well.split())] for well in self.tables}


def data_set(name: str, folder: Path, *settings: str) -> DataSet:
    config = config_of(name, folder, "cluster.workers=1", *settings)
    with Job(config) as job:
        run(job, ["ingest"])
    store = store_of(config)
    (field,) = Fields(config, store).by_name.values()
    wells = {well.well: store.wells.read((well.field, well.well)) for well in field.candidates}
    return DataSet(name, field, wells)


def _blind_answers(data: DataSet, treatment: str, seeds: int) -> Iterator[pd.DataFrame]:
    """For each seed: a share of the labelled samples and all coal, weighed back to the whole."""
    curves, classes, folds = data.field.settings.curves, data.field.classes, data.folds
    chosen = FeatureSet(curves, coordinates=True, logarithmic=["RDEEP", "RMED"], borehole=["CALI"])
    step = -(-sum(sum(well.labels.values()) for well in data.field.candidates) // _ROWS)
    real, washed, columns, rng = [], [], [], np.random.default_rng(0)
    for well, table in data.tables.items():
        logs, label = logs_of(table, curves), class_numbers(table, classes)
        is_bad = table["bad_hole"].fill_null(False).to_numpy()
        is_coal = label == classes.names.index("Coal")
        kept = (is_coal | (np.arange(len(label)) % step == 0)) & (label >= 0)
        kept &= chosen.readable(logs.readings)
        if treatment == "mask the pad readings":
            masked = np.outer(is_bad, np.isin(curves, PAD_CURVES))
            logs = replace(logs, readings=np.where(masked, np.float32("nan"), logs.readings))
        real.append(make_features(logs, chosen)[kept])
        if treatment == "simulate washouts":
            washed.append(make_features(with_washouts(logs, chosen, rng), chosen)[kept])
        weight = np.where(is_coal, 1, step)
        own = {"well": well, "fold": folds[well], "label": label, "bad": is_bad, "weight": weight}
        columns.append(pd.DataFrame(own)[kept])
    features, rows = np.vstack(real + washed), pd.concat(columns, ignore_index=True)
    for seed in range(seeds):
        answer, chance = np.zeros(len(rows), int), np.random.default_rng(seed).random(len(rows))
        for fold in set(folds.values()):
            test = np.flatnonzero(rows["fold"] == fold)
            rate = (rows["fold"] != fold) * rows["weight"] / step
            rate *= ~rows["bad"] if treatment == "leave the rows out" else 1
            seen = np.flatnonzero(chance < rate)
            scaler, count = FeatureScaler.of(features[seen], True), len(classes.names)
            if washed:
                copies = np.flatnonzero(chance < rate * Features().washouts)
                seen = np.append(seen, len(rows) + copies)
            known = scaler.apply(features[seen]), rows["label"].to_numpy()[seen % len(rows)]
            forest = grow_forest(*known, count, _FOREST, seed, rare_share_for(True))
            answer[test] = forest.mean(scaler.apply(features[test])).argmax(axis=1)
        yield rows.assign(answer=answer)


def _bad_hole_scores(rows: pd.DataFrame, coal: int) -> dict[str, float]:
    def share(hit: pd.Series, among: pd.Series) -> float:
        return float(np.average(hit[among], weights=rows["weight"][among]))

    right, is_coal, is_bad = rows["answer"] == rows["label"], rows["label"] == coal, rows["bad"]
    f1 = f1_score(rows["label"], rows["answer"], average="macro", sample_weight=rows["weight"])
    return {
        "Accuracy": share(right, rows["label"] >= 0),
        "In bad hole": share(right, is_bad),
        "Macro F1": f1,
        "Coal recall": share(right, is_coal),
        "Coal recall in bad hole": share(right, is_coal & is_bad),
        "Coal precision there": share(right, is_bad & (rows["answer"] == coal)),
        "False coal there, %": 100 * share(rows["answer"] == coal, is_bad & ~is_coal),
        "In the rest, %": 100 * share(rows["answer"] == coal, ~is_bad & ~is_coal),
    }


def bad_hole(name: str, folder: Path, seeds: int) -> None:
    data = data_set(name, folder / name)
    coal, scores = data.field.classes.names.index("Coal"), {}
    for treatment in TREATMENTS:
        by_seed = [_bad_hole_scores(rows, coal) for rows in _blind_answers(data, treatment, seeds)]
        scores[treatment] = pd.DataFrame(by_seed).mean()
    table = pd.DataFrame(scores).T
    print_table(f"Bad hole in {name}", ["Treatment", *table.columns], table.itertuples())


def gauge(name: str, folder: Path, seeds: int) -> None:
    """How often the section's gauge is within an inch of the bit size, where that is known."""
    errors = []
    for table in data_set(name, folder / "sizes", "curves=[GR, CALI, BS]").tables.values():
        depth, caliper, size = (table[column].to_numpy() for column in ("depth", "CALI", "BS"))
        error = np.abs(section_gauge(depth, caliper) - size)
        errors.append(error[~np.isnan(error)])
    row = sum(len(own) > 0 for own in errors), float((np.concatenate(errors) < 1).mean())
    print_table(f"Gauge in {name}", ["Wells", "Samples within an inch"], [row])


def _cut_into_cores(
    table: pa.Table, shifted_share: float, rng: np.random.Generator
) -> tuple[pa.Table, list[list]]:
    """The well with its labels as cores of 20 to 50 m, and each one's true shift, top and base."""
    depth, has_label = table["depth"].to_numpy(), table["label"].is_valid().to_numpy()
    source, cores, top = np.full(len(depth), -1), [], depth[has_label][0] + 4
    while (base := top + rng.uniform(20, 50)) < depth[has_label][-1] - 4:
        shift = rng.uniform(-3, 3) * (rng.random() < shifted_share)
        rows = rows_between(depth, top - shift, base - shift)
        true_rows = np.interp(depth[rows] + shift, depth, np.arange(len(depth))).round().astype(int)
        if len(true_rows) and has_label[true_rows].mean() > 0.9:
            source[rows] = true_rows
            cores.append([shift, top - shift, base - shift])
        top = base + 7
    labels = table["label"].take(pa.array(source, mask=source < 0))
    return table.set_column(table.column_names.index("label"), "label", labels), cores


def _found_shifts(data: DataSet, shifted_share: float, seed: int) -> pd.DataFrame:
    rng, tables, wells = np.random.default_rng(seed), {}, []
    for well in data.field.candidates:
        tables[well.field, well.well], cores = _cut_into_cores(
            data.tables[well.well], shifted_share, rng
        )
        wells.append(replace(well, cores=cores))  # the true shift stands in for the name
    chosen = feature_set_of(wells, data.field.settings, {})
    found = estimate_shifts(Tasks(), tables.__getitem__, wells, chosen, data.field.classes)
    rows = []
    for number, well in enumerate(wells):
        moved = {core["top"]: core["shift"] for core in found.get(well.well, ())}
        labels = tables[well.field, well.well]
        for shift, top, base in well.cores:
            own = labels["label"][rows_between(labels["depth"].to_numpy(), top, base)]
            has_boundary = len(own.drop_null().unique()) > 1
            rows.append((well.well, number % 2 == 0, shift, moved.get(top, 0), has_boundary))
    return pd.DataFrame(rows, columns=["well", "fitted", "true", "moved", "has_boundary"])


def _shift_scores(cores: pd.DataFrame) -> Iterator[str]:
    is_shifted, error = cores["true"] != 0, (cores["moved"] - cores["true"]).abs()
    with_boundary = cores["has_boundary"]
    for hit, among in (
        (error <= 0.3, is_shifted & with_boundary),
        (error > (cores["true"].abs() + 0.3), is_shifted & with_boundary),
        (error < 0.3, ~is_shifted),
        (error < 0.3, ~is_shifted & with_boundary),
    ):
        yield f"{hit[among].mean():.1%} of {among.sum():,}" if among.any() else "-"


def core_shift(name: str, folder: Path, seeds: int) -> None:
    """Known shifts of up to 3 m. A well whose own labels are off the logs is also set apart."""
    data, rows = data_set(name, folder / name), []
    found = {
        share: pd.concat(_found_shifts(data, share, 100 + seed) for seed in range(seeds))
        for share in (0, 0.5, 1)
    }
    usual = found[0][found[0]["has_boundary"]].groupby("well")["moved"].median()
    print(f"Wells whose own labels are moved, in metres: {usual[usual != 0].to_dict()}")
    for share, cores in found.items():
        in_place = cores[cores["well"].map(usual).fillna(0) == 0]
        parts = {
            "all": cores,
            "but those": in_place,
            "nor fitted to": in_place[~in_place["fitted"]],
        }
        rows += [(f"{share:.0%}", wells, *_shift_scores(own)) for wells, own in parts.items()]
    header = ["Shifted", "Wells", "Back within 0.3 m", "Made worse", "Unshifted that stay"]
    print_table(f"Core shifts in {name}", [*header, "Of those with a boundary"], rows)


def main() -> None:
    studies = {"bad-hole": bad_hole, "gauge": gauge, "core-shift": core_shift}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("sets", nargs="+", choices=["force2020", "geolink"])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--stores", type=Path, help="a folder in which to keep the ingested wells")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.sets:
            studies[given.study](name, given.stores or Path(scratch), given.seeds)


if __name__ == "__main__":
    main()
