"""The LOF of many samples, shared out among the workers."""

import numpy as np

from lithodask.arrays import Array
from lithodask.cluster.tasks import Future, Tasks
from lithodask.features.outliers import Reference

_FEWEST_QUERIES_PER_TASK = 10_000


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
