"""What comes of reading one file."""

from dataclasses import dataclass, field

from lithodask.errors import Failure
from lithodask.logs.table import Notes
from lithodask.stages.ingest.ledger import Piece


@dataclass
class Outcome:
    pieces: list[Piece] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    headings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Refusal:
    """The file's own fault: unlike a Failure, it stands until the file or the settings change."""

    reason: str


ReadResult = Outcome | Refusal | Failure
