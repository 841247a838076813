"""The model's own reasons for a well's beds, for the pages that ask for them."""

from typing import Any

from lithodask.exports.beds import find_beds
from lithodask.report.contents import WellPage
from lithodask.store.layout import Store

_LEAST_PUSH = 0.005
_MOST_SIMILAR = 3


def explained_beds(page: WellPage, store: Store) -> list[dict[str, Any]] | None:
    """For `reasons.js`: the thickest beds, as many as can be explained at once."""
    if not page.explainer:
        return None
    from lithodask.project.explain import MOST_INTERVALS

    columns = ["depth", "base", "lithology", "confidence", "in_training"]
    beds = sorted(find_beds(store.predictions.read(page.key, columns)), key=lambda b: -b.thickness)
    intervals = [(bed.top, bed.base) for bed in beds[:MOST_INTERVALS]]
    return [
        {
            "top": found.top,
            "base": found.base,
            "baseline": round(found.baseline, 3),
            "pushes": [
                [name, round(push, 3)]
                for name, push in found.pushes.items()
                if abs(push) >= _LEAST_PUSH
            ],
            "similar": [vars(like) for like in found.similar[:_MOST_SIMILAR]],
        }
        for found in page.explainer.explain(store, page.logs, intervals)
        if found
    ]
