"""The store: where each thing lives, and which format it is in."""

import json
from dataclasses import dataclass, field

from lithodask.errors import ConfigError, DamagedFileError, LithodaskError, explain
from lithodask.store.claims import LOCK
from lithodask.store.dataset import Dataset, Listings
from lithodask.store.files import SCRATCH, Folder
from lithodask.store.predictions import PredictionRecord
from lithodask.store.wells import WellRecord

FORMAT_VERSION = 1
MARKER = "lithodask.json"
EXPORT_CODES = "export-codes.json"
CHECKPOINTS = "state/checkpoints"
_EARLY = (f"{SCRATCH}/", f"{LOCK}/")
OWN_FOLDERS = ("wells", "predictions", "models", "report", "runs", "compare", "sweeps", "state")
# Only the marker says which format the other files are in, so it is not made again by guessing.
_HOW_TO_MEND = f'if this lithodask wrote the store, put {{"format": {FORMAT_VERSION}}} in {MARKER}'


@dataclass(frozen=True)
class Store:
    folder: Folder
    listings: Listings | None = field(default=None, compare=False, repr=False)

    @property
    def wells(self) -> Dataset[WellRecord]:
        return Dataset(self.folder, "wells", WellRecord, self.listings)

    @property
    def predictions(self) -> Dataset[PredictionRecord]:
        return Dataset(self.folder, "predictions", PredictionRecord, self.listings)

    def check(self) -> bool:
        """Whether the store exists. A newer format, or a folder in other use, is refused."""
        try:
            version = int(json.loads(self._read_marker())["format"])
        except NotADirectoryError:
            raise ConfigError(f"store: {self.folder.path()} is a file, not a folder") from None
        except FileNotFoundError:
            self._check_unused()
            return False
        except (KeyError, TypeError, ValueError) as error:
            raise DamagedFileError(
                f"{self.folder.shown}/{MARKER} is damaged; {_HOW_TO_MEND}"
            ) from error
        if version > FORMAT_VERSION:
            raise LithodaskError(
                f"the store at {self.folder.shown} has format {version}, and this lithodask reads"
                f" up to {FORMAT_VERSION}: upgrade lithodask"
            )
        return True

    def create(self) -> None:
        if not self.check():
            self.folder.write_json(MARKER, {"format": FORMAT_VERSION})

    def _read_marker(self) -> bytes:
        try:
            return self.folder.read(MARKER)
        except (FileNotFoundError, NotADirectoryError, LithodaskError):
            raise
        except Exception as error:  # each file system has errors of its own
            raise LithodaskError(
                f"cannot read the store at {self.folder.shown}: {explain(error)}"
            ) from None

    def _check_unused(self) -> None:
        for name in OWN_FOLDERS:
            # The lock and a draft come before the marker, which another run may just have written.
            found = [file for file in self.folder.stamps(name) if not file.startswith(_EARLY)]
            if found and not self.folder.exists(MARKER):
                raise ConfigError(
                    f"store: {self.folder.path(name)} holds files that lithodask did not write;"
                    f" choose a new or empty folder, or {_HOW_TO_MEND}"
                )
