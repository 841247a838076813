"""Why a well or an interval is worth describing, in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lithodask.arrays import Array
from lithodask.exports.tables import METRES_IN
from lithodask.models.coverage import Coverage
from lithodask.wording import listed

_TORN = 0.7  # of doubt: the two likeliest classes are within 30 points of each other
_NOTABLE = 0.1  # the least share that is mentioned


@dataclass(frozen=True)
class Reasons:
    coverage: Coverage
    names: Sequence[str]
    """Of the classes, or of the electrofacies."""
    unit: str

    def _length(self, metres: float) -> str:
        """To two figures, since it may come from a draw."""
        return f"{float(f'{metres / METRES_IN[self.unit]:.2g}'):,.0f} {self.unit}"

    def _mean(self, values: Array, rows: Array) -> Array:
        return np.average(values[rows], axis=0, weights=self.coverage.intervals.metres[rows])

    def _commonest(self, rows: Array, most: int) -> list[str]:
        shares = self._mean(self.coverage.intervals.shares, rows)
        first, *others = np.argsort(-shares, kind="stable")[:most]
        kept = [first, *(number for number in others if shares[number] >= _NOTABLE)]
        return [f"{self.names[number]} ({shares[number]:.0%})" for number in kept]

    def _contents(self, rows: Array) -> Iterator[str]:
        own = self.coverage.intervals
        if not self.coverage.has_model:
            yield f"It is mainly electrofacies {listed(self._commonest(rows, 4))}."
            return
        torn = rows[own.doubt[rows] >= _TORN]
        share = own.metres[torn].sum() / own.metres[rows].sum()
        if share >= _NOTABLE:
            extent = "" if share == 1 else f" over {share:.0%} of it"
            yield f"The model is in doubt{extent}: {' or '.join(self._commonest(torn, 3))}."
        else:
            yield f"The model expects {listed(self._commonest(rows, 3))}."
        if (outliers := self._mean(own.outliers, rows)) >= _NOTABLE:
            yield f"Its logs are unlike the training wells' over {outliers:.0%} of it."

    def of_interval(self, row: int) -> str:
        alike, labelled = self.coverage.metres_like(row)
        likeness = f"About {self._length(alike)} of the field is like it"
        if self.coverage.has_model:
            likeness += f", and {self._length(labelled) if labelled else 'none'} of that has labels"
        return " ".join([*self._contents(np.array([row])), f"{likeness}."])

    def of_well(self, rows: Array) -> str:
        """`rows` are its intervals with no labels."""
        sentences, metres = [*self._contents(rows)], self.coverage.intervals.metres[rows]
        if self.coverage.has_model:
            new = metres[self.coverage.unlike_labelled(rows)].sum()
            sentences += [f"About {self._length(new)} of it is like no labelled rock."] * bool(new)
        return " ".join(sentences)
