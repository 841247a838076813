"""Which fields get electrofacies, when they are fitted, and whether their names hold."""

import contextlib
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lithodask.config.learning import Learning
from lithodask.config.schema import Config
from lithodask.errors import ConfigError, DamagedFileError, LithodaskError
from lithodask.job import Job, Problem
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.redaction import without_secrets
from lithodask.settings import suggest
from lithodask.store.electrofacies import (
    StoredElectrofacies,
    read_electrofacies,
    write_electrofacies,
)
from lithodask.store.files import Folder
from lithodask.store.layout import Store
from lithodask.store.predictions import electrofacies_against_labels
from lithodask.wells.classes import Classes
from lithodask.wells.names import as_yaml
from lithodask.wording import counted

NAMED = "named from electrofacies, and not validated"
_OUTGROWN = 3  # times the wells of the fit
_MOST_WELLS_TO_OUTGROW = 100


def has_no_model(field: Field) -> bool:
    """Whether it has no labels to train on, and borrows or pins no model."""
    return not (field.candidates or field.settings.model_from or field.settings.model_id)


def wants_electrofacies(field: Field) -> bool:
    enabled = field.settings.electrofacies.enabled
    return has_no_model(field) if enabled is None else enabled


def expects_labels(config: Config, fields: Fields, field: Field) -> bool:
    """Whether the config says that the field should have labels.

    Once other fields have them, a field's own `electrofacies` setting says that it has none.
    """
    if field.settings.train_with:
        return True
    is_asked = field.name in config.fields and config.fields[field.name].electrofacies.enabled
    if is_asked and any(other.candidates for other in fields.by_name.values()):
        return False
    sources = (s for well in field.wells for s in well.record.origin.get("sources", {}).values())
    read = {source["entry"] for source in sources}
    inputs = [each for each in config.inputs if without_secrets(each.path) in read]
    labelling = [
        i for i in inputs or config.inputs if i.label or "label" in map(str.casefold, i.columns)
    ]
    return any(source.field in (None, field.name) for source in (*labelling, *config.labels))


def stored_fit(folder: Folder, field: Field) -> StoredElectrofacies | None:
    """The field's electrofacies, if it is to have any and they can be read."""
    with contextlib.suppress(DamagedFileError):
        return read_electrofacies(folder, field.name) if wants_electrofacies(field) else None
    return None


def electrofacies_rows(store: Store, field: Field) -> list[dict[str, Any]]:
    """A table of the field's electrofacies, with the samples of each by label where it has any."""
    if not (fitted := stored_fit(store.folder, field)):
        raise LithodaskError(
            f"field {field.name} has no electrofacies: set `electrofacies: true` and run"
        )
    found = (entry.record for entry in store.predictions.scan().entries.values())
    records = [r for r in found if (r.field, r.electrofacies_fit) == (field.name, fitted.fit)]
    labels = electrofacies_against_labels(records)
    classes = sorted(set[str]().union(*labels.values()))
    names = (records and records[0].electrofacies_names) or {}
    return [
        {
            "electrofacies": each.number,
            "fit": fitted.fit,
            "name": names.get(each.number),
            "hint": each.hint,
            "share": each.share,
            **{
                f"{curve} p{percent}": value
                for curve, values in each.signature.items()
                for percent, value in zip((10, 50, 90), values, strict=True)
            },
            **{f"labelled: {name}": labels.get(each.number, {}).get(name, 0) for name in classes},
        }
        for each in fitted.facies
    ]


def _fit_settings(config: Config, field: Field) -> dict[str, Any]:
    curves, own = config.curves_for(field.name), field.settings
    return {"curves": sorted(curves), "count": own.electrofacies.count, "seed": own.seed}


def _changed(config: Config, field: Field, fitted: StoredElectrofacies) -> list[str]:
    """Writing down the count that was chosen changes nothing."""
    asked = _fit_settings(config, field)
    if asked["count"] == len(fitted.facies):
        del asked["count"]
    return [name for name, value in asked.items() if value != fitted.settings[name]]


def why_fit(job: Job, field: Field) -> str | None:
    """New wells are no reason, and only the user replaces a fit that is named or damaged."""
    if field.name in job.refit_electrofacies:
        return "--refit-electrofacies asks for it"
    if not wants_electrofacies(field):
        return None
    try:
        fitted = read_electrofacies(job.store.folder, field.name)
    except DamagedFileError:
        return None
    if fitted is None:
        return "it has no electrofacies yet"
    changed = _changed(job.config, field, fitted)
    is_named = field.settings.electrofacies.fit == fitted.fit
    return f"settings changed: {', '.join(changed)}" if changed and not is_named else None


def check_refits(job: Job, fields: Fields) -> None:
    for name in job.refit_electrofacies:
        if name not in fields.by_name:
            hint = suggest(name, list(fields.by_name))
            raise ConfigError(f"--refit-electrofacies: there is no field '{name}'; {hint}")
        if not wants_electrofacies(fields.by_name[name]):
            raise ConfigError(
                f"--refit-electrofacies: {name} has no electrofacies; ask for them with"
                f" `fields.{as_yaml(name)}.electrofacies: true`"
            )


