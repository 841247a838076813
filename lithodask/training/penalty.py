"""The penalty table: what each wrong answer costs."""

import functools

import numpy as np

from lithodask.arrays import Array
from lithodask.errors import InputError, LithodaskError
from lithodask.wells.classes import UNLABELLED, Classes
from lithodask.wording import listed


def cost_matrix(table: bytes | None, classes: Classes) -> Array | None:
    """True classes by answers. A column names the true class, and the header the answer."""
    if table is None:
        return None
    from lithodask.ingest.readers.matrix import read_matrix

    @functools.cache
    def number(label: str) -> int:
        return classes.numbers([label])[0]

    try:
        header, given = read_matrix(table, classes.key, lambda label: number(label) != UNLABELLED)
    except InputError as error:
        raise LithodaskError(f"lithology.penalty: {error}") from error
    # Labels that were merged into one class cost their mean.
    totals, cells = np.zeros((2, len(classes.names), len(classes.names)))
    for (truth, answer), cost in given.items():
        place = number(truth), number(answer)
        totals[place] += cost
        cells[place] += 1
    if lacking := [
        n for n, count in zip(classes.names, cells.diagonal(), strict=True) if not count
    ]:
        raise LithodaskError(
            f"lithology.penalty needs a row and a column for {', '.join(lacking)};"
            f" its header is {listed(header, 20)}"
        )
    costs = totals / cells
    if (costs.diagonal() > costs.min(axis=1)).any():
        raise LithodaskError("lithology.penalty: a wrong answer costs less than the right one")
    return costs.astype(np.float32)
