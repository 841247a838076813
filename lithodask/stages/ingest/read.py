"""On a worker: one file becomes pieces."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import ParamSpec, TypeVar

import pyarrow as pa

from lithodask.errors import InputError
from lithodask.logs.rules import Rules
from lithodask.logs.runs import LeftOut, Run
from lithodask.logs.table import Notes
from lithodask.readers.files import read_file
from lithodask.readers.large import LargeTable, survey
from lithodask.stages.ingest.ledger import Piece
from lithodask.stages.ingest.pieces import write_piece
from lithodask.stages.ingest.sources import SourceFile
from lithodask.store.files import Folder

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass
class Outcome:
    pieces: list[Piece] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    headings: list[str] = field(default_factory=list)

    def keep(self, results: Iterable[Run | LeftOut], rules: Rules, folder: Folder) -> None:
        for result in results:
            if isinstance(result, Run):
                self.pieces.append(write_piece(result, rules.kind == "inputs", folder))
            else:
                self.left_out[result.identity.well] = str(result.error)


@dataclass(frozen=True)
class Refusal:
    """The file's own fault: unlike a Failure, it stands until the file or the settings change."""

    reason: str


def refusing(task: Callable[Arguments, Result]) -> Callable[Arguments, Result | Refusal]:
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


@refusing
def read_source(file: SourceFile, rules: Rules, folder: Folder) -> Outcome | LargeTable:
    """A table that is too large for one worker is only surveyed."""
    rules = rules_for(file, rules)
    with file.open(folder.options) as opened:
        if large := survey(opened, file.path, rules):
            return large
        contents = read_file(opened, file.path, rules, file.one_of_several)
    outcome = Outcome(notes=contents.notes, headings=contents.headings)
    outcome.keep([*contents.runs, *contents.left_out], rules, folder)
    return outcome
