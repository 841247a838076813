"""Writes the tables of docs/config.md from the schema: python -m docs.make_config_reference"""

import json
import typing
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from lithodask.config.learning import FieldSettings, Interpreting
from lithodask.config.schema import Config

PAGE = Path(__file__).with_name("config.md")
MARK = "## Every setting\n"


def _sections(annotation: object, path: str) -> Iterator[tuple[type[BaseModel], str]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation, path
    step = {list: ".N", dict: ".NAME"}.get(typing.get_origin(annotation), "")
    for inner in typing.get_args(annotation):
        yield from _sections(inner, path + step)


def _choices(annotation: object) -> list[str]:
    if typing.get_origin(annotation) is typing.Literal:
        return [f"`{value}`" for value in typing.get_args(annotation)]
    return [choice for inner in typing.get_args(annotation) for choice in _choices(inner)]


def _tables(section: type[BaseModel], path: str, shown: dict[type, str]) -> Iterator[str]:
    yield f"\n### {f'`{path}`' if path else 'Top level'}\n"
    if shown.setdefault(section, path) != path:
        yield f"As `{shown[section]}`."
        return
    yield "| Key | Default | Meaning |\n| --- | --- | --- |"
    inherited = Interpreting.model_fields if section is FieldSettings else {}
    fields = {name: field for name, field in section.model_fields.items() if name not in inherited}
    for name, field in fields.items():
        if field.description:
            default = (
                "required" if field.is_required() else f"`{json.dumps(field.default, default=str)}`"
            )
            choices = _choices(field.annotation)
            meaning = field.description + (f" From {', '.join(choices)}." if choices else "")
            yield f"| `{name}` | {default.replace(chr(34), '')} | {meaning} |"
    for name, field in fields.items():
        for inner, inner_path in _sections(field.annotation, f"{path}.{name}".lstrip(".")):
            yield from _tables(inner, inner_path, shown)


def page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n".join(_tables(Config, "", {})) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
