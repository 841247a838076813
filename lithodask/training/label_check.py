"""Finding wells whose labels contradict those of the rest, and spoil the model for them."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.cluster.tasks import Future, Tasks
from lithodask.digests import derive_seed
from lithodask.kernels.extra_trees import grow_forest
from lithodask.training.outliers import SMALL_FOREST
from lithodask.training.samples import FEWEST_WELLS, TrainingSet

_ROWS_PER_WELL = 500
_MOST_FOLDS = 8
_MOST_SUSPECTS = 4  # tried in one round
_FEWEST_ROWS = 30
_LEAST_SHARE = 0.01  # of all rows; a smaller well cannot move the model
_LEAST_KAPPA = 0.3  # where wells agree less than this, none stands out
_CHANCE_AUC = 0.53
_REVERSED_AUC = 0.3
_LEAST_GAIN = 0.015  # in the mean probability that the other wells' labels get


@dataclass(frozen=True)
class _CheckedSamples(Sized):
    features: Array
    label: Array
    well: Array
    fold: Array
    classes: int


@dataclass(frozen=True)
class _Agreement:
    """How one well's labels compare with the answers of a model that never saw it."""

    rows: int
    accuracy: float
    probability: float
    kappa: float
    ranked_wrongly: bool | None
    expected: float
    """Its accuracy if each class were found as often as in the other wells."""


