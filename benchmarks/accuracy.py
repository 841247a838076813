"""Accuracy with the default settings: python -m benchmarks.accuracy [PART...]"""

import itertools
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import Client
from sklearn.metrics import f1_score

from benchmarks.blind import ABLATIONS, Fold, ablated, blind_answers, trained_model
from benchmarks.common import config_of, data_folder, ingested, print_table
from lithodask.arrays import Array
from lithodask.cluster.start import start_cluster
from lithodask.cluster.tasks import Tasks
from lithodask.commands.compare import compare
from lithodask.config.cluster import Cluster
from lithodask.config.experiments import CONTENDERS
from lithodask.job import Job, store_of
from lithodask.models import KINDS
from lithodask.models.svm import Svm
from lithodask.training.cross_validation import CrossValidation, Removal
from lithodask.training.drawing import load_training_set
from lithodask.training.penalty import cost_matrix
from lithodask.training.race import BITS, Race, genetic_search, point_of
from lithodask.training.scoring import SearchResults, calibration_error, thin_bed_scores

_BLIND_SETS = {
    "geolink with tops": ["geolink"],
    "geolink": ["geolink", "tops=[]"],
    "force2020": ["force2020"],
    "ordos": ["ordos"],
    "cao2018": ["cao2018"],
}


@dataclass(frozen=True)
class Pooled:
    """The blind answers of all folds. A sample with no answer is wrong, at the greatest penalty."""

    samples: pd.DataFrame
    reported: float
    classes: list[str]
    costs: Array | None

    def accuracy(self, variant: str) -> float:
        return float((self.samples[variant] == self.samples.truth).mean())

    def macro_f1(self, variant: str) -> float:
        truth, answer = self.samples.truth, self.samples[variant]
        return f1_score(truth, answer, labels=truth.unique(), average="macro", zero_division=0)

    def calibration(self, variant: str) -> str:
        """With it, and without."""
        variants = variant, f"{variant}, without calibration".removeprefix("default, ")
        errors = (
            calibration_error(
                self.samples[f"{each}: confidence"].to_numpy(),
                (self.samples[each] == self.samples.truth).to_numpy(),
            )
            for each in variants
        )
        return "{:.3f} ({:.3f})".format(*errors)

    def recall(self, variant: str, name: str) -> float | str:
        if name not in self.classes:
            return ""
        own = self.samples[self.samples.truth == self.classes.index(name)]
        return float((own[variant] == own.truth).mean())

    def thin_beds(self, variant: str) -> dict[str, int]:
        columns = self.samples[[variant, "truth", "well", "middle", "thickness"]]
        columns = columns.assign(well=pd.factorize(columns.well)[0])
        return thin_bed_scores(*(column.to_numpy() for _, column in columns.items()))

    def penalty(self, variant: str) -> float | str:
        if self.costs is None:
            return ""
        costs = np.column_stack([self.costs, self.costs.max(axis=1)])
        return float(costs[self.samples.truth, self.samples[variant]].mean())


def _folds(client: Client, name: str, store: Path, *more: str) -> dict[str, list[Fold]]:
    """By field: the folds of the data set's folds.csv, or else each well in turn."""
    config, folds, listed = config_of(name, store, *more), {}, data_folder() / name / "folds.csv"
    for field in ingested(client, config):
        wells = field.labelled
        numbers = list(range(len(wells)))
        if listed.exists():
            given = pd.read_csv(listed)[["well", "fold"]].to_numpy()
            fold_of = {" ".join(well.split()): fold for well, fold in given}
            numbers = [fold_of[" ".join(well.well.split())] for well in wells]
        pairs = list(zip(wells, numbers, strict=True))
        folds[field.name] = [
            Fold(
                store_of(config),
                field.settings,
                [well for well, number in pairs if number != held_out],
                [well for well, number in pairs if number == held_out],
            )
            for held_out in sorted(set(numbers))
        ]
    return folds


def _blind_fold(fold: Fold, penalty: bytes | None) -> tuple[pd.DataFrame, float]:
    model, held_out = trained_model(fold)
    return blind_answers(fold, model, penalty), held_out["accuracy"]


def _blind_sets(
    client: Client, scratch: Path, names: Sequence[str]
) -> Iterator[tuple[str, Pooled]]:
    tasks = Tasks(client)
    for number, title in enumerate(names):
        name, *settings = _BLIND_SETS[title]
        matrix = data_folder() / name / "penalty.csv"
        penalty = matrix.read_bytes() if matrix.exists() else None
        fields = _folds(client, name, scratch / str(number), *settings)
        for field, folds in fields.items():
            futures = [tasks.submit(_blind_fold, fold, penalty) for fold in folds]
            answers, reported = zip(*tasks.result(futures), strict=True)
            mean, classes = np.average(reported, weights=[*map(len, answers)]), folds[0].classes
            pooled = Pooled(pd.concat(answers), mean, classes.names, cost_matrix(penalty, classes))
            yield title if len(fields) == 1 else field, pooled


