"""`lithodask export`: what the store holds, as files for other programs."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from lithodask.config.export import Export
from lithodask.config.inputs import ROLES
from lithodask.config.load import check_section
from lithodask.config.schema import Config
from lithodask.errors import ConfigError
from lithodask.exports.beds import bed_files
from lithodask.exports.core_shifts import shift_files
from lithodask.exports.describe import FILES, describe_files
from lithodask.exports.destination import Destination
from lithodask.exports.disputes import dispute_files
from lithodask.exports.las_files import write_las_files
from lithodask.exports.model_file import ExportedModel, write_model_files
from lithodask.exports.selection import fields_to_export
from lithodask.exports.tops import tops_files
from lithodask.exports.workbook import MOST_ROWS, workbook_bytes
from lithodask.exports.zone_table import zone_table
from lithodask.job import Job, Problem
from lithodask.project.fields import Fields
from lithodask.settings import suggest
from lithodask.store.layout import OWN_FOLDERS

_FILES = {
    "las": ["well.las"],
    "beds": ["beds.csv", "thickness.csv", "electrofacies.csv"],
    "zones": ["zones.csv", "zones.xlsx"],
    "tops": ["tops.csv"],
    "disputes": ["disputes.csv"],
    "shifts": ["shifts.csv"],
    "describe": [*FILES.values()],
    "model": ["field.lithodask"],
}
_ONLY_FOR = {
    "probabilities": "las",
    "results_only": "las",
    "min_thickness": "beds",
    "min_confidence": "disputes",
    "net": "zones",
    "with_samples": "model",
}


@dataclass(frozen=True)
class Exported:
    files: list[str]
    problems: list[Problem]
    models: list[ExportedModel] = field(default_factory=list)


def _check_format(format: str, options: dict[str, Any]) -> None:
    if format not in _FILES:
        raise ConfigError(f"there is no format '{format}'; {suggest(format, list(_FILES))}")
    for name, own in _ONLY_FOR.items():
        if options.get(name) and format != own:
            raise ConfigError(f"--{name.replace('_', '-')} is for the format {own}, not {format}")


def destination_of(config: Config, to: str, names: Sequence[str]) -> Destination:
    """The folder `to`, if it is a safe place for files with such names."""
    to = to if "://" in to else os.path.abspath(os.path.expanduser(to))
    if os.path.isfile(to):
        raise ConfigError(f"{to} is a file; an export goes to a folder")
    store = PurePath(config.store)
    for file in (PurePath(to, name) for name in names):
        if any(file.is_relative_to(store / folder) for folder in OWN_FOLDERS):
            raise ConfigError(f"{to} belongs to the store; export to another folder")
        rules = *config.exclude, *config.corrections, *config.core_shift.fixed
        if any(rule.path and file == PurePath(rule.path) for rule in rules):
            raise ConfigError(f"the config reads {file}; export to another folder")
        for source in (source for kind in ROLES for source in getattr(config, kind)):
            is_read = file.is_relative_to(source.path) or file.match(source.path)
            is_read &= file.suffix in (".las", ".csv", ".xlsx")  # no reader takes the others
            if is_read and (file == PurePath(source.path) or not file.is_relative_to(store)):
                raise ConfigError(
                    f"the next run would read files in {to} as inputs; export to another folder,"
                    " such as export/ inside the store"
                )
    return Destination(to, config.storage_options)


def _zone_files(
    job: Job, fields: Fields, unit: str, net: Sequence[str] | None
) -> Iterator[tuple[str, bytes]]:
    table = zone_table(job, fields, unit, net)
    if not table.rows:  # every well is among the problems, and an earlier table is worth more
        return
    yield "zones.csv", table.as_csv()
    if len(table.rows) <= MOST_ROWS:
        yield "zones.xlsx", workbook_bytes(table)
    else:
        reason = f"not written: a sheet holds {MOST_ROWS:,} rows; use zones.csv"
        job.problems.append(Problem("zones.xlsx", reason))


def settings_with(config: Config, **options: Any) -> Export:
    """The config's `export`, overlaid with the options that are not None."""
    given = {name: value for name, value in options.items() if value is not None}
    return check_section(Export, config.export.model_dump() | given, origin="export")


def export(
    job: Job,
    format: str,
    to: str,
    net: Sequence[str] | None = None,
    with_samples: bool = False,
    **options: Any,
) -> Exported:
    """Workers make the files and this process writes them, so only it need see `to`.

    `net` takes the place of `lithology.net`, and `options` that of the settings under `export`.
    """
    format, settings = format.lower(), settings_with(job.config, **options)
    _check_format(format, options | {"net": net, "with_samples": with_samples})
    destination = destination_of(job.config, to, _FILES[format])
    job.store.check()
    fields, unit = fields_to_export(job), settings.depth_unit or "m"
    tables = {
        "beds": bed_files(job, fields, settings.min_thickness, unit),
        "zones": _zone_files(job, fields, unit, net),
        "tops": tops_files(job, fields, unit),
        "disputes": dispute_files(job, fields, settings.min_confidence, unit),
        "shifts": shift_files(job, fields, unit),
        "describe": describe_files(job, fields, unit),
    }
    models = []
    try:
        if format == "model":
            models = write_model_files(job, fields, destination, with_samples)
        if format == "las":
            write_las_files(job, fields, destination, settings)
        for name, data in tables.get(format, ()):
            destination.write(name, data)
    finally:
        destination.save_receipt()
    return exported_to(destination, job.problems, models)


def exported_to(
    to: Destination, problems: list[Problem], models: Sequence[ExportedModel] = ()
) -> Exported:
    reason = "not overwritten: it is not lithodask's, or was edited; move it away"
    problems += [Problem(to.folder.shown_path(name), reason) for name in to.in_the_way]
    return Exported(sorted(map(to.folder.path, to.files)), problems, [*models])
