"""Results as text."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lithodask.cli.session import printable, problem_line
from lithodask.commands.models import ModelSummary
from lithodask.commands.run import RunResult
from lithodask.commands.status import Status, Step
from lithodask.experiments.results import ExperimentResult
from lithodask.project.electrofacies import NAMED
from lithodask.project.summary import NO_BETTER, FieldSummary, picking_in_words
from lithodask.store.layout import Store
from lithodask.wording import counted

_LONGEST_LIST = 50


def show(line: str = "") -> None:
    print(printable(line))


def show_json(result: Any) -> None:
    print(json.dumps(result, indent=2, default=dataclasses.asdict))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _accuracy(field: FieldSummary) -> str:
    if field.accuracy is None:
        return "-"
    interval = (
        " ({:.2f}-{:.2f})".format(*field.accuracy_interval) if field.accuracy_interval else ""
    )
    return f"{field.accuracy:.3f}{interval}"


def _chosen_lines(chosen: dict[str, Any]) -> Iterator[str]:
    removal, blend = chosen["outliers"], chosen["blend"]
    if removal["contamination"]:
        yield f"LOF: k={removal['neighbors']}, {removal['contamination']:.1%} left out of training"
    else:
        yield "LOF: nothing left out of training"
    for name in blend["weights"]:
        for level, parameters in chosen[name].items():
            values = ", ".join(f"{key}={value}" for key, value in parameters.items())
            yield f"{name}{f', {level}' * (level != name)}: {values}"
    smoothing = f"smoothed over {blend['smoothing']:g} m" if blend["smoothing"] else "unsmoothed"
    mix = " + ".join(f"{weight:.0%} {name}" for name, weight in blend["weights"].items())
    balance = f", balance={blend['balance']:.2g}" if blend["balance"] else ""
    yield f"lithology: {mix}, {smoothing}{balance}"


def _show_fields(fields: Sequence[FieldSummary]) -> None:
    show_table(
        ["Field", "Wells", "Samples", "Outliers", "Held-out accuracy", "Commonest", "Model"],
        (
            [
                field.field,
                f"{field.wells:,}",
                f"{field.samples:,}",
                f"{field.outliers:,}" if field.predicted_wells and field.model_id else "-",
                _accuracy(field),
                f"{field.commonest_class_accuracy:.3f}" if field.accuracy is not None else "-",
                field.model_id or "none",
            ]
            for field in fields
        ),
    )
    for field in fields:
        if field.validation and field.chosen:
            folding = field.validation
            note = folding["note"] or "whole wells were held out"
            show(f"\n{field.field}: {folding['folds']} folds; {note}")
            for line in _chosen_lines(field.chosen):
                show(f"  {line}")
            if field.shifts:
                moved, most = counted(len(field.shifts), "core"), max(map(abs, field.shifts))
                show(f"  {moved} moved, by up to {most:.1f} m; `export --format shifts` lists them")
            if field.delivered_accuracy is not None:
                show(f"  accuracy {field.delivered_accuracy:.3f} against the labels as delivered")
            if (beds := field.thin_beds) and beds["labelled"]:
                show(
                    f"  thin beds of rare classes: {beds['found']:,} of {beds['labelled']:,} found;"
                    f" {beds['confirmed']:,} of {beds['predicted']:,} predicted are real"
                )
        elif field.model_field:
            untested = "" if field.unseen else ", untested on this field"
            show(f"\n{field.field}: uses the model of {field.model_field}{untested}")
        if unseen := field.unseen:
            show(
                f"  accuracy {unseen.accuracy:.3f} on {counted(unseen.wells, 'labelled well')} that"
                f" it never saw; the commonest class gives {unseen.commonest_class_accuracy:.3f}"
            )
        if field.no_better_than_commonest:
            show(f"  This model is {NO_BETTER}.")
        if field.electrofacies:
            _show_electrofacies(field)
        if field.picked_wells or field.picking_score:
            show(f"\n{field.field}: tops were picked in {counted(field.picked_wells, 'well')}")
            show(f"  {picking_in_words(field.picking_score)}")


def _show_electrofacies(field: FieldSummary) -> None:
    facies, names = field.electrofacies or [], field.named_electrofacies or {}
    named = f"; its lithology is {NAMED}" * bool(names)
    show(f"\n{field.field}: {len(facies)} electrofacies, fit {field.electrofacies_fit}{named}")
    for each in facies:
        name = f" Named {names[each.number]}." if each.number in names else ""
        show(f"  {each.number:>2} {each.share:4.0%}  {each.hint}{name}")


def show_models(models: Sequence[ModelSummary]) -> None:
    def remarks(model: ModelSummary) -> Iterator[str]:
        if model.model_field != model.field:
            yield f"trained and scored on {model.model_field}"
        if model.no_better_than_commonest:
            yield NO_BETTER

    show_table(
        ["Field", "Model", "Trained (UTC)", "Wells", "Held-out accuracy", "Commonest", "State", ""],
        (
            [
                model.field,
                model.model_id,
                model.created[:16].replace("T", " "),
                f"{model.wells:,}",
                f"{model.accuracy:.3f}",
                f"{model.commonest_class_accuracy:.3f}",
                model.state,
                "; ".join(remarks(model)),
            ]
            for model in models
        ),
    )


def show_outcome(outcome: RunResult, store: Store, stages: Sequence[str]) -> None:
    if outcome.fields:
        _show_fields(outcome.fields)
    done = [
        f"{counted(n, what.partition('_')[0].removesuffix('s'))} {what.partition('_')[2]}"
        for what, n in outcome.counts.items()
        if n
    ]
    show(f"\nDone: {', '.join(done)}." if done else "\nNothing was stale.")
    places = {
        "ingest": "wells",
        "train": "models",
        "predict": "predictions",
        "report": "report/index.html",
    }
    for stage in stages[-2:]:
        if store.folder.exists(place := places[stage]):
            show(f"{place.partition('/')[0].capitalize()}: {store.folder.shown_path(place)}")


def show_findings(findings: ExperimentResult) -> None:
    for table in findings.tables:
        show(f"{table.field}: {table.title}")
        show_table(table.header, table.rows)
        show()
    for line in (*findings.notes, f"Results: {findings.folder}"):
        show(line)


def show_steps(steps: Sequence[Step], longest: int | None = None) -> None:
    for step in steps[:longest]:
        show(f"Would {step.stage} {step.subject}: {step.why}")
    if longest and len(steps) > longest:
        show(f"... and {len(steps) - longest:,} more; `run --dry-run` lists all.")
    if any(step.stage == "ingest" for step in steps):
        show("Wells that this changes are then predicted; if they have labels, after training.")
    if not steps:
        show("Nothing is stale.")


def show_status(status: Status, every_file: bool) -> None:
    if every_file or len(status.files) <= _LONGEST_LIST:
        for record in status.files:
            show(record.path)
            for note in [f"refused: {record.refused}"] * bool(record.refused) + record.notes:
                show(f"  {note}")
    else:
        show(f"{counted(len(status.files), 'file')}; --files shows how each was read.")
    show()
    if status.fields:
        _show_fields(status.fields)
        show()
    for field in status.fields:
        if len(field.stored_models) > 1:
            show(f"Stored models of {field.field}: {', '.join(field.stored_models)}")
    show_steps(status.stale, _LONGEST_LIST)
    for problem in status.problems:
        show(problem_line(problem))
