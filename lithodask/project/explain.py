"""Why this answer: what pushed the model towards it, and the labelled intervals most like it."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lithodask.arrays import Array
from lithodask.digests import derive_seed, digest
from lithodask.errors import ConfigError, DamagedFileError
from lithodask.features.copies import Profile, are_copies
from lithodask.features.similar import LabelledIntervals, mean_logs
from lithodask.models.answer import answer
from lithodask.models.field_model import FieldModel
from lithodask.models.pushes import BACKGROUND_SAMPLES, evenly, pushes_towards
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.predict import PredictionPlan
from lithodask.project.predict_well import as_model_sees, identifiers_for
from lithodask.settings import suggest
from lithodask.store.dataset import WellKey
from lithodask.store.layout import Store
from lithodask.store.model_files import cached_model
from lithodask.store.models import StoredModel
from lithodask.store.wells import WellRecord
from lithodask.wells.logs import WellLogs, logs_of, spellings_of

MOST_INTERVALS = 200
MOST_WELLS = 200
"""That are searched for similar intervals."""
SIMILAR = 5
_BACKGROUND_WELLS = 16


@dataclass(frozen=True)
class SimilarInterval:
    field: str
    well: str
    top: float
    base: float
    label: str
    difference: float
    """Between the mean logs, where 1 is each curve's range from P10 to P90 in training."""


@dataclass(frozen=True)
class Explanation:
    top: float
    base: float
    lithology: str
    """The commonest answer in the interval, unless another class was asked about."""
    share: float
    """Of the interval's answered samples that have it for their answer."""
    probability: float
    """Before smoothing: `baseline` plus all the `pushes`."""
    baseline: float
    """Its probability in a typical labelled sample, or with none, in one of the well's own."""
    pushes: dict[str, float]
    """By curve, `depth`, `formation`, `coordinates` or `neighbouring wells`; the largest first."""
    readings: dict[str, float]
    """Each curve's median in the interval."""
    similar: list[SimilarInterval]
    """The closest interval of each of the closest other wells, the closest first."""


@dataclass(frozen=True)
class _OtherWell:
    key: WellKey
    profile: Profile
    labels: list[str]
    intervals: LabelledIntervals


def _rock_logs(model: FieldModel, logs: WellLogs) -> Array:
    """Scaled, and without the caliper and its like."""
    reference = model.reference
    of_rock = model.feature_set.is_informative[reference.columns]
    return reference.scale(logs.readings)[:, of_rock]


def _rows_within(logs: WellLogs, top: float, base: float) -> Array:
    """An interval too thin to hold a sample gets the one above it, if that is within a step."""
    inside = (logs.depth <= base) & ((logs.depth >= top) | (logs.base > top))
    inside &= (logs.depth < base) | (top == base)
    if inside.any() or len(logs.depth) < 2:
        return inside
    step = np.median(np.diff(logs.depth))
    return (logs.depth < top) & (logs.depth > top - step) & ~(logs.base > logs.depth)


