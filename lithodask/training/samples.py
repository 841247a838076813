"""Any set of wells becomes a training set of bounded size, on the workers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pyarrow as pa

from lithodask.arrays import Array, Sized
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import derive_seed
from lithodask.errors import LithodaskError
from lithodask.features.context import FeatureScaler, FeatureSet, linearised, make_features
from lithodask.features.copies import Profile, copy_groups
from lithodask.features.outliers import Reference
from lithodask.kernels.along_depth import cells
from lithodask.kernels.sampling import class_quotas, rare_share_for
from lithodask.store.dataset import WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.catalogue import CurveEntry, built_in
from lithodask.wells.classes import Classes
from lithodask.wells.curve_facts import is_logarithmic, is_of_borehole
from lithodask.wells.identity import number_key
from lithodask.wells.logs import WellLogs, class_numbers, logs_of

FEWEST_WELLS = 3
"""To hold out whole wells."""
MOST_CLASSES = 64
MOST_FORMATIONS = 32
_WELLS_PER_TASK = 8
_FEWEST_QUERIES_PER_TASK = 10_000
_SMOOTHING_REACH = 3  # lengths, past which a neighbour counts for under a twentieth


@dataclass(frozen=True)
class Samples(Sized):
    """Rows sorted by well and depth. Unlabelled ones are there only to smooth over."""

    readings: Array
    features: Array
    label: Array
    well: Array
    group: Array
    """Shared by wells that have logs in common, and so must be held out together."""
    position: Array
    """The row's place in its well."""
    depth: Array
    middle: Array
    weight: Array
    """How many labelled samples a row stands for in training; 0 if it was not drawn."""
    whole: Array
    """The row's well was kept whole, so it can be predicted and scored as a new well would be."""

    @classmethod
    def join(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class TrainingSet(Sized):
    """All that training knows before the folds are made."""

    wells: list[WellKey]
    classes: Classes
    feature_set: FeatureSet
    samples: Samples
    scaler: FeatureScaler
    reference: Reference
    log_change: Array
    outlier_scores: dict[int, Array]
    """Each sample's LOF, by k."""
    has_curve: Array
    whole_wells: dict[int, WellLogs]

    @property
    def names(self) -> list[str]:
        """Of the wells, with their fields' if they are of several."""
        is_pooled = len({field for field, _ in self.wells}) > 1
        return [f"{field}/{well}" if is_pooled else well for field, well in self.wells]


@dataclass(frozen=True)
class _Sampling:
    """How each well's rows are drawn."""

    read: Callable[[WellKey], pa.Table]
    feature_set: FeatureSet
    classes: Classes
    class_rates: Array
    reference_rate: float
    reach: float
    seed: int


@dataclass(frozen=True)
class _DrawnWell(Sized):
    samples: Samples
    reference_readings: Array
    profile: Profile
    logs: WellLogs | None


def class_counts(wells: Sequence[WellRecord], settings: Learning) -> tuple[Classes, Array]:
    """The classes of the wells' labels, and how many samples each has."""
    spelled: Counter[str] = Counter()
    for record in wells:
        spelled.update(record.labels)
    if len(spelled) > 100 * MOST_CLASSES:
        raise _too_many_classes(len(spelled))
    lithology = settings.lithology
    classes = Classes.of([well.labels for well in wells], lithology.rename, lithology.groups)
    if len(classes.names) > MOST_CLASSES:
        raise _too_many_classes(len(classes.names))
    numbers = classes.numbers(spelled)
    counts = np.bincount(numbers[numbers >= 0], np.array([*spelled.values()])[numbers >= 0])
    return classes, counts.astype(int)


def _too_many_classes(count: int) -> LithodaskError:
    return LithodaskError(
        f"its labels make {count} classes, and the limit is {MOST_CLASSES}: check that `label`"
        " names the lithology, or merge classes with lithology.rename"
    )


def _feature_set(
    wells: Sequence[WellRecord], settings: Learning, additions: Mapping[str, CurveEntry]
) -> FeatureSet:
    context, curves = settings.features.context, settings.curves
    formations = Counter(name for record in wells for name in record.formations if context)
    roles = {curve: built_in().canonical(curve) for curve in curves}
    return FeatureSet(
        curves,
        context,
        coordinates=context
        and any("well_x" in w.digests for w in wells)
        and bool(settings.features.coordinates),
        formations=sorted(name for name, _ in formations.most_common(MOST_FORMATIONS)),
        roles={curve: role for curve, role in roles.items() if role != curve},
        absent=[curve for curve in curves if not any(curve in well.readings for well in wells)],
        logarithmic=[c for c in curves if is_logarithmic(c, additions)],
        borehole=[c for c in curves if is_of_borehole(c)],
    )


def _whole_wells(wells: Sequence[WellRecord], settings: Learning) -> set[int]:
    """A random choice of labelled wells, until they hold enough labels or twice as many rows."""
    cap, fewest = settings.validation.max_samples, max(settings.validation.folds, FEWEST_WELLS)
    chosen: set[int] = set()
    labelled = rows = 0
    for number in sorted(
        range(len(wells)), key=lambda n: derive_seed(settings.seed, wells[n].well)
    ):
        if len(chosen) >= fewest and (labelled >= cap or rows >= 2 * cap):
            break
        if wells[number].labels:
            chosen.add(number)
            labelled += sum(wells[number].labels.values())
            rows += wells[number].rows
    return chosen


def _near(depth: Array, marked: Array, reach: float) -> Array:
    marks = depth[marked]
    return np.searchsorted(marks, depth + reach, "right") > np.searchsorted(marks, depth - reach)


def _draw_well(sampling: _Sampling, number: int, key: WellKey, whole: bool) -> _DrawnWell:
    table, chosen = sampling.read(key), sampling.feature_set
    logs, label = logs_of(table, chosen.curves), class_numbers(table, sampling.classes)
    readable = chosen.readable(logs.readings)
    labelled = readable & (label >= 0)
    rng = np.random.default_rng(derive_seed(sampling.seed, key[1]))
    for_training, for_reference = rng.random((2, len(label)))
    rate = np.append(sampling.class_rates, 1)[label]
    drawn = labelled & (for_training < rate)
    in_reference = readable & (for_reference < sampling.reference_rate)
    kept = readable & _near(logs.depth, labelled, sampling.reach) if whole else drawn
    kept = kept if table["label"].null_count < len(table) else in_reference
    samples = Samples(
        readings=logs.readings[kept],
        features=make_features(logs, chosen)[kept],
        label=label[kept],
        well=np.full(kept.sum(), number, np.int32),
        group=np.full(kept.sum(), number, np.int32),
        position=np.flatnonzero(kept).astype(np.int32),
        depth=logs.depth[kept],
        middle=cells(logs.depth, logs.base)[0][kept],
        weight=np.where(drawn, 1 / rate, 0)[kept].astype(np.float32),
        whole=np.full(kept.sum(), whole),
    )
    of_rock = linearised(logs.readings, chosen.is_logarithmic)[:, chosen.is_of_rock]
    profile = Profile.of(logs.depth, of_rock)
    return _DrawnWell(samples, logs.readings[in_reference], profile, logs if whole else None)


def _draw_wells(sampling: _Sampling, wells: list[tuple[int, WellKey, bool]]) -> list[_DrawnWell]:
    return [_draw_well(sampling, *well) for well in wells]


def _reference(batches: list[list[_DrawnWell]], chosen: FeatureSet) -> tuple[Reference, Array]:
    """LOF's reference points, and the readings of all drawn samples."""
    wells = [well for batch in batches for well in batch]
    readings = np.concatenate([well.samples.readings for well in wells])
    points = np.concatenate([well.reference_readings for well in wells])
    if not len(readings) or not len(points):
        raise LithodaskError(f"no labelled sample has a reading of {', '.join(chosen.curves)}")
    return Reference.of(points, chosen.is_logarithmic), readings


def _score_slab(
    work: tuple[Reference, Array], neighbors: list[int], slab: int, slabs: int
) -> tuple[Array, Array]:
    reference, readings = work
    rows = reference.slab(readings, slab, slabs)
    return rows, reference.scores(readings.take(rows, axis=0), neighbors)


def _join_slabs(slabs: list[tuple[Array, Array]]) -> Array:
    rows, scores = (np.concatenate(part) for part in zip(*slabs, strict=True))
    in_order = np.empty_like(scores)
    in_order[rows] = scores
    return in_order


def lof_on_workers(tasks: Tasks, work: Future, count: int, neighbors: list[int]) -> Future[Array]:
    """Samples by k, from a reference and about `count` readings. Their division changes nothing."""
    slabs = max(1, min(tasks.threads, count // _FEWEST_QUERIES_PER_TASK))
    parts = [tasks.submit(_score_slab, work, neighbors, slab, slabs) for slab in range(slabs)]
    return tasks.submit(_join_slabs, parts)


def _join(
    batches: list[list[_DrawnWell]],
    records: Sequence[WellRecord],
    sampling: _Sampling,
    work: tuple[Reference, Array],
    neighbors: list[int],
    scores: Array,
) -> TrainingSet:
    wells, chosen = [well for batch in batches for well in batch], sampling.feature_set
    samples, reference = Samples.join([well.samples for well in wells]), work[0]
    identifiers = [[*map(number_key, record.identifiers.values())] for record in records]
    group = copy_groups([well.profile for well in wells], identifiers)[samples.well]
    scaler = FeatureScaler.of(samples.features, squeeze=chosen.context)
    return TrainingSet(
        [(record.field, record.well) for record in records],
        sampling.classes,
        chosen,
        replace(samples, group=group, features=scaler.apply(samples.features)),
        scaler,
        reference,
        reference.log_change(samples.readings),
        dict(zip(neighbors, scores.T, strict=True)),
        np.array([[curve in record.readings for curve in chosen.curves] for record in records]),
        {number: well.logs for number, well in enumerate(wells) if well.logs},
    )


def load_training_set(
    tasks: Tasks,
    read: Callable[[WellKey], pa.Table],
    wells: Sequence[WellRecord],
    settings: Learning,
    additions: Mapping[str, CurveEntry] | None = None,
) -> Future[TrainingSet]:
    """Draw from wells of any fields, with labels or without, which `read` gives as tables.

    Some labelled wells are kept whole, to be scored, and the rest give a share of each class.
    Wells with no labels add only to the reference points and to the features' ranges.
    `additions` are the config's to the catalogue of curves.
    """
    classes, counts = class_counts(wells, settings)
    chosen, rows = _feature_set(wells, settings, additions or {}), [w.rows for w in wells]
    cap, neighbors = settings.search.max_training_samples, settings.outliers.neighbors
    sampling = _Sampling(
        read,
        chosen,
        classes,
        class_rates=class_quotas(counts, cap, rare_share_for(chosen.context)) / counts,
        reference_rate=settings.outliers.max_reference / sum(rows),
        reach=_SMOOTHING_REACH * max(settings.features.smoothing) * chosen.context,
        seed=settings.seed,
    )
    whole = _whole_wells(wells, settings)
    numbered = [(n, (well.field, well.well), n in whole) for n, well in enumerate(wells)]
    batches = [
        tasks.submit(_draw_wells, sampling, numbered[first : first + _WELLS_PER_TASK])
        for first in range(0, len(wells), _WELLS_PER_TASK)
    ]
    work = tasks.submit(_reference, batches, chosen)
    scores = lof_on_workers(tasks, work, min(cap, int(counts.sum())), neighbors)
    return tasks.submit(_join, batches, wells, sampling, work, neighbors, scores)
