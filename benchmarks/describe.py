"""Labels added in the order of `export --format describe`: python -m benchmarks.describe

The ranking is the product's own. To be quick, the model is one small forest on the product's
features, less tops and neighbouring wells, with a sample every metre or two. Only depths that have
labels can be chosen, and the blind fold's wells never are. The method was chosen on folds 0 and 1.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from benchmarks.unlabelled import UNTUNED, DataSet, load
from lithodask.arrays import Array
from lithodask.cluster.tasks import Tasks
from lithodask.features.context import FeatureScaler, make_features
from lithodask.features.intervals import LENGTH, Intervals
from lithodask.features.outliers import Reference
from lithodask.kernels.extra_trees import grow_forest
from lithodask.kernels.forest import Forest
from lithodask.models.coverage import Coverage
from lithodask.models.electrofacies import FaciesClusters
from lithodask.project.fit_electrofacies import fit_electrofacies, logs_of_rock
from lithodask.wells.logs import class_numbers, logs_of

_FOREST = {"n_estimators": 20, "max_features": 0.2, "min_samples_split": 6, "max_samples": 3000}
_STEP = {"force2020": 1.0, "geolink": 2.0}  # metres between samples
_WELLS_TO_MATCH = {"force2020": 12, "geolink": 20}  # a fold of force2020 trains on only 18
_FIRST_WELLS = 3
# The metres that have been added when the model is trained again and the ranking made anew.
_INTERVAL_ROUNDS = (250, 500, 1000, 2000, 3500, 5000)
_WELL_ROUNDS = {"force2020": (2000, 4500, 8000, 12000), "geolink": (2500, 6000, 11000, 18000)}
_FIRST_LABELS = (100, 200, 500, 1000)  # metres, where there are none yet


@dataclass(frozen=True)
class Samples:
    """A data set's labelled samples, by well and depth."""

    features: Array
    readings: Array
    label: Array
    well: Array
    row: Array
    """In its well."""
    top: Array
    fold: Array

    def __getitem__(self, rows: Array) -> "Samples":
        return Samples(*(part[rows] for part in vars(self).values()))


