"""Accuracy with the default settings: python -m benchmarks.accuracy [PART...]"""

import itertools
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import Client
from sklearn.metrics import f1_score

from benchmarks.blind import Fold, default_model, feature_ablation
from benchmarks.common import config_of, data_folder, ingested, print_table
from lithodask.arrays import Array
from lithodask.cluster.start import start_cluster
from lithodask.cluster.tasks import Tasks
from lithodask.commands.compare import compare
from lithodask.config.cluster import Cluster
from lithodask.config.experiments import CONTENDERS
from lithodask.job import Job, store_of
from lithodask.models.svm import Svm
from lithodask.training.cross_validation import CrossValidation, Removal
from lithodask.training.drawing import load_training_set
from lithodask.training.penalty import cost_matrix
from lithodask.training.race import BITS, Race, genetic_search, point_of
from lithodask.training.scoring import SearchResults, calibration_error


@dataclass(frozen=True)
class Pooled:
    """A sample with no answer counts as wrong, at the greatest penalty."""

    truth: Array
    answers: dict[str, Array]
    reported: float
    costs: Array | None

    def accuracy(self, variant: str) -> float:
        return float((self.answers[variant][0] == self.truth).mean())

    def macro_f1(self, variant: str) -> float:
        answer, labels = self.answers[variant][0], np.unique(self.truth)
        return float(f1_score(self.truth, answer, labels=labels, average="macro", zero_division=0))

    def calibration(self, variant: str) -> float:
        answer, confidence = self.answers[variant][:2]
        return calibration_error(confidence, answer == self.truth)

    def penalty(self, variant: str) -> float | str:
        if self.costs is None or variant not in self.answers:
            return ""
        costs = np.column_stack([self.costs, self.costs.max(axis=1)])
        return float(costs[self.truth, self.answers[variant][0].astype(int)].mean())


def _folds(client: Client, name: str, store: Path, *more: str) -> dict[str, list[Fold]]:
    """force2020's folds are given; the others leave one well out."""
    config, folds = config_of(name, store, *more), {}
    given = pd.read_csv(data_folder() / "force2020/folds.csv")
    fold_of = {" ".join(well.split()): fold for well, fold in given[["well", "fold"]].to_numpy()}
    for field in ingested(client, config):
        wells = field.labelled
        numbers = [fold_of[" ".join(w.well.split())] for w in wells if name == "force2020"]
        pairs = list(zip(wells, numbers or range(len(wells)), strict=True))
        folds[field.name] = [
            Fold(
                store_of(config),
                field.settings,
                [well for well, number in pairs if number != held_out],
                [well for well, number in pairs if number == held_out],
            )
            for held_out in sorted({number for _, number in pairs})
        ]
    return folds


def _pooled(client: Client, folds: list[Fold], penalty: bytes | None, in_depth: bool) -> Pooled:
    tasks = Tasks(client)
    models = [tasks.submit(default_model, fold, penalty, in_depth) for fold in folds]
    ablations = tasks.result([tasks.submit(feature_ablation, fold) for fold in folds if in_depth])
    results = tasks.result(models)
    answers = {v: np.hstack([r["answers"][v] for r in results]) for v in results[0]["answers"]}
    for variant in ablations[0] if ablations else ():
        answers[f"forest: {variant}"] = np.concatenate([a[variant] for a in ablations])[None]
    reported = np.average(
        [r["reported"] for r in results], weights=[len(r["truth"]) for r in results]
    )
    truth = np.concatenate([result["truth"] for result in results])
    return Pooled(truth, answers, float(reported), cost_matrix(penalty, folds[0].classes))


def blind(client: Client, scratch: Path) -> None:
    penalty = (data_folder() / "force2020/penalty.csv").read_bytes()
    located = _folds(client, "force2020", scratch / "located")["north-sea"]
    plain = _folds(client, "force2020", scratch / "plain", "features.coordinates=null")["north-sea"]
    small = _folds(client, "ordos", scratch / "ordos") | _folds(client, "cao2018", scratch / "cao")
    sets = {"force2020": _pooled(client, plain, penalty, True)}
    sets |= {name: _pooled(client, folds, None, True) for name, folds in small.items()}
    every = {"force2020 with coordinates": _pooled(client, located, penalty, False), **sets}
    print_table(
        "Blind wells",
        [
            *("Data", "Samples", "Accuracy", "Reported by run", "Macro-F1", "Calibration error"),
            *("Penalty", "Penalty with the matrix", "Marked outside training"),
        ],
        (
            [
                *(name, len(p.truth), p.accuracy("default"), p.reported, p.macro_f1("default")),
                *(p.calibration("default"), p.penalty("default"), p.penalty("least cost")),
                float(p.answers["default"][2].mean()),
            ]
            for name, p in every.items()
        ),
    )
    variants = [v for v in sets["DGF"].answers if not v.startswith(("lacking", "without calib"))]
    print_table(
        "Ablation: accuracy / macro-F1",
        ["Variant", *sets],
        [
            [v, *(f"{p.accuracy(v):.3f} / {p.macro_f1(v):.3f}" for p in sets.values())]
            for v in variants
        ]
        + [
            [
                "calibration error without calibration",
                *(p.calibration("without calibration") for p in sets.values()),
            ]
        ],
    )
    curves = dict.fromkeys(v for p in sets.values() for v in p.answers if v.startswith("lacking"))
    print_table(
        "Accuracy of a well that lacks a curve: with its estimate (without)",
        ["Curve", *sets],
        (
            [
                variant.removeprefix("lacking "),
                *(
                    f"{p.accuracy(variant):.3f} ({p.accuracy(f'{variant}, no estimate'):.3f})"
                    if variant in p.answers
                    else ""
                    for p in sets.values()
                ),
            ]
            for variant in curves
            if "," not in variant
        ),
    )


def _compared(client: Client, store: Path, *settings: str) -> None:
    with Job(config_of("ordos", store, *settings), given_client=client) as job:
        for table in compare(job).tables:
            print_table(f"{table.field}: {table.title}", table.header, table.rows)
    splits = pd.read_parquet(store / "compare/splits.parquet").query("protocol == 'paper'")
    best = splits.groupby(["field", "model", "outliers"])["accuracy"].max().reset_index()
    print_table("The luckiest split", list(best), best.to_numpy().tolist())


def papers(client: Client, scratch: Path) -> None:
    settings = "models: [coarse_to_fine, lithodask], protocols: [paper, rows], outliers: lof"
    _compared(client, scratch, f"compare={{{settings}, repeats: 20, validation_curves: false}}")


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
    parts = {part.__name__: part for part in (blind, papers, baselines, genetic)}
    with start_cluster(Cluster()) as client:
        for name in sys.argv[1:] or parts:
            with tempfile.TemporaryDirectory() as scratch:
                parts[name](client, Path(scratch))
