"""The few plain sentences with which each page opens."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lithodask.exports.tables import METRES_IN
from lithodask.project.summary import NO_BETTER, picking_in_words
from lithodask.report.concerns import JudgedWell, by_urgency
from lithodask.report.contents import FieldPage, ModelChange, WellPage
from lithodask.report.site import field_file, well_file
from lithodask.wording import counted, listed

NAMED_NOT_VALIDATED = "The lithology comes from names given to electrofacies, and is not validated."


@dataclass(frozen=True)
class Link:
    text: str
    target: str
    """From the report's folder, or a place on the same page."""


@dataclass(frozen=True)
class Statement:
    topic: str
    parts: list[str | Link]
    is_warning: bool = False


def _well_link(well: JudgedWell) -> Link:
    return Link(well.page.key[1], well_file(well.page.key))


def _changes(change: ModelChange | None) -> str:
    if change is None:
        return "There is no earlier model to compare with."
    parts = [*change.wells]
    parts += [f"other settings under {listed(change.settings)}"] * bool(change.settings)
    what = "; ".join(parts) or "it was trained again on the same labels"
    return f"Since the model of {change.since}: {what}."


def warning_of(page: WellPage) -> str:
    """What must be said wherever the well's lithology is drawn."""
    if page.prediction and page.prediction.electrofacies_names:
        return NAMED_NOT_VALIDATED
    if page.modelled and page.no_better_than_commonest:
        return f"The model of {page.modelled.model_field} is {NO_BETTER}."
    return ""


def standing_of(well: JudgedWell) -> str:
    """How far to trust a well's lithology."""
    page, confidence = well.page, well.facts.confidence
    if not (found := page.modelled):
        if page.prediction and page.prediction.electrofacies_fit:
            return "No model has answered here. Electrofacies only group samples with like logs."
        return "This well has no prediction."
    if found.in_training:
        said = "Training well: where the model saw the label, its agreement proves nothing."
        if not page.held_out:
            return f"{said} This well was not among those scored."
        said += f" Held out, it was {page.accuracy:.1%} right"
        said += f" on {counted(page.held_out['samples'], 'sample')}"
        is_blind = page.held_out["split"] == "wells"
        return said + ("." if is_blind else ", by models that saw the rest of this well.")
    said = f"Predicted by the model of {found.model_field}, which was not trained on this well."
    if page.unseen:
        said += f" It agrees with {page.unseen.accuracy:.1%} of this well's labels."
    elif page.field_accuracy is not None:
        said += f" On this field's labels it is {page.field_accuracy:.0%} right."
    elif found.model_field != page.key[0]:
        said += " It is untested on this field."
    return said + (f" Mean confidence is {confidence:.2f}." if confidence is not None else "")


def _next_for_well(well: JudgedWell) -> list[str | Link]:
    page, facts = well.page, well.facts
    if not page.modelled:
        return ["Describe some of this field's rock, so that a model can be trained and tested."]
    parts: list[str | Link] = [f"{concern.mend} " for concern in well.concerns[:1]]
    if facts.doubtful:
        top, base = (metres / METRES_IN[page.unit] for metres in facts.doubtful)
        room = max(5, (base - top) / 2)
        view = f"#top={top - room:.1f}&base={base + room:.1f}"
        what = "wrong answers" if facts.confused else "low confidence"
        link = Link(f"{top:.1f} to {base:.1f} {page.unit}", view)
        parts += ["Look at ", link, f", the thickest stretch of {what}."]
    return parts or ["Nothing here needs a look."]


def _labels(shifts: Sequence[float], disputed: float, unit: str) -> list[str | Link]:
    """What was done to the labels, and how much of them is in doubt. Lengths are in metres."""
    parts: list[str | Link] = []
    if shifts:
        most = max(map(abs, shifts)) / METRES_IN[unit]
        parts += [f"{counted(len(shifts), 'core')} moved to the logs, by up to {most:.1f} {unit}. "]
    if disputed:
        parts += [f"Confident answers dispute {disputed / METRES_IN[unit]:,.1f} {unit} of labels. "]
    return parts


