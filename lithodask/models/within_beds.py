"""Asking a model about only some of the samples, where those between them must be alike.

Logs are sampled several times more finely than their tools resolve, and the features more so.
"""

import numpy as np

from lithodask.models.base import Model, Prediction, Wells

_LONGEST_STEP = 0.16  # metres from one sample to the next
_MOST_CHANGE = 0.125  # of `log_change`, likewise; with twice as much, thin beds begin to be lost


def predict_within_beds(model: Model, wells: Wells) -> Prediction:
    """As `model.predict`, but a short stretch with quiet logs and one answer at both of its ends
    gets that answer throughout, with probabilities in between. Any other stretch is halved."""
    rows, stride = np.arange(len(wells)), 4 if model.is_mixed else 8
    starts = np.flatnonzero(np.diff(wells.well, prepend=-1))  # each well counts from its own top
    within = rows - starts[np.searchsorted(starts, rows, "right") - 1]
    is_asked = (within % stride == 0) | (np.diff(wells.well, append=-1) != 0)
    asked = np.flatnonzero(is_asked)
    first = model.predict(wells[asked])
    probabilities = np.empty((len(rows), first.probabilities.shape[1]), np.float32)
    answer = np.empty(len(rows), first.answer.dtype)
    probabilities[asked], answer[asked] = first.probabilities, first.answer
    while True:
        top, base = asked[:-1], asked[1:]
        is_one_bed = (
            (answer[top] == answer[base])
            & (abs(np.diff(wells.depth[asked])) <= stride * _LONGEST_STEP)
            & (np.diff(wells.log_change[asked]) <= stride * _MOST_CHANGE)
        )
        if not len(middles := ((top + base) // 2)[~is_one_bed & (base - top > 1)]):
            break
        found, is_asked[middles] = model.predict(wells[middles]), True
        probabilities[middles], answer[middles] = found.probabilities, found.answer
        asked = np.flatnonzero(is_asked)
    rest = np.flatnonzero(~is_asked)
    top, base = (asked[np.searchsorted(asked, rest) - side] for side in (1, 0))
    share = ((rest - top) / (base - top)).astype(np.float32)[:, None]
    probabilities[rest] = (1 - share) * probabilities[top] + share * probabilities[base]
    answer[rest] = answer[top]
    return Prediction(probabilities, answer)
