"""Any set of wells becomes a training set, on the workers.

Each well is read twice: once to survey the field, and once to draw its samples beside the others.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from lithodask.arrays import Array, Sized
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import derive_seed
from lithodask.errors import LithodaskError
from lithodask.features.blocking import BlockedWell, stratigraphic_order
from lithodask.features.context import FeatureScaler, FeatureSet, make_features
from lithodask.features.copies import Profile, copy_groups
from lithodask.features.correlation import Correlation
from lithodask.features.missing import copied_share, copies_per_well, reduced_copies
from lithodask.features.neighbours import LabelledWell, Neighbours
from lithodask.features.outliers import Reference
from lithodask.features.washouts import can_wash_out, with_washouts
from lithodask.kernels.along_depth import cells
from lithodask.kernels.sampling import class_quotas, rare_share_for, shared_cap
from lithodask.store.dataset import WellKey
from lithodask.store.wells import WellRecord
from lithodask.training.outlier_scores import lof_on_workers
from lithodask.training.samples import (
    FEWEST_WELLS,
    NO_CELL,
    ReducedSamples,
    Samples,
    TrainingSet,
    class_counts,
    identifiers_of,
)
from lithodask.wells.catalogue import CurveEntry, built_in
from lithodask.wells.classes import Classes
from lithodask.wells.curve_facts import is_logarithmic, is_of_borehole
from lithodask.wells.logs import WellLogs, class_numbers, delivered_numbers, logs_of

MOST_NEIGHBOUR_WELLS = 1000
"""That a model keeps, to read other wells beside."""
_WELLS_PER_TASK = 6  # at most
_SMOOTHING_REACH = 3  # lengths, past which a neighbour counts for under a twentieth
_SPARE_NEIGHBOURS = 1.25  # are correlated, since a fold holds some of them out


@dataclass(frozen=True)
class _Sampling:
    """How each well's rows are drawn."""

    read: Callable[[WellKey], pa.Table]
    settings: Learning
    feature_set: FeatureSet
    classes: Classes
    own: int
    """How many of the wells, the first ones, are not pooled from other fields."""
    class_rates: list[Array]
    """For those, and for the pooled ones."""
    reference_rate: float
    copies: int
    """Reduced ones, of each well."""
    wells: int

    def well(self, key: WellKey) -> tuple[WellLogs, Array, Array]:
        """Its logs, and the class of each sample as it trains and as it was delivered."""
        table, classes = self.read(key), self.classes
        logs = logs_of(table, self.feature_set.curves)
        return logs, class_numbers(table, classes), delivered_numbers(table, classes)


@dataclass(frozen=True)
class _SurveyedWell(Sized):
    identifiers: list[str]
    profile: Profile
    blocked: BlockedWell | None = None
    """If it is labelled and has tops, or is a `lender`."""
    lender: LabelledWell | None = None
    """If the model may keep it as a neighbour."""


@dataclass(frozen=True)
class _Survey(Sized):
    """What must be known of all wells before the samples of one can be drawn."""

    feature_set: FeatureSet
    groups: Array
    neighbours: Neighbours | None
    neighbour_wells: list[int]


@dataclass(frozen=True)
class _DrawnWell(Sized):
    """Rows and cells are numbered within the well."""

    samples: Samples
    reduced: list[ReducedSamples]
    correlations: list[Correlation]
    reference_readings: Array


def feature_set_of(
    wells: Sequence[WellRecord], settings: Learning, additions: Mapping[str, CurveEntry]
) -> FeatureSet:
    context, curves = settings.features.context, settings.curves
    is_located = bool(settings.features.coordinates) and any("well_x" in w.digests for w in wells)
    roles = {curve: built_in().canonical(curve) for curve in curves}
    return FeatureSet(
        curves,
        context,
        coordinates=context and is_located,
        roles={curve: role for curve, role in roles.items() if role != curve},
        absent=[curve for curve in curves if not any(curve in well.readings for well in wells)],
        logarithmic=[c for c in curves if is_logarithmic(c, additions)],
        borehole=[c for c in curves if is_of_borehole(c)],
        intervals=any("base" in well.digests for well in wells),
    )