def well_opening(well: JudgedWell) -> Iterator[Statement]:
    page = well.page
    yield Statement("Trust", [standing_of(well)])
    if warning := warning_of(page):
        yield Statement("Warning", [warning], True)
    if well.concerns:
        yield Statement("Needs a look", [f"{'; '.join(c.what for c in well.concerns)}."], True)
    if well.facts.confused:
        label, answer, share = well.facts.confused
        said = f"{label} was taken for {answer} in {share:.1%} of the scored samples."
        yield Statement("Most confused", [said])
    shifts = [core["shift"] for core in page.cores if core["shift"]]
    if labels := _labels(shifts, well.facts.disputed or 0, page.unit):
        yield Statement("Labels", labels)
    if page.prediction and (picks := page.prediction.picked_tops):
        doubt = statistics.median(pick["uncertainty"] for pick in picks) / METRES_IN[page.unit]
        said = f"{counted(len(picks), 'top')} picked from other wells, and not checked; a typical"
        tested = picking_in_words(page.prediction.picked_score, page.unit, METRES_IN[page.unit])
        yield Statement("Tops", [f"{said} one may be {doubt:.0f} {page.unit} off. {tested}"])
    if page.change and page.modelled:
        said = _changes(page.change)
        if page.earlier_accuracy is not None and page.held_out:
            said += f" This well went from {page.earlier_accuracy:.1%} to {page.accuracy:.1%}."
        yield Statement("Changed", [said])
    yield Statement("Next", _next_for_well(well))


def _field_trust(page: FieldPage) -> Iterator[str | Link]:
    summary = page.summary
    if summary.validation:
        is_blind = summary.validation["split"] == "wells"
        yield "On wells that it had not seen, " if is_blind else "On held-out parts of its wells, "
        yield f"the model was right for {summary.accuracy:.0%} of the samples"
        if interval := summary.accuracy_interval:
            yield f", and over many such wells expect {interval[0]:.0%} to {interval[1]:.0%}"
        yield ". Always answering the commonest class gives "
        yield f"{summary.commonest_class_accuracy:.0%}."
        yield "" if is_blind else " Expect less in a new well."
    elif lender := summary.model_field:
        yield "This field borrows the model of "
        yield Link(lender, field_file(lender)) if page.lender_has_page else lender
        yield ". That model's scores are of other rock"
        yield "." if summary.unseen else ": it is untested here."
    elif any(well.prediction and well.prediction.electrofacies_names for well in page.wells):
        yield NAMED_NOT_VALIDATED
    else:
        yield "No model answers for this field, so nothing here is a prediction of lithology."
    if unseen := summary.unseen:
        yield f" On this field's labels that it never saw, the model is {unseen.accuracy:.1%}"
        yield f" right; the commonest class gives {unseen.commonest_class_accuracy:.1%}."
    if summary.no_better_than_commonest:
        yield f" The model is {NO_BETTER}."


def _worst_well(wells: Sequence[JudgedWell]) -> Iterator[Statement]:
    scored = [(w.page.accuracy, w) for w in wells if w.page.accuracy is not None]
    judged = [(w.facts.confidence, w) for w in wells if w.facts.confidence is not None]
    if len(scored or judged) > 1:
        value, worst = min(scored or judged, key=lambda pair: pair[0])
        said = f"{value:.1%} of its labels matched" if scored else f"a confidence of {value:.2f}"
        yield Statement("Worst well", [_well_link(worst), f", with {said}."])


def _look_first(wells: Sequence[JudgedWell]) -> list[str | Link]:
    if not (doubtful := [well for well in by_urgency(wells) if well.concerns]):
        return []
    first, count = doubtful[0], len(doubtful)
    lead = f"{count:,} wells need a look. Start with " if count > 1 else "Look at "
    return [lead, _well_link(first), f": {first.concerns[0].what}. {first.concerns[0].mend}"]


