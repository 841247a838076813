"""`export --format model`: a field's model as one file that can be handed over."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lithodask import __version__
from lithodask.config.inputs import ROLES
from lithodask.config.learning import MODEL_SUFFIX
from lithodask.config.model_file import EntrySettings, ReaderSettings
from lithodask.config.schema import Config
from lithodask.digests import digest
from lithodask.errors import LithodaskError
from lithodask.exports.codes import keep_codes
from lithodask.exports.destination import Destination
from lithodask.exports.las_files import file_names
from lithodask.job import Job, Problem
from lithodask.models import KINDS
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.reading import reader_settings
from lithodask.project.summary import NO_BETTER, is_no_better
from lithodask.store.model_archive import archive_bytes
from lithodask.store.models import MODEL_FORMAT, StoredModel
from lithodask.store.wells import WellRecord
from lithodask.wells.identity import DEFAULT_FIELD

# Only these go into a file without samples, so that nothing added to the card later can leak.
_PUBLIC = (
    *("model_id", "field", "created", "lithodask", "method", "settings", "changed_settings"),
    *("trained_on", "class_counts", "training_samples", "utm_zone", "uses", "classes", "groups"),
    *("chosen", "validation"),
)


@dataclass(frozen=True)
class ExportedModel:
    field: str
    file: str
    model_id: str
    with_samples: bool
    accuracy: float
    """The file's own, held out."""
    store_accuracy: float


def _entries(config: Config, field: str) -> dict[str, list[EntrySettings]]:
    """The distinct settings of the entries that could give this field's wells."""
    entries: dict[str, list[EntrySettings]] = {}
    for kind in (kind for kind in ROLES if kind != "labels"):
        for source in getattr(config, kind):
            own = source.model_dump(include=set(EntrySettings.model_fields), exclude_defaults=True)
            is_new = EntrySettings(**own) not in entries.get(kind, ())
            if own and is_new and source.field in (None, field):
                entries.setdefault(kind, []).append(EntrySettings(**own))
    return entries


def _inferred_units(wells: Sequence[WellRecord]) -> dict[str, str]:
    """Those on which all the runs that left them in doubt agree."""
    runs = (run for well in wells for run in (well.inferred_units or {}).values())
    pairs = {pair for run in runs for pair in run.items()}
    uses = Counter(name for name, _ in pairs)
    return {name: unit for name, unit in sorted(pairs) if uses[name] == 1}


def _reading(config: Config, field: Field, card: dict[str, Any]) -> ReaderSettings:
    units = _inferred_units([entry.record for entry in field.wells])
    carried = {"entries": _entries(config, field.name), "inferred_units": units}
    return reader_settings(config, field.name, card).model_copy(update=carried)


def _measured_without_samples(card: dict[str, Any]) -> dict[str, Any]:
    """The `blend` and the `held_out` scores of the model without its samples."""
    blend, flag = card["chosen"]["blend"], "add --with-samples to hand over the samples too"
    if measured := card.get("without_samples"):
        return measured
    holders = [name for name in blend["weights"] if KINDS[name].holds_samples]
    if not holders and not card["uses"].get("neighbours"):  # it answers the same without them
        kept = {
            n: a for n, a in card["held_out"]["model_accuracy"].items() if n in blend["weights"]
        }
        return {"blend": blend, "held_out": card["held_out"] | {"model_accuracy": kept}}
    others = [name for name in card["settings"]["models"] if not KINDS[name].holds_samples]
    if others and "without_samples" not in card:
        raise LithodaskError(
            "an earlier version trained its model, and did not measure it without its training"
            f" samples; use `lithodask train CONFIG --retrain`, or {flag}"
        )
    raise LithodaskError(
        f"its model answers by {' and '.join(holders)} alone, which is made of training samples;"
        f" {flag}, or put a model of trees in `models` and any `features.mix`"
    )


def _card(card: dict[str, Any], with_samples: bool) -> dict[str, Any]:
    if with_samples:
        return card | {"with_samples": True}
    measured = _measured_without_samples(card)
    return {key: card[key] for key in _PUBLIC if key in card} | {
        "format": MODEL_FORMAT,
        "with_samples": False,
        "uses": card["uses"] | {"neighbours": 0},
        "chosen": card["chosen"] | {"blend": measured["blend"]},
        "held_out": measured["held_out"],
    }


def _file_bytes(stored: StoredModel, card: dict[str, Any]) -> bytes:
    if card["with_samples"]:
        return archive_bytes(stored.files(), card)
    from lithodask.models.answer import Blend
    from lithodask.store.model_files import files_of, load_model

    loaded = load_model(stored)
    model = loaded.model.without_samples(Blend(**card["chosen"]["blend"]))
    # Held-out answers are nearly the labels.
    return archive_bytes(files_of(model, {n: a[:0] for n, a in loaded.held_out.items()}), card)


def write_model_files(
    job: Job, fields: Fields, to: Destination, with_samples: bool
) -> list[ExportedModel]:
    """One for each field that has a model of its own: the one that answers for it."""
    own = [field for field in fields.by_name.values() if not field.settings.model_from]
    if not any(fields.models.ids(field.name) for field in own):
        raise LithodaskError("the store has no model of its own to export: use `lithodask run`")
    names = file_names([(DEFAULT_FIELD, field.name) for field in own], MODEL_SUFFIX)
    codes, exported = keep_codes(job.store, may_be_read_only=True), []
    for field in own:
        name = names[DEFAULT_FIELD, field.name]
        subject = f"field {field.name}"
        try:
            stored = fields.model_for(field)
            whole = stored.card()
            card = _card(whole, with_samples)
            card["reading"] = _reading(job.config, field, whole).model_dump(
                mode="json", exclude_defaults=True
            )
            own_codes = codes.get(field.name, {})
            card["codes"] = {c: own_codes[c] for c in card["classes"] if c in own_codes}
            made_from = digest(__version__, whole["files"], card)
            is_there = to.keep(name, made_from) or to.write(
                name, _file_bytes(stored, card), made_from
            )
        except LithodaskError as error:
            has_labels = bool(field.candidates or field.settings.model_id)
            job.problems.append(Problem(subject, f"not exported: {error}", left_out=has_labels))
            continue
        remarks = [f"its model, {stored.model_id}, is {NO_BETTER}"] * is_no_better(card["held_out"])
        if why := fields.why_train(field):
            remarks.append(f"exported as it was last trained, though training is due: {why}")
        job.problems += [Problem(subject, remark, left_out=False) for remark in remarks]
        if is_there:
            scores = card["held_out"]["accuracy"], whole["held_out"]["accuracy"]
            file = to.folder.path(name)
            exported.append(ExportedModel(field.name, file, stored.model_id, with_samples, *scores))
    written = {model.file for model in exported}
    for name in sorted(name for name in to.exported if name.endswith(MODEL_SUFFIX)):
        if to.folder.exists(name) and to.folder.path(name) not in written:
            reason = "it is from an earlier export, which may have had --with-samples; move it away"
            job.problems.append(Problem(to.folder.path(name), reason, left_out=not with_samples))
    return exported
