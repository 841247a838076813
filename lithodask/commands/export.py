"""`lithodask export`: the stored predictions as LAS files, or as tables of beds."""

import codecs
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from lithodask.config.schema import Config
from lithodask.errors import ConfigError, DamagedFileError, Failure, LithodaskError
from lithodask.exports import beds, las
from lithodask.exports.codes import Codes, keep_codes
from lithodask.exports.destination import Destination
from lithodask.ingest.updates.grouping import well_subject
from lithodask.job import Job, Problem, Result
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions
from lithodask.project.summary import NO_BETTER, model_warnings
from lithodask.store.dataset import WellKey
from lithodask.store.files import safe_name
from lithodask.store.layout import OWN_FOLDERS, Store
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PredictionRecord
from lithodask.store.wells import WellRecord
from lithodask.wells.curve_facts import stored_unit

_SUFFIXES = {"las": ".las", "beds": ".csv"}


@dataclass(frozen=True)
class Exported:
    files: list[str]
    problems: list[Problem]


@dataclass(frozen=True)
class _Well:
    key: WellKey
    logs: WellRecord
    prediction: PredictionRecord
    warning: str | None


def _check_request(config: Config, format: str, to: str, min_thickness: float) -> None:
    if format not in _SUFFIXES:
        raise ConfigError(f"the format is las or beds, not '{format}'")
    if not min_thickness >= 0 or (min_thickness and format != "beds"):
        raise ConfigError("the least thickness is for the format beds, and is 0 or more metres")
    if os.path.isfile(to):
        raise ConfigError(f"{to} is a file; an export goes to a folder")
    file, store = PurePath(to, f"export{_SUFFIXES[format]}"), PurePath(config.store)
    if any(file.is_relative_to(store / folder) for folder in OWN_FOLDERS):
        raise ConfigError(f"{to} belongs to the store; export to another folder")
    for source in (*config.inputs, *config.labels, *config.tops):
        is_read = file.is_relative_to(source.path) or file.match(source.path)
        if is_read and not file.is_relative_to(store):
            raise ConfigError(
                f"the next run would read files in {to} as inputs; export to another folder,"
                " such as export/ inside the store"
            )


def _predicted_wells(job: Job, fields: Fields) -> Iterator[_Well]:
    """Those whose prediction is of their present logs. The others become problems."""
    plan = plan_predictions(job, fields)
    due = {well.key: well.why for well in plan.due}
    warnings = model_warnings(fields, job.store)
    job.problems += warnings.values()
    for entry in (entry for field in fields.by_name.values() for entry in field.wells):
        found, subject = plan.current.get(entry.key), well_subject(entry.key)
        if entry.damaged:
            job.problems.append(Problem(subject, "its stored file is damaged; use `lithodask run`"))
        elif found is None or found.damaged:
            why = due.get(entry.key, "it has no prediction, and its field has no model")
            job.problems.append(Problem(subject, f"not exported: {why}"))
        else:
            if entry.key in due:
                reason = f"exported as it was last predicted, though {due[entry.key]}"
                job.problems.append(Problem(subject, reason, left_out=False))
            warning = f"The model is {NO_BETTER}" if entry.key[0] in warnings else None
            yield _Well(entry.key, entry.record, found.record, warning)


def _with_readable_model(job: Job, wells: list[_Well]) -> Iterator[_Well]:
    """The legend comes from the model's card. Wells whose card cannot be read become problems."""
    predicted = defaultdict(list)
    for well in wells:
        predicted[well.prediction.model_field, well.prediction.model_id].append(well)
    for model, own in sorted(predicted.items()):
        try:
            StoredModel(job.store.folder, *model).card()
        except (LithodaskError, OSError) as error:
            is_lost = isinstance(error, DamagedFileError | FileNotFoundError)
            reason = f"not exported: {error}" + "; use `lithodask run`" * is_lost
            job.problems += [Problem(well_subject(well.key), reason) for well in own]
        else:
            yield from own


def _las_of(well: _Well, store: Store, units: dict[str, str], codes: Codes) -> bytes:
    logs = store.wells.read(well.key, ["depth", "base", *well.logs.readings])
    answers = store.predictions.read(well.key, las.ANSWER_COLUMNS)
    return las.las_bytes(
        well.logs, logs, well.prediction, answers, units, codes[well.logs.field], well.warning
    )


def _beds_of(well: _Well, store: Store, min_thickness: float) -> tuple[bytes, bytes]:
    found = beds.find_beds(store.predictions.read(well.key, beds.SAMPLE_COLUMNS))
    kept = beds.without_thin_beds(found, min_thickness)
    return beds.bed_rows(*well.key, kept), beds.thickness_rows(*well.key, kept)


def _on_workers(
    job: Job, function: Callable[..., Result], wells: list[_Well], *shared: object
) -> Iterator[tuple[WellKey, Result]]:
    for well, outcome in job.for_each("Exporting", function, wells, job.store, *shared):
        if isinstance(outcome, Failure):
            job.problems.append(Problem(well_subject(well.key), f"not exported: {outcome.reason}"))
        else:
            yield well.key, outcome


def _las_files(job: Job, wells: list[_Well]) -> Iterator[tuple[str, bytes]]:
    wells = list(_with_readable_model(job, wells))
    codes = keep_codes(job.store, may_be_read_only=True)
    curves = {curve for well in wells for curve in well.logs.readings}
    units = {curve: stored_unit(curve, job.config.catalogue) for curve in curves}
    for key, data in _on_workers(job, _las_of, wells, units, codes):
        yield safe_name("\0".join(key)) + ".las", data


def _bed_files(job: Job, wells: list[_Well], min_thickness: float) -> Iterator[tuple[str, bytes]]:
    tables = [rows for _, rows in sorted(_on_workers(job, _beds_of, wells, min_thickness))]
    headers = {"beds.csv": beds.BED_HEADER, "thickness.csv": beds.THICKNESS_HEADER}
    for (name, header), rows in zip(headers.items(), zip(*tables, strict=True), strict=False):
        # Without the mark, Excel takes UTF-8 for a Windows code page.
        yield name, b"".join([codecs.BOM_UTF8, beds.csv_bytes([header]), *rows])


def export(job: Job, format: str, to: str, min_thickness: float = 0) -> Exported:
    """Workers make the files and this process writes them, so only it need see `to`."""
    to = to if "://" in to else os.path.abspath(os.path.expanduser(to))
    _check_request(job.config, format, to, min_thickness)
    job.store.check()
    fields = Fields(job.config, job.store)
    if not (wells := list(_predicted_wells(job, fields))):
        raise LithodaskError("the store has no predictions to export: use `lithodask run`")
    destination, written = Destination(to, job.config.storage_options), []
    files = _las_files(job, wells) if format == "las" else _bed_files(job, wells, min_thickness)
    earlier = {name for name in destination.exported if name.endswith(_SUFFIXES[format])}
    try:
        for name, data in files:
            earlier.discard(name)
            if destination.write(name, data):
                written.append(destination.folder.path(name))
            else:
                reason = "not overwritten: it is not lithodask's, or was edited; move it away"
                job.problems.append(Problem(destination.folder.path(name), reason))
    finally:
        destination.save_receipt()
    for name in filter(destination.folder.exists, sorted(earlier)):
        reason = "it is from an earlier export, and was not renewed"
        job.problems.append(Problem(destination.folder.path(name), reason, left_out=False))
    return Exported(sorted(written), job.problems)
