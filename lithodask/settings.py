"""What every section of the config shares."""

import difflib
import os
import re
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

T = TypeVar("T")
# A field's own value for one of these replaces the general one; other mappings are merged.
REPLACED_WHOLE = {"groups", "mix", "names"}
_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def suggest(word: str, known: list[str]) -> str:
    """The end of a message about an unknown name."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.5)
    return f"did you mean '{by_lower[close[0]]}'?" if close else f"known: {', '.join(known)}"


def _choices(annotation: Any) -> list[str]:
    """The words of each `Literal` in a setting's type."""
    if get_origin(annotation) is Literal:
        return [word for word in get_args(annotation) if isinstance(word, str)]
    return [word for part in get_args(annotation) for word in _choices(part)]


def _as_chosen(value: Any, choices: list[str]) -> Any:
    """The value, with each choice in it spelled in the schema's letter case."""
    if choices and isinstance(value, list | tuple):
        return [_as_chosen(item, choices) for item in value]
    if isinstance(value, str):
        return next((word for word in choices if word.lower() == value.lower()), value)
    return value


class Section(BaseModel):
    """A mapping of settings. Descriptions become the config reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        protected_namespaces=(),
        allow_inf_nan=False,
    )

    NULLABLE: ClassVar[tuple[str, ...]] = ()
    """Settings for which null is a value of its own."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; {suggest(str(key), [*cls.model_fields])}")
        # A key left empty, as when its lines are commented out, keeps its default.
        return {
            key: _as_chosen(value, _choices(cls.model_fields[key].annotation))
            for key, value in given.items()
            if value is not None or key in cls.NULLABLE
        }


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def located(path: str, info: ValidationInfo) -> str:
    """A URL as it is; a path made absolute, with `/` between its parts on every system."""
    if "://" in path and not _WINDOWS_ROOT.match(path):
        return path
    folder = (info.context or {}).get("folder", "")
    if os.path.sep == "\\":
        # The `?` of a long path's prefix would be taken for a pattern.
        path = path.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")
    elif not os.path.lexists(os.path.join(folder, path)):
        if _WINDOWS_ROOT.match(path):
            raise ValueError("it names a Windows drive or share; give its path on this machine")
        path = path.replace("\\", "/")  # a config written on Windows
    whole = os.path.abspath(os.path.join(folder, os.path.expanduser(path)))
    return whole.replace(os.path.sep, "/")


def typed(value: Any) -> Any:
    """The number, truth value or None that a text spells; the config is loaded as text."""
    if not isinstance(value, str):
        return value
    for number in (int, float):
        try:
            return number(value)
        except ValueError:
            pass
    words = {"true": True, "false": False, "none": None, "null": None}
    return words.get(value.lower(), value)


def differences(settings: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """Those of the nested settings whose value is not the one in `others`."""
    found = {}
    for name, value in settings.items():
        if value != (other := others.get(name)):
            is_section = isinstance(value, dict) and other and name not in REPLACED_WHOLE
            found[name] = differences(value, others[name]) if is_section else value
    return {name: value for name, value in found.items() if value != {} or name in REPLACED_WHOLE}


Count = Annotated[int, Field(ge=1)]

Many = Annotated[list[T], BeforeValidator(_listed)]
"""A list; one value stands for a list of one."""

Location = Annotated[
    str,
    BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path),
    Field(min_length=1),
    AfterValidator(located),
]
"""An fsspec URL, or a path made absolute from the config file's folder."""

Scalar = Annotated[Any, BeforeValidator(typed)]
"""A value handed to a library as it is."""
