"""A field's labelled wells become a table of bounded size on the workers."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.digests import derive_seed
from lithodask.errors import LithodaskError
from lithodask.learn.along_depth import cells
from lithodask.learn.arrays import Array
from lithodask.learn.classes import Classes
from lithodask.learn.copies import Profile, copy_groups
from lithodask.learn.features import BOREHOLE_CURVES, Recipe, linearised, make_features
from lithodask.learn.sampling import class_quotas, rare_share_for
from lithodask.logs.catalogue import built_in
from lithodask.logs.identity import number_key
from lithodask.search.folds import FEWEST_WELLS
from lithodask.search.rows import Samples
from lithodask.search.study import Piece, Table, make_table
from lithodask.stages.well_logs import class_numbers, logs_of
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord

MOST_CLASSES = 64
MOST_FORMATIONS = 32
_WELLS_PER_TASK = 8
_SMOOTHING_REACH = 3  # lengths, past which a neighbour counts for under a twentieth


@dataclass(frozen=True)
class _Draw:
    store: Store
    field: str
    recipe: Recipe
    classes: Classes
    class_rates: Array
    reference_rate: float
    reach: float
    seed: int


def class_counts(wells: list[WellRecord], settings: Learning) -> tuple[Classes, Array]:
    spelled: Counter[str] = Counter()
    for record in wells:
        spelled.update(record.labels)
    if len(spelled) > 100 * MOST_CLASSES:
        raise _too_many_classes(len(spelled))
    lithology = settings.lithology
    classes = Classes.of([well.labels for well in wells], lithology.rename, lithology.groups)
    if len(classes.names) > MOST_CLASSES:
        raise _too_many_classes(len(classes.names))
    if len(classes.names) < 2:
        raise LithodaskError(f"every label is '{classes.names[0]}'; a model needs two classes")
    numbers = classes.numbers(spelled)
    counts = np.bincount(numbers[numbers >= 0], np.array([*spelled.values()])[numbers >= 0])
    return classes, counts.astype(int)


def _too_many_classes(count: int) -> LithodaskError:
    return LithodaskError(
        f"its labels make {count} classes, and the limit is {MOST_CLASSES}: check that `label`"
        " names the lithology, or merge classes with lithology.rename"
    )


def _recipe(wells: list[WellRecord], settings: Learning) -> Recipe:
    context, curves = settings.features.context, settings.curves
    formations = Counter(name for record in wells for name in record.formations if context)
    return Recipe(
        curves,
        context,
        coordinates=context
        and any("well_x" in w.digests for w in wells)
        and bool(settings.features.coordinates),
        formations=sorted(name for name, _ in formations.most_common(MOST_FORMATIONS)),
        roles={curve: role for curve in curves if (role := built_in().canonical(curve)) != curve},
        absent=[curve for curve in curves if not any(curve in well.readings for well in wells)],
    )


def _whole_wells(wells: list[WellRecord], settings: Learning) -> set[str]:
    """A random choice of wells, until they hold enough labels or twice as many rows."""
    cap, fewest = settings.validation.max_samples, max(settings.validation.folds, FEWEST_WELLS)
    chosen: set[str] = set()
    labelled = rows = 0
    for record in sorted(wells, key=lambda record: derive_seed(settings.seed, record.well)):
        if len(chosen) >= fewest and (labelled >= cap or rows >= 2 * cap):
            break
        chosen.add(record.well)
        labelled += sum(record.labels.values())
        rows += record.rows
    return chosen


def _near(depth: Array, marked: Array, reach: float) -> Array:
    marks = depth[marked]
    return np.searchsorted(marks, depth + reach, "right") > np.searchsorted(marks, depth - reach)


def _well_piece(draw: _Draw, number: int, well: str, whole: bool) -> Piece:
    table = draw.store.wells.read((draw.field, well))
    logs, label = logs_of(table, draw.recipe.curves), class_numbers(table, draw.classes)
    readable = draw.recipe.readable(logs.readings)
    labelled = readable & (label >= 0)
    for_training, for_reference = np.random.default_rng(derive_seed(draw.seed, well)).random(
        (2, len(label))
    )
    rate = draw.class_rates[label]
    drawn = labelled & (for_training < rate)
    kept = readable & _near(logs.depth, labelled, draw.reach) if whole else drawn
    samples = Samples(
        readings=logs.readings[kept],
        label=label[kept],
        well=np.full(kept.sum(), number, np.int32),
        group=np.full(kept.sum(), number, np.int32),
        position=np.flatnonzero(kept).astype(np.int32),
        depth=logs.depth[kept],
        middle=cells(logs.depth, logs.base)[0][kept],
        weight=np.where(drawn, 1 / rate, 0)[kept].astype(np.float32),
        whole=np.full(kept.sum(), whole),
    )
    reference = logs.readings[readable & (for_reference < draw.reference_rate)]
    of_rock = ~np.isin(draw.recipe.canonical, BOREHOLE_CURVES)
    profile = Profile.of(logs.depth, linearised(logs.readings, draw.recipe.canonical)[:, of_rock])
    features = make_features(logs, draw.recipe)[kept]
    return Piece(samples, features, reference, [profile], {number: logs} if whole else {})


def _batch_piece(draw: _Draw, wells: list[tuple[int, str, bool]]) -> Piece:
    return Piece.join([_well_piece(draw, *well) for well in wells])


def _field_piece(pieces: list[Piece], curves: list[str], identifiers: list[list[str]]) -> Piece:
    piece = Piece.join(pieces)
    if not len(piece.features) or not len(piece.reference_readings):
        raise LithodaskError(f"no labelled sample has a reading of {', '.join(curves)}")
    if len(np.unique(piece.samples.label[piece.samples.weight > 0])) < 2:
        raise LithodaskError("only one class has samples with readings; a model needs two classes")
    group = copy_groups(piece.profiles, identifiers)[piece.samples.well]
    return replace(piece, samples=replace(piece.samples, group=group), profiles=[])


def gather_table(tasks: Tasks, store: Store, wells: list[WellRecord], settings: Learning) -> Table:
    """Some wells are kept whole, to be scored; the rest give a class-aware share of their rows."""
    classes, counts = class_counts(wells, settings)
    recipe, most = _recipe(wells, settings), settings.search.max_training_samples
    draw = _Draw(
        store,
        wells[0].field,
        recipe,
        classes,
        class_rates=class_quotas(counts, most, rare_share_for(recipe.context)) / counts,
        reference_rate=settings.outliers.max_reference / sum(record.rows for record in wells),
        reach=_SMOOTHING_REACH * max(settings.features.smoothing) * recipe.context,
        seed=settings.seed,
    )
    whole = _whole_wells(wells, settings)
    numbered = [(number, record.well, record.well in whole) for number, record in enumerate(wells)]
    pieces = [
        tasks.submit(_batch_piece, draw, numbered[first : first + _WELLS_PER_TASK])
        for first in range(0, len(wells), _WELLS_PER_TASK)
    ]
    identifiers = [[*map(number_key, well.identifiers.values())] for well in wells]
    piece = tasks.submit(_field_piece, pieces, recipe.curves, identifiers)
    names = [record.well for record in wells]
    has_curve = np.array([[curve in well.readings for curve in recipe.curves] for well in wells])
    return make_table(tasks, piece, recipe, classes, names, has_curve, settings.outliers.neighbors)
