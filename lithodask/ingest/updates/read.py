"""On a worker: one file becomes cached runs."""

import functools
import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import IO, ParamSpec, TypeVar

import pyarrow as pa

from lithodask.errors import InputError
from lithodask.ingest.readers.files import read_runs
from lithodask.ingest.readers.large import LargeTable, large_table
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.run import LeftOut, Run
from lithodask.ingest.sources import SourceFile
from lithodask.ingest.updates.cached_runs import write_cached_run
from lithodask.ingest.updates.ledger import FileRuns, Fingerprint, Refusal, fingerprint
from lithodask.store.files import Folder

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def keep(results: Iterable[Run | LeftOut], found: FileRuns, rules: Rules, folder: Folder) -> None:
    for result in results:
        if isinstance(result, Run):
            found.runs.append(write_cached_run(result, rules.kind, folder))
        else:
            found.left_out[result.identity.well] = str(result.error)


def with_refusal(task: Callable[Arguments, Result]) -> Callable[Arguments, Result | Refusal]:
    """Makes a task return a file's own fault, which Dask would otherwise try again."""

    @functools.wraps(task)
    def guarded(*args: Arguments.args, **named: Arguments.kwargs) -> Result | Refusal:
        try:
            return task(*args, **named)
        except InputError as error:
            return Refusal(str(error))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            return Refusal(f"it cannot be read: {error}")

    return guarded


def rules_for(file: SourceFile, rules: Rules) -> Rules:
    return replace(rules, source=file.source, kind=file.kind)


def read_source(
    file: SourceFile, rules: Rules, folder: Folder
) -> tuple[Fingerprint, FileRuns | LargeTable | Refusal]:
    """A table that is too large for one worker is only looked at."""
    with file.open(folder.options) as opened:
        # A small file is fetched once, for both its checksum and its rows.
        data = io.BytesIO(opened.read()) if (file.size or 0) <= rules.block_bytes else opened
        return fingerprint(data, file.path), _read(data, file, rules_for(file, rules), folder)


@with_refusal
def _read(
    opened: IO[bytes], file: SourceFile, rules: Rules, folder: Folder
) -> FileRuns | LargeTable:
    if large := large_table(opened, file.path, rules):
        return large
    contents = read_runs(opened, file.path, rules, file.one_of_several)
    found = FileRuns(notes=contents.notes, headings=contents.headings)
    keep([*contents.runs, *contents.left_out], found, rules, folder)
    return found
