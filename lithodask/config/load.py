"""A YAML file and `--set` overrides become a checked Config."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import ValidationError

from lithodask.config.model_file import ReaderSettings, card_at
from lithodask.config.schema import Config
from lithodask.errors import ConfigError, InputError
from lithodask.redaction import SECRET_KEY
from lithodask.settings import Section
from lithodask.text import decode

Checked = TypeVar("Checked", bound=Section)

_WITH_CREDENTIALS = ("storage_options", "cluster")
_HINTS = {
    "mapping values": "here and on the line above, use plain spaces, and one after each colon",
    "escape": "put a Windows path in single quotes",
    "alias": "put a value that starts with * in quotes",
    "the tag": "put a value that starts with ! in quotes",
}


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to type: YAML would read 0042 as 34 and NO as false."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _parse(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        # Only the line's number: its text may hold a credential.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "".join(
            f"; {advice}" for sign, advice in _HINTS.items() if sign in str(error.problem)
        )
        problem = re.sub(r"(alias|tag|handle) ['\"].*", r"\1", str(error.problem))
        raise ConfigError(f"{origin}{line}: {problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        raise ConfigError(f"{origin}: {error.reason}; save it as UTF-8 text") from None


def assign(settings: dict[str, Any], key_path: str, value: Any) -> None:
    """Set `a.b.0.c`; a backslash keeps a dot inside a name."""
    keys = [key.replace("\\.", ".") for key in re.split(r"(?<!\\)\.", key_path)]
    section: Any = settings
    for depth, name in enumerate(keys):
        key: str | int = name
        if isinstance(section, list) and name.isdigit() and int(name) < len(section):
            key = int(name)
        elif not isinstance(section, dict):
            raise ConfigError(f"'{'.'.join(keys[:depth])}' has no '{_shown_key(name)}'")
        if depth == len(keys) - 1:
            section[key] = value
        elif isinstance(section, dict) and section.get(key) is None:
            section[key] = {}
        section = section[key]


def _check_no_value_in_key(settings: Any, origin: str, above: tuple[str, ...] = ()) -> None:
    """`secret:X` makes one key of a name and its value, and other messages would quote it whole."""
    if not isinstance(settings, dict) or (above and above[0] not in _WITH_CREDENTIALS):
        return
    for key, value in settings.items():
        name, *rest = re.split(r"[:=\s]", str(key), maxsplit=1)
        # Deeper keys are a library's own, and may be URLs or hold spaces.
        if rest and (len(above) < 2 or value is None or SECRET_KEY.search(name)):
            raise ConfigError(
                f"{origin}: {'.'.join([*above, name])} runs into its value; write `key: value`"
                " in YAML, and key.path=value after --set"
            )
        _check_no_value_in_key(value, origin, (*above, name))


def check_config(settings: Any, folder: str = "", origin: str = "config") -> Config:
    """Check settings whose relative paths start at `folder`."""
    _check_no_value_in_key(settings, origin)
    config = check_section(Config, settings, folder, origin)
    for field, own in config.fields.items():
        if own.model_file:
            config = _reading_as_model_file(config, field, own.model_file)
    return config


def _reading_as_model_file(config: Config, field: str, location: str) -> Config:
    """The field gets the curves of the model. The config's own names and ranges come first."""
    try:
        card = card_at(location, config.storage_options)
    except ConfigError as error:
        raise ConfigError(f"fields.{field}.model_from: {error}") from None
    reading, own = ReaderSettings.model_validate(card["reading"]), config.fields[field]
    if "curves" in own.model_fields_set and set(own.curves) != set(reading.curves):
        curves = ", ".join(reading.curves)
        raise ConfigError(f"fields.{field}.curves: its model file reads {curves}; take this out")
    changes: dict[str, Any] = {"curves": reading.curves}
    if reading.coordinates and not config.settings_for(field).features.coordinates:
        changes["features"] = own.features.model_copy(update={"coordinates": reading.coordinates})
    aliases = {
        curve: list(dict.fromkeys([*config.aliases.get(curve, ()), *names]))
        for curve, names in reading.aliases.items()
    }
    return config.model_copy(
        update={
            "fields": config.fields | {field: own.model_copy(update=changes)},
            "aliases": config.aliases | aliases,
            "catalogue": reading.catalogue | config.catalogue,
        }
    )


def check_section(
    kind: type[Checked], settings: Any, folder: str = "", origin: str = ""
) -> Checked:
    try:
        return kind.model_validate(settings, context={"folder": folder})
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            message = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "model_type":
                message = "must be a mapping of keys to values, such as {path: wells}"
            elif fault["type"] == "missing":
                message = "is required"
            where = ".".join(map(str, fault["loc"]))
            faults.append(f"{where}: {message}" if where else message)
        raise ConfigError(f"{origin}: " + "; ".join(faults)) from None


def _shown_key(key_path: str) -> str:
    """Up to where a mistyped override may go on with a credential."""
    names = re.split(r"[^\w.-]", key_path.strip())[0].split(".")
    secret = next((at for at, name in enumerate(names) if SECRET_KEY.search(name)), len(names))
    return ".".join(names[: secret + 1])


def apply_overrides(settings: dict[str, Any], overrides: Sequence[str]) -> None:
    for override in overrides:
        key_path, equals, value = override.partition("=")
        shown = _shown_key(key_path)
        if not equals:
            raise ConfigError(f"--set {shown}: write it as key.path=value")
        assign(settings, key_path.strip(), _parse(value, f"--set {shown}"))


def load_config(path: str | Path, overrides: Sequence[str] = ()) -> Config:
    try:
        settings = _parse(decode(Path(path).read_bytes(), None), str(path))
    except InputError:
        raise ConfigError(f"{path} is not text; save the config as UTF-8") from None
    except OSError as error:
        raise ConfigError(f"cannot read the config {path}: {error.strerror}") from None
    if not isinstance(settings, dict):
        raise ConfigError(f"{path}: a config is a YAML mapping with at least `store` and `inputs`")
    apply_overrides(settings, overrides)
    return check_config(settings, str(Path(path).absolute().parent), str(path))
