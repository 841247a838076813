"""What surrounds every command: its job, its messages and its exit status."""

from __future__ import annotations

import contextlib
import io
import itertools
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lithodask.cluster.parent import FOR_READING, WorkersParent
from lithodask.errors import ConfigError, LithodaskError, is_full_disk, is_lost_connection
from lithodask.redaction import redacted

if TYPE_CHECKING:
    from lithodask.job import Job, Problem

SOME_LEFT_OUT = 3
_SECONDS_TO_STOP = 20  # Slurm and Kubernetes allow 30
_RESUME = "Finished work is kept: the same command resumes it."


class Stopped(BaseException):
    """A signal. It is no Exception, so that nothing takes it for one item's failure."""


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


def printable(text: str) -> str:
    """Names come from files, and must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in redacted(text))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def _stop(number: int, frame: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends it twice
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C ends it at once
    deadline = threading.Timer(_SECONDS_TO_STOP, os._exit, [128 + number])
    deadline.daemon = True
    deadline.start()
    raise Stopped(signal.Signals(number).name)


def _set_up_logging() -> None:
    """Libraries log the very errors that we report, only with tracebacks and URLs."""
    handler = logging.StreamHandler()  # Dask adds no handler of its own once it finds this one
    handler.setFormatter(_RedactingFormatter())
    if os.environ.get("LITHODASK_DEBUG"):
        logging.getLogger("lithodask").setLevel(logging.DEBUG)
    else:
        handler.setLevel(logging.CRITICAL + 1)  # Dask calls even a closed connection critical
    logging.getLogger().addHandler(handler)


def _check_overrides(arguments: Sequence[str]) -> None:
    """The parser would call the value of `--set secret X` an extra argument, and print it."""
    overrides = [given for flag, given in itertools.pairwise(arguments) if flag == "--set"]
    overrides += [given.removeprefix("--set=") for given in arguments if given.startswith("--set=")]
    if any("=" not in given for given in overrides):
        raise ConfigError("--set: write it as key.path=value, with no space around the =")


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Turn what a user can mend into one message. LITHODASK_DEBUG=1 shows tracebacks."""
    _set_up_logging()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a cp1252 console lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _stop)
    signal.signal(signal.SIGINT, _stop)
    try:
        _check_overrides(sys.argv)
        yield
    except Stopped as stopped:
        say(f"Stopped by {stopped}. {_RESUME}")
        sys.exit(128 + signal.Signals[str(stopped)])
    except (LithodaskError, OSError) as error:
        logging.getLogger(__name__).debug("failed", exc_info=True)
        say(f"Error: {error}" + (f". Make room. {_RESUME}" if is_full_disk(error) else ""))
        sys.exit(getattr(error, "exit_status", 1))
    except Exception as error:
        if is_lost_connection(error):
            logging.getLogger(__name__).debug("failed", exc_info=True)
            say(f"Error: {error}. {_RESUME}")
        else:
            say(traceback.format_exc())  # Python's own would not leave out credentials
        sys.exit(1)


@contextlib.contextmanager
def open_job(
    config: Path, overrides: list[str] | None, prune: bool = False, preload: Sequence[str] = ()
) -> Iterator[Job]:
    """Local workers' imports of `preload` start at once, beside this process's own."""
    parent = WorkersParent(preload or FOR_READING)
    with contextlib.closing(parent):
        if preload:
            parent.start()
        from lithodask.config.load import load_config

        settings = load_config(config, overrides or [])
        if settings.cluster.kind != "local":
            parent.close()
        from lithodask.cli.progress import progress_display
        from lithodask.job import Job

        with (
            progress_display() as progress,
            Job(settings, progress, prune, workers_parent=parent) as job,
        ):
            yield job


def problem_line(problem: Problem) -> str:
    return f"{'Left out' if problem.left_out else 'Note'}: {problem.subject}: {problem.reason}"


def finish(problems: Sequence[Problem], counted: bool = True) -> None:
    for problem in dict.fromkeys(problems):  # a file under two settings may give a note twice
        say(problem_line(problem))
    if counted and any(problem.left_out for problem in problems):
        sys.exit(SOME_LEFT_OUT)
