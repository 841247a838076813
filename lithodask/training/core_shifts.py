"""Each core's depth shift, found on the workers from what the other wells' classes look like."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lithodask.arrays import Array
from lithodask.cluster.tasks import Tasks
from lithodask.features.context import FeatureSet, linearised
from lithodask.features.core_match import OFFSETS, STEP, CoreBeds, choose_shifts
from lithodask.kernels.along_depth import cells
from lithodask.store.dataset import WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.classes import Classes
from lithodask.wells.label_edits import rows_between
from lithodask.wells.logs import class_numbers, logs_of

_WELLS_PER_TASK = 6
_ROUNDS = 2  # the classes look sharper once the first round has put most cores in place
_FEWEST_STEPS = 10  # a class with fewer in the other wells has its contrast shrunk

Estimate = dict[str, float]
"""A core's `top` and `base`, its `boundaries`, the likeliest `estimate` in metres downwards with
its `probability`, and the `shift` to apply, which is 0 unless the evidence is clear."""


@dataclass(frozen=True)
class _Matching:
    read: Callable[[WellKey], pa.Table]
    chosen: FeatureSet
    classes: Classes

    def beds(self, well: WellRecord) -> Iterator[tuple[int | None, CoreBeds]]:
        """Each logged core with its number; or, with no label table, the whole well's labels."""
        table, chosen = self.read((well.field, well.well)), self.chosen
        logs, label = logs_of(table, chosen.curves), class_numbers(table, self.classes)
        values = linearised(logs.readings, chosen.is_logarithmic)[:, chosen.is_informative]
        middle, labelled = cells(logs.depth, logs.base)[0], np.flatnonzero(label >= 0)
        if not well.cores and len(labelled):
            yield None, CoreBeds.of(middle, values, label, slice(labelled[0], labelled[-1] + 1))
        for number, (_, top, base) in enumerate(well.cores):
            if (label[rows := rows_between(logs.depth, top, base)] >= 0).any():
                yield number, CoreBeds.of(middle, values, label, rows)


def _contrasts(matching: _Matching, wells: list[tuple[WellRecord, dict[int, int]]]) -> list[Array]:
    """Each well's sum of `CoreBeds.contrasts`, with its cores at these offsets."""
    classes, found = len(matching.classes.names), []
    for well, offsets in wells:
        found.append(np.zeros((classes, matching.chosen.is_informative.sum() + 1)))
        for number, beds in matching.beds(well):
            found[-1] += beds.contrasts(0 if number is None else offsets.get(number, 0), classes)
    return found


def _evidence(matching: _Matching, wells: list[tuple[WellRecord, Array]]) -> list[dict]:
    """For each well, given the other wells' contrasts: by core, its boundaries and evidence."""
    found = []
    for well, sums in wells:
        means = sums[:, :-1] / (sums[:, -1:] + _FEWEST_STEPS)
        cores = matching.beds(well) if well.cores else ()
        found.append({n: (len(beds.boundaries), beds.evidence(means)) for n, beds in cores})
    return found


def estimate_shifts(
    tasks: Tasks,
    read: Callable[[WellKey], pa.Table],
    wells: Sequence[WellRecord],
    chosen: FeatureSet,
    classes: Classes,
) -> dict[str, list[Estimate]]:
    """By well, for each core that has a bed boundary beside some log.

    `wells` are all of the labelled ones. No well's own labels say what its classes look like.
    """
    matching = _Matching(read, chosen, classes)

    def for_each(work: Callable[..., list], given: Sequence) -> list:
        pairs, starts = [*zip(wells, given, strict=True)], range(0, len(wells), _WELLS_PER_TASK)
        batches = [tasks.submit(work, matching, pairs[at : at + _WELLS_PER_TASK]) for at in starts]
        return [*itertools.chain(*tasks.result(batches))]

    offsets: list[dict[int, int]] = [{} for _ in wells]
    for _ in range(_ROUNDS):
        sums = np.array(for_each(_contrasts, offsets))
        matches = {
            (well, core): match
            for well, cores in enumerate(for_each(_evidence, [*sums.sum(axis=0) - sums]))
            for core, match in cores.items()
            if np.ptp(match[1]) > 0
        }
        evidence = np.reshape([own for _, own in matches.values()], (-1, len(OFFSETS)))
        best, probability, is_clear = choose_shifts(evidence)
        for (well, core), offset in zip(matches, best.tolist(), strict=True):
            offsets[well][core] = offset
    estimates: dict[str, list[Estimate]] = {}
    for at, ((well, core), (boundaries, _)) in enumerate(matches.items()):
        (_, top, base), metres = wells[well].cores[core], round(float(best[at]) * STEP, 2)
        figures = {"estimate": metres, "probability": round(float(probability[at]), 2)}
        figures |= {"boundaries": boundaries, "shift": metres if is_clear[at] else 0}
        estimates.setdefault(wells[well].well, []).append({"top": top, "base": base, **figures})
    return estimates
