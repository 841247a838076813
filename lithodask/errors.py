"""Failures that a user can act on. The command line prints their text, with no traceback."""

import errno
import importlib
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from lithodask.redaction import redacted


class LithodaskError(Exception):
    """The root of every expected failure."""

    exit_status = 1


class ConfigError(LithodaskError):
    """Bad usage or config; nothing was touched."""

    exit_status = 2


class StoreBusyError(LithodaskError):
    """Another run holds the store."""

    exit_status = 4


class ClusterError(LithodaskError):
    """The cluster cannot do the work."""


class InputError(LithodaskError):
    """One input cannot be used; the rest of the batch goes on."""


class DamagedFileError(LithodaskError):
    """A file of the store no longer reads as it was written."""


class MissingExtraError(LithodaskError):
    """An optional dependency is not installed."""


@dataclass(frozen=True)
class Failure:
    """Stands for the result of one item of a batch that raised."""

    reason: str


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'this needs {module}: in the lithodask checkout, run pip install ".[{extra}]"'
        ) from error


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_lost_connection(error: BaseException) -> bool:
    """By name, since botocore and aiohttp have kinds of their own, and may not be installed."""
    kinds = {"ConnectionError", "TimeoutError", "HTTPClientError"}
    kinds |= {"ClientConnectionError", "ClientPayloadError"}
    return any(kind.__name__ in kinds for kind in type(error).__mro__)


def stops_the_run(error: BaseException) -> bool:
    """No one item is at fault, and every other would fail too."""
    return is_full_disk(error) or isinstance(error, StoreBusyError | ClusterError | CancelledError)


def explain(error: BaseException) -> str:
    """One line for a user; an unexpected error keeps its type."""
    # Dask's error goes by its name, since a run with nothing to do must not import Dask.
    if type(error).__name__ == "KilledWorker":
        return "each worker that took it died, as when out of memory; raise cluster.memory"
    kind = "" if isinstance(error, LithodaskError) else f"{type(error).__name__}: "
    return redacted(f"{kind}{error}")


def outcome_of(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result, or a Failure; but an error that would stop every other item too is raised."""
    try:
        return function(*arguments)
    except Exception as error:
        if stops_the_run(error):
            raise
        return Failure(explain(error))