def _shuffled(wells: Sequence[WellRecord], seed: int) -> list[int]:
    """The numbers of the labelled wells, in an order that one more well hardly changes."""
    labelled = [number for number, well in enumerate(wells) if well.labels]
    return sorted(labelled, key=lambda number: derive_seed(seed, wells[number].well))


def _whole_wells(wells: Sequence[WellRecord], settings: Learning) -> set[int]:
    """A random choice of labelled wells, until they hold enough labels or twice as many rows."""
    cap, fewest = settings.validation.max_samples, max(settings.validation.folds, FEWEST_WELLS)
    chosen: set[int] = set()
    labelled = rows = 0
    for number in _shuffled(wells, settings.seed):
        if len(chosen) >= fewest and (labelled >= cap or rows >= 2 * cap):
            break
        chosen.add(number)
        labelled += sum(wells[number].labels.values())
        rows += wells[number].rows
    return chosen


def _class_rates(
    own: Sequence[WellRecord], classes: Classes, counts: Array, cap: int, rare_share: float
) -> list[Array]:
    """The share of each class to draw from a field's own wells, and from those that it pools."""
    of_own = np.zeros(len(counts) + 1, int)  # the last is of labels that are dropped
    for well in own:
        np.add.at(of_own, classes.numbers(well.labels), np.array([*well.labels.values()], int))
    parts = of_own[:-1], counts - of_own[:-1]
    caps = shared_cap(cap, *(int(part.sum()) for part in parts))
    return [
        np.where(part, class_quotas(part, most, rare_share) / np.maximum(part, 1), 1)
        for part, most in zip(parts, caps, strict=True)
    ]


def _survey_well(sampling: _Sampling, record: WellRecord, lends: bool) -> _SurveyedWell:
    (logs, label, _), chosen = sampling.well((record.field, record.well)), sampling.feature_set
    known_by, profile = identifiers_of(record), Profile.of(logs, chosen)
    has_tops = logs.formation is not None or logs.formation_group is not None
    if not (chosen.context and record.labels and (lends or has_tops)):
        return _SurveyedWell(known_by, profile)
    blocked = BlockedWell.of(logs, chosen)
    if not lends:
        return _SurveyedWell(known_by, profile, blocked)
    shares = blocked.class_shares(logs, label, len(sampling.classes.names))
    lender = LabelledWell(record.well, known_by, blocked, profile, shares)
    return _SurveyedWell(known_by, profile, blocked, lender)


def _survey_wells(sampling: _Sampling, wells: list[tuple]) -> list[_SurveyedWell]:
    return [_survey_well(sampling, *well) for well in wells]


def _survey(sampling: _Sampling, batches: list[list[_SurveyedWell]]) -> _Survey:
    wells, settings = [*itertools.chain(*batches)], sampling.settings
    groups = copy_groups([well.profile for well in wells], [well.identifiers for well in wells])
    lenders = {number: well.lender for number, well in enumerate(wells) if well.lender}
    units = stratigraphic_order([well.blocked for well in wells if well.blocked])
    chosen, count = replace(sampling.feature_set, units=units), settings.features.neighbours
    if not (lenders and count) or settings.validation.split != "wells":
        return _Survey(chosen, groups, None, [])
    kept, classes = [*lenders], len(sampling.classes.names)
    neighbours = Neighbours(count, classes, bool(units), [*lenders.values()], groups[kept])
    return _Survey(chosen, groups, neighbours, kept)


def _near(depth: Array, marked: Array, reach: float) -> Array:
    marks = depth[marked]
    return np.searchsorted(marks, depth + reach, "right") > np.searchsorted(marks, depth - reach)


