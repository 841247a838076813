"""The penalty table: what each wrong answer costs."""

import numpy as np
import pyarrow as pa

from lithodask.errors import InputError, LithodaskError
from lithodask.learn.arrays import Array
from lithodask.learn.classes import UNLABELLED, Classes


def cost_matrix(table: bytes | None, classes: Classes) -> Array | None:
    """True classes by answers. The first column names the true class and the header the answer."""
    if table is None:
        return None
    from lithodask.logs.cells import texts, to_number
    from lithodask.readers.grids import read_grid

    try:
        header, rows = read_grid(table)
    except InputError as error:
        raise LithodaskError(f"lithology.penalty: {error}") from error
    answers, truths = (
        classes.numbers(
            texts(pa.array(names, pa.string()), as_labels=True).fill_null("").to_pylist()
        )
        for names in (header[1:], [row[0] for row in rows])
    )
    # Labels that were merged into one class cost their mean.
    totals, cells = np.zeros((2, len(classes.names), len(classes.names)))
    for truth, row in zip(truths, rows, strict=True):
        for answer, name, cell in zip(answers, header[1:], row[1:], strict=True):
            if UNLABELLED in (truth, answer):
                continue
            if not np.isfinite(cost := to_number(cell)):
                raise LithodaskError(
                    f"lithology.penalty: '{cell}' in row {row[0]}, column {name} is not a number"
                )
            totals[truth, answer] += cost
            cells[truth, answer] += 1
    if lacking := [
        n for n, count in zip(classes.names, cells.diagonal(), strict=True) if not count
    ]:
        raise LithodaskError(f"lithology.penalty needs a row and a column for {', '.join(lacking)}")
    costs = totals / cells
    if (costs.diagonal() > costs.min(axis=1)).any():
        raise LithodaskError("lithology.penalty: a wrong answer costs less than the right one")
    return costs.astype(np.float32)
