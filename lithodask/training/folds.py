"""Dividing samples into the folds of a cross-validation: by wells, depth blocks or rows."""

from dataclasses import dataclass

import numpy as np

from lithodask.arrays import Array
from lithodask.errors import LithodaskError
from lithodask.training.samples import FEWEST_WELLS, Samples
from lithodask.wording import counted

FEWEST_SAMPLES = 10


@dataclass(frozen=True)
class FoldPlan:
    split: str
    folds: int
    note: str | None = None
    """Why the score says less about a new well than usual."""


def plan_folds(samples: Samples, split: str, folds: int, is_pooled: bool = False) -> FoldPlan:
    """What will be held out, and in how many folds, if `split` and `folds` are asked for."""
    if len(np.unique(samples.label[samples.weight > 0])) < 2:
        raise LithodaskError("only one class has samples with readings; a model needs two classes")
    scored = samples.whole & (samples.label >= 0)
    wells, labelled = np.unique(samples.group[scored], return_counts=True)
    if scored.sum() < FEWEST_SAMPLES:
        raise LithodaskError(
            f"only {scored.sum()} labelled samples have readings; a model needs {FEWEST_SAMPLES}"
        )
    if split == "rows":
        note = "random rows were held out; their neighbours were trained on, so new wells do worse"
        return FoldPlan(split, min(folds, int(scored.sum()) // 2), note)
    if split == "wells" and len(wells) >= FEWEST_WELLS:
        return FoldPlan(split, min(folds, len(wells)))
    if split == "wells" and is_pooled:  # the other fields' wells are left to train on
        note = f"it is scored on only {counted(len(wells), 'whole well')}, so the score is rough"
        return FoldPlan(split, len(wells), note)
    note = "depth blocks were held out, not wells, so new wells may do worse"
    if split == "wells":
        note = f"with fewer than {FEWEST_WELLS} labelled wells, {note}"
    if labelled.max() < 2:
        raise LithodaskError("no well has enough labelled samples to split into depth blocks")
    return FoldPlan("blocks", min(folds, int(labelled.max())), note)


def assign_folds(samples: Samples, folding: FoldPlan, seed: int) -> Array:
    """Each row's fold. It depends on which rows are labelled, but never on their classes."""
    rng = np.random.default_rng(seed)
    labelled = samples.label >= 0
    fold = np.zeros(len(labelled), np.int16)
    if folding.split == "rows":
        for part in (labelled & samples.whole, ~(labelled & samples.whole)):
            fold[part] = rng.permutation(part.sum()) % folding.folds
        return fold
    # A well and its near copies count as one, in order of depth.
    order = np.lexsort((samples.depth, samples.group))
    wells = np.split(order, np.flatnonzero(np.diff(samples.group[order])) + 1)
    if folding.split == "blocks":
        for number, well in enumerate(wells):
            above = np.maximum(np.cumsum(labelled[well]) - 1, 0)
            block = above * folding.folds // max(1, labelled[well].sum())
            fold[well] = (block + number) % folding.folds
        return fold
    # The largest well goes to the lightest fold; whole wells go first, so each fold has some.
    rng.shuffle(wells)
    wells.sort(key=lambda well: (not samples.whole[well].any(), -labelled[well].sum()))
    load = np.zeros(folding.folds)
    for well in wells:
        fold[well] = lightest = load.argmin()
        load[lightest] += labelled[well].sum()
    return fold