def _print_blind(sets: dict[str, Pooled]) -> None:
    def table(title: str, rows: dict[str, Callable[[Pooled], object]]) -> None:
        print_table(title, ["", *sets], ([n, *map(row, sets.values())] for n, row in rows.items()))

    def beds(pooled: Pooled, variant: str, part: str, whole: str) -> str:
        counts = pooled.thin_beds(variant)
        return f"{counts[part]} of {counts[whole]}"

    def both(variant: str, pooled: Pooled) -> str:
        return f"{pooled.accuracy(variant):.3f} / {pooled.macro_f1(variant):.3f}"

    gamma, plain = "gamma ray only", "without rare odds"
    rows: dict[str, Callable[[Pooled], object]] = {
        "Samples": lambda p: len(p.samples),
        "Accuracy": lambda p: p.accuracy("default"),
        "Reported by run": lambda p: p.reported,
        "Macro-F1": lambda p: p.macro_f1("default"),
        "Calibration error (uncalibrated)": lambda p: p.calibration("default"),
        "Penalty": lambda p: p.penalty("default"),
        "Penalty with the matrix": lambda p: p.penalty("least cost"),
        "Thin beds found": lambda p: beds(p, "default", "found", "labelled"),
        "The same without rare odds": lambda p: beds(p, plain, "found", "labelled"),
        "Predicted thin beds that are real": lambda p: beds(p, "default", "confirmed", "predicted"),
        "Gamma ray only: accuracy": lambda p: p.accuracy(gamma),
        "Gamma ray only: sandstone recall": lambda p: p.recall(gamma, "Sandstone"),
        "Gamma ray only: calibration error": lambda p: p.calibration(gamma),
        "No density or neutron: accuracy": lambda p: p.accuracy("no density or neutron"),
        "No gamma ray: accuracy": lambda p: p.accuracy("no gamma ray"),
    }
    table("Blind wells", rows)
    variants = ["default", "without smoothing", "without balance", plain]
    variants += [f"{name} alone" for name in KINDS]
    table("The blend: accuracy / macro-F1", {v: partial(both, v) for v in variants})


def blind(client: Client, scratch: Path, names: Sequence[str] = tuple(_BLIND_SETS)) -> None:
    _print_blind(dict(_blind_sets(client, scratch, names)))


def ablation(client: Client, scratch: Path) -> None:
    """What each kind of feature gives one quick, untuned forest."""
    tasks, sets = Tasks(client), {}
    for name in ("geolink", "force2020", "ordos", "cao2018"):
        for field, folds in _folds(client, name, scratch / name).items():
            answers = pd.concat(tasks.result([tasks.submit(ablated, fold) for fold in folds]))
            sets[field if name == "ordos" else name] = Pooled(answers, np.nan, [], None)
    rows = (
        [part, *(f"{p.accuracy(part):.3f} / {p.macro_f1(part):.3f}" for p in sets.values())]
        for part in ABLATIONS
    )
    print_table("The features: accuracy / macro-F1", ["", *sets], rows)


def _compared(client: Client, store: Path, *settings: str) -> None:
    with Job(config_of("ordos", store, *settings), given_client=client) as job:
        for table in compare(job).tables:
            print_table(f"{table.field}: {table.title}", table.header, table.rows)
    splits = pd.read_parquet(store / "compare/splits.parquet").query("protocol == 'paper'")
    best = splits.groupby(["field", "model", "outliers"])["accuracy"].max().reset_index()
    print_table("The luckiest split", list(best), best.to_numpy().tolist())


def papers(client: Client, scratch: Path) -> None:
    for model, protocols in (("lithodask", "[paper]"), ("coarse_to_fine", "[paper, rows]")):
        settings = f"models: [{model}], protocols: {protocols}, outliers: lof, repeats: 20"
        _compared(client, scratch, f"compare={{{settings}, validation_curves: false}}")


def baselines(client: Client, scratch: Path) -> None:
    models = [model for model in CONTENDERS if model != "lithodask"]
    settings = f"models: {models}, protocols: [paper, rows], repeats: 3"
    _compared(client, scratch, f"compare={{{settings}}}", "validation.folds=3")


def genetic(client: Client, scratch: Path) -> None:
    """The second paper's claim, under its protocol: own readings and random rows."""
    config = config_of("ordos", scratch, "features.context=false", "validation.split=rows")
    rows = []
    for field in ingested(client, config):
        tasks, search = Tasks(client), field.settings.search.of("svm")
        data = load_training_set(tasks, store_of(config).wells.read, field.labelled, field.settings)
        cv = CrossValidation.of(tasks, data, field.settings)
        genes = np.linspace(0, 2**BITS - 1, 16).round()
        grid = [point_of(genome, search) for genome in itertools.product(genes, repeat=2)]
        tallies = Race.of(cv, Svm, search, *Svm.levels(cv.classes.groups), Removal()).score(grid)
        found = [
            genetic_search(replace(cv, seed=n), Svm, search, Removal())["svm"] for n in range(5)
        ]
        best = [float(trials.accuracy().max()) for trials in found]
        scored = int(np.median([len(trials.history["tried"]) for trials in found]))
        exhaustive = float(SearchResults([], tallies).accuracy().max())
        rows.append([field.name, exhaustive, len(grid), float(np.median(best)), min(best), scored])
    header = ["Field", "Grid's best", "Points", "Genetic, median of 5 seeds", "Worst", "Points"]
    print_table("The genetic search against an exhaustive grid", header, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (blind, ablation, papers, baselines, genetic)}
    with start_cluster(Cluster()) as client:
        for name in sys.argv[1:] or parts:
            with tempfile.TemporaryDirectory() as scratch:
                parts[name](client, Path(scratch))
