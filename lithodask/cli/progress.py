"""Bars on a terminal, and plain log lines elsewhere."""

import contextlib
import sys
import time
from collections.abc import Iterator

from lithodask.cli.session import say
from lithodask.job import Progress

_SECONDS_BETWEEN_LINES = 10


def _log_lines() -> Progress:
    last: dict[str, tuple[float, int]] = {}

    def show(step: str, done: int, total: int) -> None:
        when, shown = last.get(step, (0.0, -1))
        is_due = done in (0, total) or time.monotonic() - when > _SECONDS_BETWEEN_LINES
        if is_due and done != shown:
            last[step] = time.monotonic(), done
            say(f"{time.strftime('%H:%M:%S')} {step}: {done} of {total}")

    return show


@contextlib.contextmanager
def progress_display() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    from rich import console, progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        refresh_per_second=2,
    )
    steps: dict[str, progress.TaskID] = {}

    def show(step: str, done: int, total: int) -> None:
        if step not in steps:
            steps[step] = bars.add_task(step)
        bars.update(steps[step], completed=done, total=total)

    with bars:
        yield show