def fit_due_electrofacies(job: Job, fields: Fields) -> None:
    if not (due := [field for field in fields.by_name.values() if why_fit(job, field)]):
        return
    from lithodask.cluster.tasks import Tasks
    from lithodask.project.fit_electrofacies import fit_electrofacies
    from lithodask.training.drawing import feature_set_of

    def attempt(field: Field) -> bool:
        wells = [entry.record for entry in field.wells if not entry.damaged]
        settings = _fit_settings(job.config, field)
        seen = Learning(curves=job.config.curves_for(field.name))
        chosen = feature_set_of(wells, seen, job.config.catalogue)
        try:
            fitted = fit_electrofacies(tasks, job.store, wells, chosen, settings)
        except Exception as error:
            job.leave_out(f"field {field.name}", "no electrofacies were fitted", error)
            return False
        write_electrofacies(job.store.folder, field.name, fitted)
        return True

    job.progress("Electrofacies", 0, len(due))
    tasks, job.counts["fields_clustered"] = Tasks(job.client), 0
    for done, (_, is_fitted) in enumerate(tasks.map_in_threads(attempt, due), start=1):
        job.progress("Electrofacies", done, len(due))
        job.counts["fields_clustered"] += is_fitted


@dataclass(frozen=True)
class FieldFacies:
    """What a field's wells get of electrofacies, and what there is to say of that."""

    problems: list[Problem]
    fit: str | None = None
    names: dict[str, str] | None = None
    """By number: its lithology."""
    groups: dict[str, str] | None = None
    """By number: the coarse class of that."""


def _refusal(field: Field, fitted: StoredElectrofacies) -> str | None:
    """Why the field's names cannot be used."""
    own, count = field.settings.electrofacies, len(fitted.facies)
    if own.fit != fitted.fit:
        return (
            f"they belong to fit {own.fit}, and its electrofacies are now fit {fitted.fit}, whose"
            " numbers mean other rocks. Name these from the report, and set"
            f" `fields.{as_yaml(field.name)}.electrofacies.fit` to {fitted.fit}"
        )
    if max(own.names) > count:
        return f"there is no electrofacies {max(own.names)}: fit {fitted.fit} has 1 to {count}"
    return None


def _remarks(field: Field, fitted: StoredElectrofacies) -> Iterator[str]:
    asked, count = field.settings.electrofacies.count, len(fitted.facies)
    if asked == fitted.settings["count"] and asked and asked > count:
        yield f"its logs vary too little for {asked} electrofacies, so it has {count}"
    if fitted.wells < _MOST_WELLS_TO_OUTGROW and len(field.wells) > _OUTGROWN * fitted.wells:
        yield (
            f"its electrofacies come from {counted(fitted.wells, 'well')}, and it now has"
            f" {len(field.wells):,}; {_how_to_refit(field)} fits them anew"
        )
    if field.settings.electrofacies.names and not has_no_model(field):
        yield "a model gives its lithology, so `electrofacies.names` is not used; remove it"


def _how_to_refit(field: Field) -> str:
    return f"`lithodask train CONFIG --refit-electrofacies {shlex.quote(field.name)}`"


def field_facies(job: Job, field: Field) -> FieldFacies:
    subject, own, refit = f"field {field.name}", field.settings.electrofacies, _how_to_refit(field)
    if not wants_electrofacies(field):
        return FieldFacies([])
    try:
        fitted = read_electrofacies(job.store.folder, field.name)
    except DamagedFileError as error:
        reason = f"{error}; restore it from a backup, or fit anew with {refit}"
        return FieldFacies([Problem(subject, reason)])
    if fitted is None:
        reason = "it has no electrofacies yet: use `lithodask run` or `lithodask train`"
        return FieldFacies([Problem(subject, reason)])
    problems = [Problem(subject, text, False) for text in _remarks(field, fitted)]
    if changed := _changed(job.config, field, fitted):
        reason = (
            f"its electrofacies, fit {fitted.fit}, were made with another {' and '.join(changed)}."
            f" Put that back, or fit anew with {refit}, after which any names must be given again"
        )
        problems.append(Problem(subject, reason))
    if not set(fitted.settings["curves"]) <= set(job.config.stored_curves):
        return FieldFacies(problems)
    names = {str(number): name for number, name in sorted(own.names.items()) if name}
    if not names or not has_no_model(field):
        return FieldFacies(problems, fitted.fit)
    if refusal := _refusal(field, fitted):
        problems.append(Problem(subject, f"`electrofacies.names` are not used: {refusal}"))
        return FieldFacies(problems, fitted.fit)
    # As with labels, `shale` and `Shale` are one class.
    classes = Classes.of([Counter(names.values())], {}, field.settings.lithology.groups)
    names = {number: classes.name_of(name) or name for number, name in names.items()}
    group_of = dict(zip(classes.names, classes.groups, strict=True))
    groups = {number: group_of.get(name, name) for number, name in names.items()}
    return FieldFacies(problems, fitted.fit, names, groups)