def _next_for_field(page: FieldPage, wells: Sequence[JudgedWell]) -> list[str | Link]:
    if page.is_held_back:
        return ["A newer model scored worse and is held back. See why with lithodask models."]
    if any(" is due" in remark for remark in page.remarks):
        return ["Bring the store up to date with lithodask run."]
    if not page.model:
        if not any(well.prediction and well.prediction.electrofacies_fit for well in page.wells):
            return ["Give this field labels, or borrow a model with model_from."]
        link = Link("electrofacies", f"{field_file(page.field)}#electrofacies")
        is_named = any(w.prediction and w.prediction.electrofacies_names for w in page.wells)
        lead = "Check the names of the " if is_named else "Name the "
        describe = Link("describe some rock", f"{field_file(page.field)}#describe")
        return [lead, link, ", or ", describe, " so that a model can be trained."]
    if page.summary.accuracy is None:
        return ["Label a well of this field, to test the model. ", *_look_first(wells)]
    return _look_first(wells) or ["No well needs a look. Export the results."]


def _confusion(page: FieldPage) -> str:
    first, second, share = page.confused or [None] * 3
    return f"{first} and {second}, which make {share:.0%} of the errors."


def _field_changes(page: FieldPage) -> str:
    said = _changes(page.change)
    if page.change and (scores := page.change.accuracy):
        said += f" On the {counted(page.change.compared, 'well')} that both were scored on,"
        said += f" accuracy went from {scores[0]:.1%} to {scores[1]:.1%}."
    return said


def field_opening(page: FieldPage, wells: Sequence[JudgedWell]) -> Iterator[Statement]:
    yield Statement("Trust", [*_field_trust(page)], page.summary.no_better_than_commonest)
    if page.confused:
        yield Statement("Most confused", [_confusion(page)])
    yield from _worst_well(wells)
    disputed = sum(well.facts.disputed or 0 for well in wells)
    if labels := _labels(page.summary.shifts or [], disputed, "m"):
        labels += ["List them with lithodask export --format disputes. "] * bool(disputed)
        yield Statement("Labels", labels)
    if page.model:
        yield Statement("Changed", [_field_changes(page)])
    yield Statement("Next", _next_for_field(page, wells))


def overview_opening(
    pages: Sequence[FieldPage], wells: Sequence[JudgedWell]
) -> Iterator[Statement]:
    """Of many fields, it speaks of the weakest and of the one that was trained last."""
    if len(pages) == 1:
        yield from field_opening(pages[0], wells)
        return

    def link(page: FieldPage) -> Link:
        return Link(page.field, field_file(page.field))

    scored = [page for page in pages if page.summary.accuracy is not None]
    untested = f" Not scored: {listed([p.field for p in pages if p.summary.accuracy is None])}."
    if scored:
        worst = min(scored, key=lambda page: page.summary.accuracy or 0)
        lead = "The weakest field is " if len(scored) > 1 else "The only scored field is "
        parts = [lead, link(worst), ". ", *_field_trust(worst), untested * (scored != pages)]
        yield Statement("Trust", parts, worst.summary.no_better_than_commonest)
        if worst.confused:
            yield Statement("Most confused", [f"In {worst.field}: {_confusion(worst)}"])
    else:
        yield Statement("Trust", ["No field has a model that was scored on its labels."])
    yield from _worst_well(wells)
    if changed := [page for page in pages if page.change]:
        last = max(changed, key=lambda page: page.model_created or "")
        yield Statement("Changed", [link(last), f" was retrained last. {_field_changes(last)}"])
    elif any(page.model for page in pages):
        yield Statement("Changed", [_changes(None)])
    waiting = [page for page in pages if page.is_held_back]
    waiting += [page for page in pages if page.remarks or not page.model]
    first: list[str | Link] = [*_look_first(wells), " "]
    if waiting:
        first += ["For ", link(waiting[0]), ": ", *_next_for_field(waiting[0], [])]
    yield Statement("Next", first if first[1:] else ["No well needs a look. Export the results."])