def _draw_well(
    sampling: _Sampling, survey: _Survey, number: int, key: WellKey, whole: bool
) -> _DrawnWell:
    logs, label, delivered = sampling.well(key)
    chosen, features = survey.feature_set, sampling.settings.features
    readable, (middle, thickness) = chosen.readable(logs.readings), cells(logs.depth, logs.base)
    labelled = readable & (label >= 0)
    rng = np.random.default_rng(derive_seed(sampling.settings.seed, key[1]))
    for_training, for_reference = rng.random((2, len(label)))
    rate = np.append(sampling.class_rates[int(number >= sampling.own)], 1)[label]
    drawn = labelled & (for_training < rate)
    in_reference = readable & (for_reference < sampling.reference_rate)
    reach = _SMOOTHING_REACH * max(features.smoothing) * chosen.context
    scored = labelled | (readable & (delivered >= 0))
    kept = readable & _near(logs.depth, scored, reach) if whole else drawn
    kept = kept if (label >= 0).any() else in_reference
    correlations: list[Correlation] = []

    def cells_of(version: WellLogs, rows: Array, is_correlated: bool) -> Array:
        """Correlate the well or a copy of it, and keep only the cells that hold these rows."""
        if not (survey.neighbours and is_correlated and rows.any()):
            return np.full(rows.sum(), NO_CELL)
        blocked, others = BlockedWell.of(version, chosen), survey.neighbours.groups != group
        used, cell = np.unique(blocked.cells_at(middle[rows]), return_inverse=True)
        most, before = round(_SPARE_NEIGHBOURS * survey.neighbours.count), _cells(correlations)
        correlations.append(survey.neighbours.correlate(blocked, others, most).take(used))
        return before + cell

    group, count = survey.groups[number], kept.sum()
    samples = Samples(
        readings=logs.readings[kept],
        features=make_features(logs, chosen, kept),
        label=label[kept],
        well=np.full(count, number, np.int32),
        group=np.full(count, group, np.int32),
        cell=cells_of(logs, kept, bool(labelled.any())),
        depth=logs.depth[kept],
        middle=middle[kept],
        thickness=thickness[kept].astype(np.float32),
        weight=np.where(drawn, 1 / rate, 0)[kept].astype(np.float32),
        whole=np.full(count, whole),
        delivered=delivered[kept],
    )

    def copied_rows(rate: float) -> Array:
        share = copied_share(sampling.wells, rate)
        is_copied = share == 1 or rng.random() < share
        return drawn & (rng.random(len(label)) < is_copied * rate / share)

    reduced, turns = [], range(number * sampling.copies, (number + 1) * sampling.copies)
    for copy, has_neighbours in reduced_copies(logs, chosen, turns, rng):
        rows = copied_rows(features.reduced_copies / sampling.copies)
        if (rows := rows & chosen.readable(copy.readings)).any():
            own, cell = make_features(copy, chosen, rows), cells_of(copy, rows, has_neighbours)
            reduced.append(ReducedSamples(np.flatnonzero(rows[kept]), own, cell))
    if (rows := copied_rows(features.washouts)).any() and can_wash_out(chosen):
        own = make_features(with_washouts(logs, chosen, rng), chosen, rows)
        reduced.append(ReducedSamples(np.flatnonzero(rows[kept]), own, samples.cell[rows[kept]]))
    return _DrawnWell(samples, reduced, correlations, logs.readings[in_reference])


def _cells(correlations: Sequence[Correlation]) -> int:
    return sum(len(correlation.well.depth) for correlation in correlations)


def _draw_wells(sampling: _Sampling, survey: _Survey, wells: list[tuple]) -> list[_DrawnWell]:
    return [_draw_well(sampling, survey, *well) for well in wells]


def _reference(batches: list[list[_DrawnWell]], chosen: FeatureSet) -> tuple[Reference, Array]:
    """LOF's reference points, and the readings of all drawn samples."""
    wells = [well for batch in batches for well in batch]
    readings = np.concatenate([well.samples.readings for well in wells])
    points = np.concatenate([well.reference_readings for well in wells])
    if not len(readings) or not len(points):
        raise LithodaskError(f"no labelled sample has a reading of {', '.join(chosen.curves)}")
    return Reference.of(points, chosen.is_logarithmic), readings


