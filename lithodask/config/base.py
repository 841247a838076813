"""What every section of the config shares."""

import difflib
import os
from typing import Annotated, Any, ClassVar, TypeVar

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


def suggest(word: str, known: list[str]) -> str:
    """The end of a message about an unknown name."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.5)
    return f"did you mean '{by_lower[close[0]]}'?" if close else f"known: {', '.join(known)}"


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
            key: value for key, value in given.items() if value is not None or key in cls.NULLABLE
        }


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _located(path: str, info: ValidationInfo) -> str:
    if "://" in path:
        return path
    folder = (info.context or {}).get("folder", "")
    return os.path.abspath(os.path.join(folder, os.path.expanduser(path)))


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


Many = Annotated[list[T], BeforeValidator(_listed)]
"""A list; one value stands for a list of one."""

Location = Annotated[
    str,
    BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path),
    Field(min_length=1),
    AfterValidator(_located),
]
"""An fsspec URL, or a path made absolute from the config file's folder."""

Scalar = Annotated[Any, BeforeValidator(typed)]
"""A value handed to a library as it is."""
