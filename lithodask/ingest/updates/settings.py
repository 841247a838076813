"""The config, as the readers need it and as it bears on each file."""

import functools

import lithodask
from lithodask.config.inputs import Source
from lithodask.config.schema import Config
from lithodask.digests import digest, digest_bytes
from lithodask.ingest.runs.rules import Needs, Rules
from lithodask.ingest.sources import SourceFile
from lithodask.ingest.updates.ledger import FileRecord
from lithodask.wells.catalogue import CATALOGUE_FILE
from lithodask.wells.identity import DEFAULT_FIELD
from lithodask.wells.names import name_key


def rules_of(config: Config) -> Rules:
    """The rules for a file with no settings of its own."""
    by_field = {}
    for field, own in config.fields.items():
        settings = config.settings_for(own.lender or field)
        by_field[field] = Needs(tuple(settings.curves), settings.features.coordinates or ())
    general = Needs(tuple(config.curves), config.features.coordinates or ())
    return Rules(config.inputs[0], general, by_field, config.aliases, config.catalogue)


@functools.cache
def _reader_version() -> str:
    return f"{lithodask.__version__} {digest_bytes(CATALOGUE_FILE.read_bytes())}"


def may_name(name: str, record: FileRecord) -> bool:
    """Whether a name in the config could mean one of a file's columns."""
    return any(name_key(name) in name_key(heading) for heading in record.headings)


def selection_digest(source: Source) -> str:
    """Of the settings with which a user takes fewer labels, curves or wells from a file."""
    names = ("label", "columns", "ignore", "nulls", "well_from")
    return digest([getattr(source, name, None) for name in names])


def settings_digest(file: SourceFile, record: FileRecord, config: Config, rules: Rules) -> str:
    """Of the settings that could change what this file gave; any could mend a refused file."""
    is_whole = not (record.refused or record.left_out)

    def bears(name: str) -> bool:
        return not is_whole or may_name(name, record)

    source = vars(file.source) | {"path": None}
    source["units"] = {name: unit for name, unit in file.source.units.items() if bears(name)}
    source["ignore"] = list(filter(bears, file.source.ignore))
    parts = [_reader_version(), source, file.one_of_several]
    if file.kind in ("tops", "well_heads"):
        parts += [rules.stored.coordinates]
    if file.kind == "inputs":
        aliases = {curve: list(filter(bears, names)) for curve, names in config.aliases.items()}
        fields = {run.field or DEFAULT_FIELD for run in record.runs}
        parts += [
            {curve: names for curve, names in aliases.items() if names},
            {curve: vars(entry) for curve, entry in config.catalogue.items()},
            sorted(rules.stored.curves),
            {field: vars(rules.needs(field)) for field in fields}
            if is_whole
            else [vars(rules.general), {f: vars(needs) for f, needs in rules.by_field.items()}],
        ]
    return digest(*parts)