def samples_of(data: DataSet, step: float) -> Samples:
    parts = []
    for number, well in enumerate(data.wells()):
        table = data.read(well)
        logs, label = logs_of(table, data.chosen.curves), class_numbers(table, data.field.classes)
        rows = np.unique(logs.depth // step, return_index=True)[1]
        rows = rows[(label[rows] >= 0) & data.chosen.readable(logs.readings)[rows]]
        own = make_features(logs, data.chosen)[rows], logs.readings[rows], label[rows]
        fold = np.full(len(rows), data.fold[" ".join(well.well.split())])
        parts.append(
            (*own, np.full(len(rows), number), rows, logs.depth[rows] // step * step, fold)
        )
    features, *others = map(np.concatenate, zip(*parts, strict=True))
    return Samples(FeatureScaler.of(features, squeeze=True).apply(features), *others)


@dataclass(frozen=True)
class Simulation:
    """Sets of labelled samples are masks of `pool`, and a choice is a list of its rows."""

    data: DataSet
    pool: Samples
    blind: Samples
    step: float
    seed: int

    def fit(self, labelled: Array) -> Forest:
        own, classes = self.pool[labelled], len(self.data.field.classes.names)
        return grow_forest(own.features, own.label, classes, _FOREST, self.seed)

    def accuracy(self, forest: Forest) -> float:
        return (forest.mean(self.blind.features).argmax(axis=1) == self.blind.label).mean()

    def wells(self) -> list[Array]:
        starts = np.unique(self.pool.well, return_index=True)[1]
        return np.split(np.arange(len(self.pool.well)), starts[1:])

    def intervals(self) -> list[Array]:
        """In the order of `summed`."""
        changes = np.diff(self.pool.well) | np.diff(self.pool.top // LENGTH).astype(int)
        return np.split(np.arange(len(self.pool.well)), np.flatnonzero(changes) + 1)

    def shuffled(self, choices: list[Array]) -> list[Array]:
        return [choices[n] for n in np.random.default_rng(self.seed).permutation(len(choices))]

    def summed(self, probabilities: Array, is_outlier: Array, labelled: Array) -> Intervals:
        top = self.pool.top
        columns = top, top + self.step, top, probabilities, is_outlier, labelled
        return Intervals.joined([Intervals.of(*(c[own] for c in columns)) for own in self.wells()])

    def coverage(self, forest: Forest, labelled: Array) -> Coverage:
        seen, flag_above = (
            self.pool.readings[labelled],
            self.data.field.settings.outliers.flag_above,
        )
        reference = Reference.of(seen[:: 1 + len(seen) // 3000], self.data.chosen.is_logarithmic)
        is_outlier = reference.scores(self.pool.readings, [20])[:, 0] > flag_above
        return Coverage(self.summed(forest.mean(self.pool.features), is_outlier, labelled), True)

    def electrofacies(self) -> Array:
        """Of each sample of the pool, fitted on its wells alone."""
        data, every, found = self.data, self.data.wells(), []
        wells = [every[number] for number in np.unique(self.pool.well)]
        settings = {"count": None, "seed": self.seed}
        fitted = fit_electrofacies(Tasks(), data.store, wells, data.chosen, settings)
        clusters = FaciesClusters.load(fitted.clusters)
        for well, own in zip(wells, self.wells(), strict=True):
            numbers = clusters.numbers(logs_of_rock(data.read(well), data.chosen))
            found.append(numbers[self.pool.row[own]])
        return np.concatenate(found)

    def added(self, labelled: Array, choices: list[Array], metres: float) -> Array:
        """With whole choices in order, until there are this many metres in all."""
        labelled, total = labelled.copy(), labelled.sum() * self.step
        for rows in choices:
            if total >= metres:
                break
            total += (~labelled[rows]).sum() * self.step
            labelled[rows] = True
        return labelled

    def first_wells(self, count: int) -> Array:
        return self.added(
            np.zeros(len(self.pool.well), bool), self.shuffled(self.wells())[:count], np.inf
        )


Order = Callable[[Simulation, Forest, Array], list[Array]]


def ranked_wells(own: Simulation, forest: Forest, labelled: Array) -> list[Array]:
    coverage, wells = own.coverage(forest, labelled), own.wells()
    return [wells[coverage.intervals.well[rows[0]]] for rows in coverage.ranked_wells(100)]


def ranked_intervals(own: Simulation, forest: Forest, labelled: Array) -> list[Array]:
    intervals = own.intervals()
    return [intervals[row] for row in own.coverage(forest, labelled).ranked_intervals(200)]


def random_intervals(own: Simulation, *_: object) -> list[Array]:
    """Whole ones, since scraps would spread the same metres over more places."""
    return own.shuffled([rows for rows in own.intervals() if len(rows) * own.step == LENGTH])


ORDERS: dict[str, Order] = {
    "Random wells": lambda own, *_: own.shuffled(own.wells()),
    "Shortest wells": lambda own, *_: sorted(own.wells(), key=len),
    "Ranked wells": ranked_wells,
    "Random intervals": random_intervals,
    "Ranked intervals": ranked_intervals,
}


def learning_curve(own: Simulation, order: Order, rounds: tuple[int, ...]) -> Array:
    """The blind accuracy with the first wells, and with each of these metres more."""
    labelled = own.first_wells(_FIRST_WELLS)
    forest, first = own.fit(labelled), labelled.sum() * own.step
    points = [(0.0, own.accuracy(forest))]
    for metres in rounds:
        labelled = own.added(labelled, order(own, forest, labelled), first + metres)
        forest = own.fit(labelled)
        points.append((labelled.sum() * own.step - first, own.accuracy(forest)))
    return np.interp([0, *rounds], *np.transpose(points))  # a whole well overshoots its round


def _metres_to_reach(target: float, metres: list[int], accuracy: Array) -> float:
    if not (accuracy >= target).any():
        return np.nan
    near = slice(max((at := int((accuracy >= target).argmax())) - 1, 0), at + 1)
    return float(np.interp(target, accuracy[near], metres[near]))


def _gain(accuracy: Array, by_chance: Array) -> str:
    """In points, over all rounds, with its standard error over the simulations."""
    gains = 100 * (accuracy - by_chance).mean(axis=1)
    return f"{gains.mean():+.1f} ± {gains.std(ddof=1) / len(gains) ** 0.5:.1f}"


def print_more_labels(name: str, simulations: list[Simulation]) -> None:
    first, matched = (
        [own.first_wells(count) for own in simulations]
        for count in (_FIRST_WELLS, _WELLS_TO_MATCH[name])
    )
    start, whole = (_STEP[name] * np.mean([*map(np.sum, each)]) for each in (first, matched))
    target = np.mean([s.accuracy(s.fit(m)) for s, m in zip(simulations, matched, strict=True)])
    print(f"\n{name}: {_WELLS_TO_MATCH[name]} random wells have {whole:,.0f} m and reach", end=" ")
    print(f"{target:.3f}. The first {_FIRST_WELLS} have {start:,.0f} m, which count in each total.")
    for kind, rounds in (("wells", _WELL_ROUNDS[name]), ("intervals", _INTERVAL_ROUNDS)):
        curves, rows = {}, []
        for title in (title for title in ORDERS if title.endswith(kind)):
            curves[title] = np.array(
                [learning_curve(s, ORDERS[title], rounds) for s in simulations]
            )
            mean = curves[title].mean(axis=0)
            needed = start + _metres_to_reach(target, [0, *rounds], mean)
            gain = _gain(curves[title][:, 1:], curves[f"Random {kind}"][:, 1:])
            reached = "Not reached" if np.isnan(needed) else f"{needed:,.0f} ({needed / whole:.0%})"
            rows.append([title, *mean, gain, reached])
        header = ["Order", *(f"+{m:,} m" for m in (0, *rounds)), "Points gained", "Metres needed"]
        print_table(f"Blind accuracy on {name}, adding {kind}", header, rows)


def _first_labels(own: Simulation) -> Iterator[list[float]]:
    """For random and then ranked intervals: the accuracies, and the electrofacies in the first."""
    facies, none = own.electrofacies(), np.zeros(len(own.pool.well), bool)
    shares = (facies[:, None] == np.arange(facies.max() + 1)).astype(np.float32)
    intervals, ranked = own.intervals(), Coverage(own.summed(shares, none, none), False)
    for choices in (random_intervals(own), [intervals[n] for n in ranked.ranked_intervals(200)]):
        sets = [own.added(none, choices, metres) for metres in _FIRST_LABELS]
        covered = (shares[sets[0]].sum(axis=0) * own.step >= 2).mean()
        yield [*(own.accuracy(own.fit(labelled)) for labelled in sets), covered]


def print_first_labels(name: str, simulations: list[Simulation]) -> None:
    random, ranked = np.array([[*_first_labels(own)] for own in simulations]).swapaxes(0, 1)
    rows = [
        [title, *own.mean(axis=0), _gain(own[:, :-1], random[:, :-1])]
        for title, own in (("Random intervals", random), ("Ranked intervals", ranked))
    ]
    header = ["Order", *(f"{metres:,} m" for metres in _FIRST_LABELS)]
    header += [f"Electrofacies with 2 m in the first {_FIRST_LABELS[0]} m", "Points gained"]
    print_table(f"Blind accuracy on {name}, from no labels", header, rows)


def main() -> None:
    parts = {"more": print_more_labels, "first": print_first_labels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts], help=f"From {[*parts]}.")
    parser.add_argument("--folds", nargs="+", type=int, default=UNTUNED, help="The blind ones.")
    parser.add_argument("--seeds", type=int, default=6, help="For each fold.")
    parser.add_argument("--stores", type=Path, help="A folder to keep the ingested wells in.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, step in _STEP.items():
            data = load(name, asked.stores or Path(scratch))
            samples, simulations = samples_of(data, step), []
            for fold in asked.folds:
                split = samples[samples.fold != fold], samples[samples.fold == fold]
                seeds = range(100 * fold, 100 * fold + asked.seeds)
                simulations += [Simulation(data, *split, step, seed) for seed in seeds]
            for part in asked.parts:
                parts[part](name, simulations)


if __name__ == "__main__":
    main()
