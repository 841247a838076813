"""What the cards of a field's models say: the worst confusion, and what changed between two."""

import contextlib
import itertools
from typing import Any

import numpy as np

from lithodask.errors import LithodaskError
from lithodask.project.fields import Fields
from lithodask.report.contents import ModelChange
from lithodask.store.models import StoredModel
from lithodask.store.wells import samples_digest
from lithodask.wording import counted, listed

Card = dict[str, Any]


def most_confused(card: Card) -> list[Any] | None:
    """Two classes, and the share of the held-out errors that took one for the other."""
    counts = card["held_out"]["confusion"]
    pairs = itertools.combinations(range(len(counts)), 2)
    errors = {(a, b): counts[a][b] + counts[b][a] for a, b in pairs}
    if not any(errors.values()):
        return None
    worst = max(errors, key=errors.__getitem__)
    return [*(card["classes"][at] for at in worst), errors[worst] / sum(errors.values())]


def earlier_card(model: StoredModel, fields: Fields) -> Card | None:
    """Of the model that answered before this one, if it is still stored."""
    live = fields.models.history(model.field).live
    live = live or [card["model_id"] for card in fields.models.cards(model.field)][::-1]
    before = live[: live.index(model.model_id)] if model.model_id in live else []
    for model_id in reversed(before):
        with contextlib.suppress(LithodaskError):
            return StoredModel(model.folder, model.field, model_id).card()
    return None


def model_change(before: Card, after: Card) -> ModelChange:
    old, new = (
        {well: samples_digest(whole) for well, whole in card["trained_on"].items()}
        for card in (before, after)
    )
    settings = [card["changed_settings"] for card in (before, after)]
    scores = [card["held_out"]["wells"] for card in (before, after)]
    is_alike = before["validation"]["split"] == after["validation"]["split"]
    both = sorted(scores[0].keys() & scores[1].keys()) if is_alike else []
    weights = [scores[1][well]["samples"] for well in both]
    accuracy = [[own[well]["accuracy"] for well in both] for own in scores]
    wells = {
        "added": new.keys() - old.keys(),
        "removed": old.keys() - new.keys(),
        "altered": {well for well in old.keys() & new.keys() if old[well] != new[well]},
    }
    return ModelChange(
        before["created"][:10],
        wells=[
            f"{counted(len(names), 'training well')} {verb} ({listed(sorted(names), 3)})"
            for verb, names in wells.items()
            if names
        ],
        settings=sorted(
            name
            for name in settings[0] | settings[1]
            if settings[0].get(name) != settings[1].get(name)
        ),
        accuracy=np.average(accuracy, 1, weights).tolist() if both else None,
        compared=len(both),
    )