def _draw(data: TrainingSet) -> _CheckedSamples:
    samples, features, classes = data.samples, data.samples.features, len(data.classes.names)
    pool = np.flatnonzero(samples.weight > 0)
    wells = np.split(pool, np.flatnonzero(np.diff(samples.well[pool])) + 1)
    rows = np.concatenate([own[:: -(-len(own) // _ROWS_PER_WELL)] for own in wells])
    fold = np.unique(samples.group[rows], return_inverse=True)[1] % _MOST_FOLDS
    return _CheckedSamples(
        features[rows], samples.label[rows].astype(int), samples.well[rows], fold, classes
    )


def _folds(rows: _CheckedSamples, without: list[int]) -> list[int]:
    return np.unique(rows.fold[~np.isin(rows.well, without)]).tolist()


def _held_out(rows: _CheckedSamples, fold: int, without: list[int], seed: int) -> Array:
    """A small forest's probabilities for a fold; NaN for a class that it has barely seen."""
    training = np.flatnonzero((rows.fold != fold) & ~np.isin(rows.well, without))
    labels = rows.label[training]
    forest = grow_forest(rows.features[training], labels, rows.classes, SMALL_FOREST, seed)
    is_known = np.bincount(labels, minlength=rows.classes) >= _FEWEST_ROWS / 3
    return np.where(is_known, forest.mean(rows.features[rows.fold == fold]), np.nan)


def _is_ranked_wrongly(probabilities: Array, label: Array) -> bool | None:
    """Whether the logs put the well's classes in no order, or two large ones the wrong way round.

    This is the area under the ROC curve for each pair of classes, which stays high in a well
    whose tools are calibrated differently. None where nearly all samples have one class.
    """
    if np.bincount(label).max() > 0.95 * len(label):
        return None
    areas, sizes = [], []
    for one, other in itertools.combinations(np.unique(label), 2):
        odds = (probabilities[:, one] + 0.02) / (probabilities[:, other] + 0.02)
        high, low = odds[label == one], np.sort(odds[label == other])
        below = np.searchsorted(low, high) + np.searchsorted(low, high, "right")
        areas.append(below.mean() / 2 / len(low))
        sizes.append(len(high) * len(low))
    reversed_share = np.average(np.less(areas, _REVERSED_AUC), weights=sizes)
    return bool(np.average(areas, weights=sizes) < _CHANCE_AUC or reversed_share > 0.2)


def _agreements(
    rows: _CheckedSamples, without: list[int], folds: dict[int, Array]
) -> dict[int, _Agreement]:
    """By well. A class that only one well has contradicts nothing, so it does not count."""
    probabilities = np.full((len(rows.label), rows.classes), np.nan)
    for fold, own in folds.items():
        probabilities[rows.fold == fold] = own
    of_label = probabilities[np.arange(len(rows.label)), rows.label]
    counted = ~np.isnan(of_label) & ~np.isin(rows.well, without)
    answer = np.nan_to_num(probabilities).argmax(axis=1)

    def by_class(chosen: Array, classes: Array = rows.label) -> Array:
        return np.bincount(classes[chosen], minlength=rows.classes)

    every, found = by_class(counted), by_class(counted & (answer == rows.label))
    agreements = {}
    for well in np.unique(rows.well[counted]).tolist():
        own = np.flatnonzero(counted & (rows.well == well))
        counts, hits = by_class(own), by_class(own[answer[own] == rows.label[own]])
        accuracy, chance = hits.sum() / len(own), counts @ by_class(own, answer) / len(own) ** 2
        agreements[well] = _Agreement(
            len(own),
            float(accuracy),
            float(of_label[own].mean()),
            (accuracy - chance) / max(1 - chance, 1e-9),
            _is_ranked_wrongly(probabilities[own], rows.label[own]),
            counts @ ((found - hits) / np.maximum(1, every - counts)) / len(own),
        )
    return agreements


def _cross_validate(tasks: Tasks, rows: Future, without: list[int], seed: int) -> Future:
    folds = {
        fold: tasks.submit(_held_out, rows, fold, without, derive_seed(seed, "labels", fold))
        for fold in tasks.call(_folds, rows, without)
    }
    return tasks.submit(_agreements, rows, without, folds)


def _usual_kappa(agreements: Collection[_Agreement]) -> float:
    mixed = [each.kappa for each in agreements if each.ranked_wrongly is not None]
    return float(np.median(mixed or [0]))


def _contradicts(own: _Agreement, usual_kappa: float) -> bool:
    if own.ranked_wrongly is None:
        return own.accuracy < own.expected / 3
    return own.ranked_wrongly and own.kappa < usual_kappa / 3


def _suspects(agreements: dict[int, _Agreement], trusted: Collection[int]) -> list[int]:
    """Loosely, since a bad well also lowers the agreement of the rest."""
    fewest = max(_FEWEST_ROWS, _LEAST_SHARE * sum(each.rows for each in agreements.values()))
    found = [
        well
        for well, own in agreements.items()
        if well not in trusted and own.rows >= fewest and _contradicts(own, usual_kappa=1)
    ]
    return sorted(found, key=lambda well: agreements[well].kappa)[:_MOST_SUSPECTS]


def _gain(well: int, before: dict[int, _Agreement], after: dict[int, _Agreement]) -> float:
    """What the other wells gain without this one; 0 unless the evidence against it is clear."""
    usual = _usual_kappa(after.values())
    if usual < _LEAST_KAPPA or not _contradicts(before[well], usual):
        return 0
    accuracy, probability = np.mean(
        [
            (own.accuracy - before[other].accuracy, own.probability - before[other].probability)
            for other, own in after.items()
        ],
        axis=0,
    )
    return float(probability) if accuracy > 0 and probability >= _LEAST_GAIN else 0


def contradicting_wells(
    tasks: Tasks, data: Future[TrainingSet], trusted: Collection[str], seed: int
) -> dict[str, dict[str, float]]:
    """The wells to leave out of training, each with the figures that speak against it.

    A well is left out when the other wells' model finds its labels no better than chance would,
    the other wells do agree among themselves, and they are answered clearly better without it.
    The worst goes first, and the rest are then judged without it. Most wells always stay.
    """
    rows, names = tasks.submit(_draw, data), tasks.call(attrgetter("names"), data)
    spared = [number for number, name in enumerate(names) if name in trusted]
    left_out: dict[int, dict[str, float]] = {}
    before = None
    while (
        2 * (len(left_out) + 1) < len(names)
        and len(tasks.call(_folds, rows, [*left_out])) >= FEWEST_WELLS
    ):
        before = before or tasks.result(_cross_validate(tasks, rows, [], seed))
        suspects = _suspects(before, spared)
        tried = [_cross_validate(tasks, rows, [*left_out, well], seed) for well in suspects]
        without = dict(zip(suspects, tasks.result(tried), strict=True))
        gains = {well: _gain(well, before, after) for well, after in without.items()}
        if not any(gains.values()):
            break
        worst = max(gains, key=gains.__getitem__)
        after = without[worst]
        left_out[worst] = {
            "agreement": before[worst].accuracy,
            "others_with": float(np.mean([before[well].accuracy for well in after])),
            "others_without": float(np.mean([own.accuracy for own in after.values()])),
        }
        before = after
    return {names[well]: figures for well, figures in left_out.items()}
