"""What surrounds every command: its job, its messages and its exit status."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lithodask.errors import LithodaskError

if TYPE_CHECKING:
    from lithodask.stages.job import Job, Problem

SOME_LEFT_OUT = 3


def printable(text: str) -> str:
    """Names come from files, and must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Turn what a user can mend into one message. LITHODASK_DEBUG=1 shows tracebacks."""
    if os.environ.get("LITHODASK_DEBUG"):
        logging.getLogger("lithodask").addHandler(logging.StreamHandler())
        logging.getLogger("lithodask").setLevel(logging.DEBUG)
    try:
        yield
    except (LithodaskError, OSError) as error:
        logging.getLogger(__name__).debug("failed", exc_info=True)
        say(f"Error: {error}")
        sys.exit(getattr(error, "exit_status", 1))


@contextlib.contextmanager
def open_job(config: Path, overrides: list[str] | None, prune: bool = False) -> Iterator[Job]:
    from lithodask.cli.progress import progress_display
    from lithodask.config.load import load_config
    from lithodask.stages.job import Job

    settings = load_config(config, overrides or [])
    with progress_display() as progress, Job(settings, progress, prune) as job:
        yield job


def problem_line(problem: Problem) -> str:
    return f"{'Left out' if problem.left_out else 'Note'}: {problem.subject}: {problem.reason}"


def finish(problems: Sequence[Problem], counted: bool = True) -> None:
    for problem in problems:
        say(problem_line(problem))
    if counted and any(problem.left_out for problem in problems):
        sys.exit(SOME_LEFT_OUT)
