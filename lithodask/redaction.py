"""Keeping credentials out of all that is shown or stored."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

SECRET_KEY = re.compile(
    r"key|secret|token|passw|passphrase|credential|auth|cookie|connection_string|prologue", re.I
)
_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_USER = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"(\w+://[^?\n]*)\?([^\s/]*=[^\s'\"]*)")
_SHORTEST = 6  # anything shorter is also part of ordinary words

# For the whole process, since libraries quote credentials in errors that surface anywhere.
_known: set[str] = set()


def without_secrets(text: str) -> str:
    """The text with no user, password or query in any URL."""
    return _QUERY.sub(r"\1", _USER.sub("", text))


def _secrets_in(value: Any, is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _secrets_in(inner, is_secret or bool(SECRET_KEY.search(str(key))))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _secrets_in(inner, is_secret)
    elif isinstance(value, str):
        parts = [user.rpartition(":")[2] for user in _USER.findall(value)]
        parts += [query for _, query in _QUERY.findall(value)]
        yield from [value] * is_secret + parts + [unquote(part) for part in parts]


def remember_secrets(settings: list[Any]) -> None:
    """Those in URLs, under keys that name a secret, and in the environment."""
    found = [*_secrets_in(settings), *(os.environ.get(name, "") for name in _VARIABLES)]
    _known.update(secret for secret in found if len(secret) >= _SHORTEST)


def redacted(message: str) -> str:
    """For people to read. A path that must stay comparable takes `without_secrets` instead."""
    message = without_secrets(message)
    for secret in sorted(_known, key=len, reverse=True):
        message = message.replace(secret, "***")
    return message