def _join_wells(wells: list[_DrawnWell]) -> tuple[Samples, ReducedSamples]:
    """With rows and cells numbered across the wells."""
    samples, rows, cell_count = [], 0, 0
    none = np.zeros(0, int)
    reduced = [ReducedSamples(none, wells[0].samples.features[:0], none)]
    for well in wells:
        own = [well.samples.cell, *(copy.cell for copy in well.reduced)]
        moved = [np.where(cell == NO_CELL, NO_CELL, cell + cell_count) for cell in own]
        samples.append(replace(well.samples, cell=moved[0]))
        for copy, cell in zip(well.reduced, moved[1:], strict=True):
            reduced.append(replace(copy, row=copy.row + rows, cell=cell))
        rows, cell_count = rows + len(well.samples.label), cell_count + _cells(well.correlations)
    return Samples.join(samples), ReducedSamples.join(reduced)


def _training_set(
    batches: list[list[_DrawnWell]],
    keys: list[WellKey],
    sampling: _Sampling,
    survey: _Survey,
    work: tuple[Reference, Array],
    scores: Array,
) -> TrainingSet:
    wells, reference = [*itertools.chain(*batches)], work[0]
    samples, reduced = _join_wells(wells)
    scaler = FeatureScaler.of(samples.features, squeeze=survey.feature_set.context)
    return TrainingSet(
        keys,
        sampling.classes,
        survey.feature_set,
        replace(samples, features=scaler.apply(samples.features)),
        replace(reduced, features=scaler.apply(reduced.features)),
        scaler,
        reference,
        reference.log_change(samples.readings),
        dict(zip(sampling.settings.outliers.neighbors, scores.T, strict=True)),
        survey.neighbours,
        survey.neighbour_wells,
        [correlation for well in wells for correlation in well.correlations],
        len(keys) - sampling.own,
    )


def load_training_set(
    tasks: Tasks,
    read: Callable[[WellKey], pa.Table],
    wells: Sequence[WellRecord],
    settings: Learning,
    additions: Mapping[str, CurveEntry] | None = None,
    pooled: int = 0,
) -> Future[TrainingSet]:
    """Draw from wells of any fields, with labels or without, which `read` gives as tables.

    Some labelled wells are kept whole, to be scored, and the rest give a share of each class.
    Wells with no labels add only to the reference points and to the features' ranges.
    `additions` are the config's to the catalogue of curves. The last `pooled` wells only train.
    """
    classes, counts = class_counts(wells, settings)
    chosen = feature_set_of(wells, settings, additions or {})
    cap, own = settings.search.max_training_samples, wells[: len(wells) - pooled]
    is_reduced = chosen.context and settings.features.reduced_copies
    sampling = _Sampling(
        read,
        settings,
        chosen,
        classes,
        own=len(own),
        class_rates=_class_rates(own, classes, counts, cap, rare_share_for(chosen.context)),
        reference_rate=settings.outliers.max_reference / sum(well.rows for well in wells),
        copies=copies_per_well(len(wells)) if is_reduced else 0,
        wells=len(wells),
    )
    parts = tasks.parts(len(wells), max(2, len(wells) / _WELLS_PER_TASK / tasks.threads))
    own_first = sorted(_shuffled(wells, settings.seed), key=lambda number: number >= len(own))
    lenders = set(own_first[:MOST_NEIGHBOUR_WELLS])
    marked = [(well, number in lenders) for number, well in enumerate(wells)]
    survey = tasks.submit(
        _survey, sampling, [tasks.submit(_survey_wells, sampling, marked[part]) for part in parts]
    )
    keys, whole = [(well.field, well.well) for well in wells], _whole_wells(own, settings)
    numbered = [(number, key, number in whole) for number, key in enumerate(keys)]
    batches = [tasks.submit(_draw_wells, sampling, survey, numbered[part]) for part in parts]
    work = tasks.submit(_reference, batches, chosen)
    scores = lof_on_workers(tasks, work, min(cap, int(counts.sum())), settings.outliers.neighbors)
    return tasks.submit(_training_set, batches, keys, sampling, survey, work, scores)
