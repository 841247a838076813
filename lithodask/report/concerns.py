"""Which wells need a look, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lithodask.report.contents import WellFacts, WellPage
from lithodask.store.predictions import PredictionRecord


@dataclass(frozen=True)
class Concern:
    what: str
    mend: str
    """A sentence that says what to do about it."""


@dataclass(frozen=True)
class JudgedWell:
    page: WellPage
    facts: WellFacts

    @cached_property
    def concerns(self) -> list[Concern]:
        """The gravest first."""
        return list(_concerns(self.page, self.facts))


def _missing_logs(page: WellPage, found: PredictionRecord) -> Iterator[Concern]:
    mend = "Add the missing logs, if they were run."
    if found.missing_curves:
        yield Concern(f"no {', '.join(found.missing_curves)}", mend)
    for curve in found.curves:
        readings = page.logs.readings.get(curve, 0)
        if 0 < readings < page.limits.few_readings * found.rows:
            yield Concern(f"{curve} in only {readings:,} of {found.rows:,} samples", mend)


def _concerns(page: WellPage, facts: WellFacts) -> Iterator[Concern]:
    if not (found := page.prediction):
        return
    if not found.has_model:
        yield from _missing_logs(page, found)
        return
    if not found.predicted:
        yield Concern("no sample has a reading of the rock", "Check how its file was read.")
        return
    limits, accuracy = page.limits, page.accuracy
    if page.contradicts:
        mend = "Mend its labels, or name it under exclude or trust."
        yield Concern("its labels contradict the other wells'", mend)
    if found.outside_training:
        mend = "Check its units and calibration, or label a well like it."
        yield Concern("outside the training data", mend)
    least = max(limits.low_accuracy, (page.field_accuracy or 0) - limits.accuracy_gap)
    if accuracy is not None and accuracy < least:
        mend = "Check its labels against its logs: their depths, and the names of the classes."
        yield Concern(f"poor held-out accuracy ({accuracy:.0%})", mend)
    if facts.confidence is not None and facts.confidence < limits.low_confidence:
        mend = "More labels of this kind of rock would help."
        yield Concern(f"low confidence ({facts.confidence:.2f})", mend)
    if (share := found.outliers / found.predicted) > limits.many_outliers:
        mend = "Check the logs where they are flagged as outliers."
        yield Concern(f"many outliers ({share:.0%})", mend)
    yield from _missing_logs(page, found)


def by_urgency(wells: Iterable[JudgedWell]) -> list[JudgedWell]:
    """Those that need a look, the worst first; then the rest as they came."""

    def urgency(well: JudgedWell) -> tuple[float, ...]:
        if not (well.concerns and (found := well.page.prediction)):
            return (1,)
        is_unread = found.has_model and not found.predicted
        is_grave = well.page.contradicts or found.outside_training or is_unread
        known = (well.page.accuracy, well.facts.confidence, 1)
        return (0, not is_grave, next(value for value in known if value is not None))

    return sorted(wells, key=urgency)
