"""`lithodask apply`: a model file answers for some wells, with no config, store or cluster.

The wells go through a temporary store in this process, so that they are read, joined, answered and
exported by the very code that a run uses.
"""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lithodask.commands.export import Exported, exported_to, settings_with
from lithodask.config.learning import MODEL_SUFFIX, FieldSettings, is_model_file
from lithodask.config.load import check_config, check_section
from lithodask.config.model_file import ReaderSettings
from lithodask.config.schema import Config
from lithodask.errors import ConfigError, InputError
from lithodask.exports.destination import Destination
from lithodask.exports.las_files import file_names, write_las_files
from lithodask.ingest import ingest
from lithodask.ingest.carried_settings import Settings, fitted_settings, is_among
from lithodask.ingest.single_well import WellReader
from lithodask.ingest.sources import FoundFiles, SourceFile, find_files
from lithodask.job import Job, Problem, Progress
from lithodask.project.fields import Fields
from lithodask.project.predict import predict
from lithodask.redaction import without_secrets
from lithodask.settings import suggest
from lithodask.store.dataset import parquet_bytes
from lithodask.store.files import open_location
from lithodask.store.layout import EXPORT_CODES
from lithodask.store.model_archive import ModelArchive
from lithodask.wording import listed

FORMATS = ("parquet", "las")
TABLES = ("tops", "surveys", "well_heads")
Entries = dict[str, list[Settings]]
"""Of a config, by kind."""


def _absolute(path: str) -> str:
    return path if "://" in path else os.path.abspath(os.path.expanduser(path))


def _config(reading: ReaderSettings, entries: Entries, store: str) -> Config:
    settings = reading.model_dump(include={"curves", "aliases", "catalogue"}, exclude_defaults=True)
    settings["features"] = {"coordinates": reading.coordinates}
    settings["outliers"] = {"flag_above": reading.flag_above}
    return check_config({"store": store, **settings, **entries}, os.getcwd(), "apply")


def _entry_for_each_file(
    found: FoundFiles, reader: WellReader, own: Mapping[str, Settings], problems: list[Problem]
) -> Entries:
    """With the user's own settings, and those of the model file that suit the file."""
    entries = Entries()
    unused = {(kind, name) for kind in own for name in own[kind].get("units", ())}
    for file in found.files.values():
        path, given = _location(file), own.get(file.kind, {})
        fitted = fitted_settings(
            reader.reading, file.kind, given, partial(reader.contents, path, file.kind)
        )
        units = fitted.settings["units"]
        if fitted.headings is not None:
            units = {name: unit for name, unit in units.items() if is_among(name, fitted.headings)}
        unused -= {(file.kind, name) for name in units}
        entries.setdefault(file.kind, []).append(fitted.settings | {"path": path, "units": units})
        problems += [Problem(file.subject, note, left_out=False) for note in fitted.notes]
    for kind, name in sorted(unused):
        problems.append(Problem("units", f"no file under `{kind}` has '{name}'", left_out=False))
    return entries


def _location(file: SourceFile) -> str:
    """The whole path or URL of one of an entry's files."""
    if "://" not in file.source.path:
        return file.inner_path
    fs, path = open_location(file.source.path, {})
    return file.source.path if path == file.inner_path else fs.unstrip_protocol(file.inner_path)


def _write_parquet(job: Job, to: Destination) -> None:
    entries = job.store.predictions.scan().entries
    for key, name in file_names(entries, ".parquet").items():
        table = job.store.predictions.read(key).replace_schema_metadata(None)
        to.write(name, bytes(parquet_bytes(table)))


def _answer(job: Job, archive: ModelArchive) -> Job:
    """Predict every stored well with the model, and return the job whose fields borrow it."""
    names = sorted({field for field, _ in job.store.wells.scan().entries})
    borrowing = FieldSettings(model_from=archive.location, pick_tops=False)
    config = job.config.model_copy(update={"fields": dict.fromkeys(names, borrowing)})
    job = replace(job, config=config)
    job.store.folder.write_json(EXPORT_CODES, dict.fromkeys(names, archive.card["codes"]))
    predict(job)
    return job


def apply(
    model: str,
    files: Sequence[str],
    to: str,
    format: str = "parquet",
    tables: Mapping[str, Sequence[str]] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = lambda step, done, total: None,
    **las_options: Any,
) -> Exported:
    """Write a file of answers for each well in `files`, which may be folders or globs too.

    `tables` has the paths of any `tops`, `surveys` and `well_heads`. `settings` are those of an
    entry of `inputs`; beside them, each kind of table may have its own, and `coordinates` is as in
    `features`. `las_options` are the config's under `export`.
    """
    if (format := format.lower()) not in FORMATS:
        raise ConfigError(f"there is no format '{format}'; {suggest(format, list(FORMATS))}")
    for name in (name for name, value in las_options.items() if value and format != "las"):
        raise ConfigError(f"--{name.replace('_', '-')} is for the format las, not {format}")
    if os.path.isfile(to := _absolute(to)):
        raise ConfigError(f"{to} is a file; the answers go to a folder")
    archive, of_logs = ModelArchive(_absolute(model)), dict(settings or {})
    if not is_model_file(archive.location):
        raise ConfigError(f"the model comes first, and its name ends in {MODEL_SUFFIX}")
    card, paths = archive.card, {"inputs": files, **(tables or {})}
    own = {kind: of_logs.pop(kind) for kind in TABLES if kind in of_logs}
    for kind in (kind for kind in own if not paths.get(kind)):
        raise ConfigError(f"there are settings for {kind}, but no such file is given")
    located = {"coordinates": of_logs.pop("coordinates")} if "coordinates" in of_logs else {}
    reading = check_section(ReaderSettings, card["reading"] | located, origin="apply")
    own["inputs"], zone = of_logs, card.get("utm_zone", "")
    given = {
        kind: [{**own.get(kind, {}), "path": path} for path in paths[kind]]
        for kind in paths
        if paths[kind] or kind == "inputs"
    }
    problems, destination = list[Problem](), Destination(to, {})
    with tempfile.TemporaryDirectory(prefix="lithodask-") as store:
        reader = WellReader(reading, zone, {})
        found = find_files(_config(reading, given, store))
        problems += found.problems
        earlier = set(map(destination.folder.path, destination.exported))  # answers are no logs
        found.files = {key: file for key, file in found.files.items() if file.path not in earlier}
        entries = _entry_for_each_file(found, reader, own, problems)
        if "inputs" not in entries:
            raise InputError(f"there is no file of logs at {without_secrets(listed([*files]))}")
        config = _config(reading, entries, store)
        job = Job(config, progress, in_process=True, utm_zone=zone, problems=problems)
        job.store.create()
        ingest(job)
        job = _answer(job, archive)
        try:
            if format == "parquet":
                _write_parquet(job, destination)
            elif job.counts["wells_predicted"]:
                options = settings_with(config, **las_options)
                write_las_files(job, Fields(job.config, job.store), destination, options)
        finally:
            destination.save_receipt()
    return exported_to(destination, list(dict.fromkeys(problems)))
