"""Mappings that are handed to a library as its keyword arguments."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from lithodask.redaction import SECRET_KEY
from lithodask.settings import typed


def _with_types(value: Any, key: str = "") -> Any:
    """The config is loaded as text, and a library would take "false" for true."""
    if isinstance(value, dict):
        return {name: _with_types(inner, str(name)) for name, inner in value.items()}
    is_text = SECRET_KEY.search(key) or key.endswith(("user", "name", "id"))
    if is_text or not isinstance(value, str):
        return value
    return typed(value) if str(typed(value)).lower() == value.lower() else value


Options = Annotated[dict[str, Any], BeforeValidator(_with_types)]