@dataclass(frozen=True)
class Explainer:
    """For the wells of one field. It is small, so a task can take it to a worker."""

    model: StoredModel
    model_digest: str
    labelled_digest: str
    """It changes with the logs and labels of the `labelled` wells."""
    labelled: list[WellRecord] = dataclasses.field(compare=False, repr=False)

    @classmethod
    def of(cls, fields: Fields, field: Field, plan: PredictionPlan) -> Self:
        """It searches the field's labelled wells, then those that its model was trained on."""
        model = fields.model_for(field)
        owner = fields.by_name.get(model.field, field)
        usable = {key: entry.stamp for key, entry in plan.current.items() if not entry.damaged}
        wells = {
            (well.field, well.well): well
            for one in (field, owner, *owner.lenders)
            for well in sorted(one.labelled, key=lambda well: derive_seed(well.well))
        }
        keys = [key for key in wells if key in usable][:MOST_WELLS]
        digests = digest(model.card()["files"]), digest([usable[key] for key in keys], keys)
        return cls(
            model, *digests, [replace(wells[key], origin={}, header={}, tops=[]) for key in keys]
        )

    def explain(
        self,
        store: Store,
        well: WellRecord,
        intervals: Sequence[tuple[float, float]],
        lithology: str | None = None,
    ) -> list[Explanation | None]:
        """For each top and base in metres; None where the interval has no answered sample.

        It costs one prediction of the well, and about 1,500 more samples for each interval. The
        first call in a process also reads the labelled wells.
        """
        if len(intervals) > MOST_INTERVALS:
            raise ConfigError(f"at most {MOST_INTERVALS} intervals are explained at once")
        loaded = cached_model(self.model, self.model_digest)
        model, names = loaded.model, loaded.model.classes.names
        asked = lithology and model.classes.name_of(lithology)
        if lithology and asked not in names:
            raise ConfigError(f"the model has no class '{lithology}'; {suggest(lithology, names)}")
        model = replace(model, members={name: model.members[name] for name in model.blend.weights})
        table = as_model_sees(store.wells.read((well.field, well.well)), well, loaded)[0]
        logs = logs_of(table, model.feature_set.curves)
        answered, scaled = model.feature_set.readable(logs.readings), _rock_logs(model, logs)
        wells = model.wells(logs, identifiers_for(loaded, well))[0]
        predictions = model.member_predictions(logs, wells)
        answers = answer(wells, predictions, model.blend, model.class_shares, model.costs).answer
        sources, profile = model.feature_sources(), Profile.of(logs, model.feature_set)
        labelled, typical = _labelled_wells(self, store)
        background = np.vstack(typical or [wells.features])
        others = [
            other
            for other in labelled
            if other.key != (well.field, well.well) and not are_copies(profile, other.profile)
        ]

        def explain_one(top: float, base: float) -> Explanation | None:
            inside = _rows_within(logs, top, base) & answered
            if not len(own := answers[inside[answered]]):
                return None
            number = names.index(asked) if asked else int(np.bincount(own).argmax())
            features = wells.features[inside[answered]]
            found = pushes_towards(model, sources, features, background, number)
            curves = zip(model.feature_set.curves, logs.readings[inside].T, strict=True)
            return Explanation(
                top,
                base,
                names[number],
                float((own == number).mean()),
                found.baseline + sum(found.by_input.values()),
                found.baseline,
                dict(sorted(found.by_input.items(), key=lambda pair: -pair[1])),
                {c: float(np.nanmedian(v)) for c, v in curves if not np.isnan(v).all()},
                _most_similar(others, mean_logs(scaled[inside], np.zeros(1, int))[0]),
            )

        return [explain_one(*interval) for interval in intervals]


@functools.lru_cache(maxsize=2)
def _labelled_wells(explainer: Explainer, store: Store) -> tuple[list[_OtherWell], list[Array]]:
    """Each well's intervals, and the features of some labelled samples of the first few wells.

    Labels come from `predictions/`, where they are renamed, corrected and in place.
    """
    loaded = cached_model(explainer.model, explainer.model_digest)
    model, chosen, found, background = loaded.model, loaded.model.feature_set, [], list[Array]()
    for well in explainer.labelled:
        key = well.field, well.well
        try:
            table, labelled = store.wells.read(key), store.predictions.read(key, ["label"])
        except (DamagedFileError, FileNotFoundError):  # a run names it, and mends it
            continue
        logs = logs_of(as_model_sees(table, well, loaded)[0], chosen.curves)
        labels, which = spellings_of(labelled)
        intervals = LabelledIntervals.of(logs, _rock_logs(model, logs), which)
        found.append(_OtherWell(key, Profile.of(logs, chosen), labels, intervals))
        has_label = which[chosen.readable(logs.readings)] >= 0
        if len(background) < _BACKGROUND_WELLS and has_label.any():
            features = model.wells(logs, identifiers_for(loaded, well))[0].features
            background.append(evenly(features[has_label], BACKGROUND_SAMPLES))
    return found, background


def _most_similar(others: Sequence[_OtherWell], means: Array) -> list[SimilarInterval]:
    found = []
    for other in others:
        if nearest := other.intervals.nearest(means):
            (row, difference), own = nearest, other.intervals
            ends = float(own.top[row]), float(own.base[row])
            found.append(
                SimilarInterval(*other.key, *ends, other.labels[own.label[row]], difference)
            )
    return sorted(found, key=lambda interval: interval.difference)[:SIMILAR]
