"""Keeping credentials out of all that is shown or stored."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

SECRET_KEY = re.compile(
    r"key|secret|token|passw|passphrase|credential|auth|cookie|connection_string|prologue", re.I
)
_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")

# The start of a URL, to the end of its login. People paste passwords unescaped, so one may hold
# / ? # @ or a space; but a path may hold @ too. The first of these readings that fits is taken.
_LOGIN = re.compile(
    r"""(?<=://)(?<!file://)(?:
        # Well formed, with a host that is plainly one.
        (?:[^/\s]*@)? (?:[\w-]+(?:\.[\w-]+)+ | localhost | \[[0-9a-f:]+\]) (?::\d+)? (?=[/?]|$)
        # user:anything@ before a host and a path.
      | [^/\s:]+ : (?!\s) (?:(?!://).)* @ (?=[\w.\[\]:-]+/)
        # Well formed, with any host.
      | [^/\s]* @
        # user:anything@ before a bare host, unless it starts like a port, which S3 never has.
      | (?:(?<=s3://)[^/\s:]+: | [^/\s:]+:(?!\d{1,5}\b)) (?!\s) (?:(?!://).)* @
    )""",
    re.X,
)
# Outside HTTP, a ? may be a glob's; it starts a query if a name=value follows, or a file is before.
_QUERY_START = r"(https?://[^?\n]*|\w+://[^?\n]*?(?:\.\w{3,}|(?=\?[^\s/]*=)))\?"
_QUERY = re.compile(_QUERY_START + r"([^\s'\"]+)")
_WHOLE_QUERY = re.compile("^" + _QUERY_START + "(.+)")
_SHORTEST = 6  # anything shorter is also part of ordinary words

# For the whole process, since libraries quote credentials in errors that surface anywhere.
_known: set[str] = set()


def _without_logins(text: str) -> str:
    return _LOGIN.sub(lambda start: start[0].rpartition("@")[2], text)


def without_secrets(text: str) -> str:
    """A URL, or a text that holds some, with no user, password or query in any of them."""
    return _QUERY.sub(r"\1", _WHOLE_QUERY.sub(r"\1", _without_logins(text)))


def _url_secrets(url: str) -> Iterator[str]:
    for start in _LOGIN.findall(url):
        user, colon, password = start.rpartition("@")[0].partition(":")
        yield password or user
        # A library cuts the URL at these marks, and then quotes a piece as a host, port or path.
        pieces = re.split(r"[/?#@:\s]", password)
        yield from [*pieces, user + colon + pieces[0]] if len(pieces) > 1 else []
    bare = _without_logins(url)
    yield from (query for _, query in _WHOLE_QUERY.findall(bare) or _QUERY.findall(bare))


def _secrets_in(value: Any, is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _secrets_in(inner, is_secret or bool(SECRET_KEY.search(str(key))))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _secrets_in(inner, is_secret)
    elif isinstance(value, str):
        for secret in [*[value] * is_secret, *_url_secrets(value)]:
            yield from (secret, unquote(secret), quote(secret))


def remember_secrets(settings: list[Any]) -> None:
    """Those in URLs, under keys that name a secret, and in the environment."""
    found = [*_secrets_in(settings), *(os.environ.get(name, "") for name in _VARIABLES)]
    _known.update(secret for secret in found if len(secret) >= _SHORTEST)


def redacted(message: str) -> str:
    """For people to read. A path that must stay comparable takes `without_secrets` instead."""
    message = _without_logins(message)
    for secret in sorted(_known, key=len, reverse=True):
        message = message.replace(secret, "***")
    return _QUERY.sub(r"\1", message)
