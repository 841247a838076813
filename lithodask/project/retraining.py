"""Whether a retrained model is clearly worse than the one that it would replace."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_SMALL_LOSS = 0.03  # less is what another draw of folds gives
_LARGE_LOSS = 0.10  # this much needs no test: a bad delivery may hurt only the wells beside it


@dataclass(frozen=True)
class AccuracyLoss:
    """Held-out accuracy on the wells that both models were scored on."""

    wells: int
    before: float
    after: float


def clear_loss(live: dict[str, Any], new: dict[str, Any]) -> AccuracyLoss | None:
    """From two models' cards. None unless new data alone parts them, and the new one is worse."""
    has_new_data = not new["trained_on"].items() <= live["trained_on"].items()
    # Held-out depth blocks score higher than held-out wells, whatever the model.
    is_alike = live["validation"]["split"] == new["validation"]["split"]
    before, after = live["held_out"]["wells"], new["held_out"]["wells"]
    wells = sorted(before.keys() & after.keys())
    if not (
        has_new_data and is_alike and wells and live["changed_settings"] == new["changed_settings"]
    ):
        return None
    from lithodask.training.scoring import mean_and_error

    scores = np.array([[each[well]["accuracy"] for well in wells] for each in (before, after)])
    weights = np.array([after[well]["samples"] for well in wells], float)
    loss, error = mean_and_error(scores[0] - scores[1], weights)
    if loss >= _LARGE_LOSS or (loss >= _SMALL_LOSS and len(wells) > 2 and loss > 2 * error):
        return AccuracyLoss(len(wells), *np.average(scores, 1, weights).tolist())
    return None
