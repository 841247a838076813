"""Whether a loaded model's arrays fit together.

The compiled loops check no bounds, so arrays from another party's file must not reach them unseen.
"""

import numpy as np

from lithodask.features.blocking import MOST_CELLS, BlockedWell, compared_curves
from lithodask.features.outliers import FARTHEST
from lithodask.kernels.forest import Forest
from lithodask.kernels.traversal import LEAF
from lithodask.models.field_model import FieldModel


def _is_sound_forest(forest: Forest) -> bool:
    """Each tree has two children for each split, and they come after it."""
    sizes, splits, values = forest.sizes, forest.splits, forest.leaf_values
    kinds = sizes.dtype, splits.dtype, sizes.ndim, splits.ndim, values.ndim
    if kinds != (np.uint32, np.int16, 1, 1, 2) or not sizes.all() or sizes.sum() != len(splits):
        return False
    steps = np.where(splits == LEAF, -1, 1)
    # So far down the array, the nodes that have been promised and not yet reached, less the roots.
    waiting = np.cumsum(steps) + np.repeat(np.arange(1, len(sizes) + 1), sizes)
    leaves = int((splits == LEAF).sum())
    return (
        np.array_equal(np.flatnonzero(waiting <= 0) + 1, np.cumsum(sizes))
        and splits.min() >= LEAF
        and forest.thresholds.shape == (len(splits) - leaves,)
        and len(values) == leaves
        and values.shape[1] > 0
    )


def _is_sound_well(well: BlockedWell, curves: int) -> bool:
    cells = len(well.depth)
    shapes = well.logs.shape, well.units.shape
    return 0 < cells <= 2 * MOST_CELLS and shapes == ((curves, cells), (2, cells))


def check_arrays(model: FieldModel) -> None:
    """Raises ValueError."""
    forests = [f for member in model.members.values() for f in getattr(member, "forests", ()) if f]
    if not all(map(_is_sound_forest, forests)):
        raise ValueError("its trees do not hold together")
    reference = model.reference
    is_too_far = (np.abs(reference.points) > FARTHEST).any()
    if is_too_far or reference.points.shape[1:] != reference.columns.shape:
        raise ValueError("its reference points do not hold together")
    curves = len(compared_curves(model.feature_set))
    lenders = model.neighbours.wells if model.neighbours else []
    if not all(_is_sound_well(well.blocked, curves) for well in lenders):
        raise ValueError("its neighbouring wells do not hold together")
