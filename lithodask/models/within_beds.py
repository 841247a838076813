"""Asking a model about only some of the samples, where those between them must be alike.

Logs are sampled several times more finely than their tools resolve, and the features more so.
"""

from collections.abc import Callable

import numpy as np

from lithodask.arrays import Array
from lithodask.models.base import Model, Prediction, Wells

_STRIDE = 4  # samples, in the stretches at the start
_LONGEST = 0.64  # metres, of a stretch that is filled in
_MOST_CHANGE = 0.5  # of `log_change` along it; with more, more thin beds are lost


def member_prediction(model: Model, wells: Wells, within_beds: bool) -> Prediction:
    if not within_beds:
        return model.predict(wells)
    return predict_within_beds(lambda rows: model.predict(wells[rows]), wells, model.is_mixed)


def predict_within_beds(
    ask: Callable[[Array], Prediction], wells: Wells, is_mixed: bool
) -> Prediction:
    """A prediction for every sample, from `ask`, which gives a model's for the rows it is given.

    A short stretch with quiet logs and one answer at both of its ends gets that answer throughout,
    with probabilities in between. Any other stretch is halved.
    """
    factor = 1 if is_mixed else 2  # a model that is not mixed seldom gives the lithology
    rows = np.arange(len(wells))
    starts = np.flatnonzero(np.diff(wells.well, prepend=-1))  # each well counts from its own top
    within = rows - starts[np.searchsorted(starts, rows, "right") - 1]
    is_asked = (within % (factor * _STRIDE) == 0) | (np.diff(wells.well, append=-1) != 0)
    asked = np.flatnonzero(is_asked)
    first = ask(asked)
    probabilities = np.empty((len(rows), first.probabilities.shape[1]), np.float32)
    answer = np.empty(len(rows), first.answer.dtype)
    probabilities[asked], answer[asked] = first.probabilities, first.answer
    while True:
        top, base = asked[:-1], asked[1:]
        is_one_bed = (
            (answer[top] == answer[base])
            & (abs(np.diff(wells.depth[asked])) <= factor * _LONGEST)
            & (np.diff(wells.log_change[asked]) <= factor * _MOST_CHANGE)
        )
        if not len(middles := ((top + base) // 2)[~is_one_bed & (base - top > 1)]):
            break
        found, is_asked[middles] = ask(middles), True
        probabilities[middles], answer[middles] = found.probabilities, found.answer
        asked = np.flatnonzero(is_asked)
    rest = np.flatnonzero(~is_asked)
    top, base = (asked[np.searchsorted(asked, rest) - side] for side in (1, 0))
    share = ((rest - top) / (base - top)).astype(np.float32)[:, None]
    probabilities[rest] = (1 - share) * probabilities[top] + share * probabilities[base]
    answer[rest] = answer[top]
    return Prediction(probabilities, answer)
