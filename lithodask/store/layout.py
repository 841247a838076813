"""The store: where each thing lives, and which format it is in."""

from dataclasses import dataclass

from lithodask.errors import ConfigError, DamagedFileError, LithodaskError
from lithodask.store.dataset import Dataset
from lithodask.store.files import Folder
from lithodask.store.predictions import PredictionRecord
from lithodask.store.wells import WellRecord

FORMAT_VERSION = 1
MARKER = "lithodask.json"
CHECKPOINTS = "state/checkpoints"
OWN_FOLDERS = ("wells", "predictions", "models", "report", "runs", "compare", "sweeps", "state")


@dataclass(frozen=True)
class Store:
    folder: Folder

    @property
    def wells(self) -> Dataset[WellRecord]:
        return Dataset(self.folder, "wells", WellRecord)

    @property
    def predictions(self) -> Dataset[PredictionRecord]:
        return Dataset(self.folder, "predictions", PredictionRecord)

    def check(self) -> bool:
        """Whether the store exists. A newer format, or a folder in other use, is refused."""
        try:
            version = self.folder.read_json(MARKER)["format"]
        except NotADirectoryError:
            raise ConfigError(f"store: {self.folder.path()} is a file, not a folder") from None
        except FileNotFoundError:
            self._check_unused()
            return False
        except (KeyError, TypeError) as error:
            raise DamagedFileError(f"{MARKER} is damaged: it names no format") from error
        if version > FORMAT_VERSION:
            raise LithodaskError(
                f"the store at {self.folder.path()} has format {version}, and this lithodask reads"
                f" up to {FORMAT_VERSION}: upgrade lithodask"
            )
        return True

    def create(self) -> None:
        if not self.check():
            self.folder.write_json(MARKER, {"format": FORMAT_VERSION})

    def _check_unused(self) -> None:
        for name in OWN_FOLDERS:
            # A run killed while it wrote the marker leaves a draft, which is no one else's file.
            if any(not found.startswith("state/tmp/") for found in self.folder.stamps(name)):
                raise ConfigError(
                    f"store: {self.folder.path(name)} holds files that lithodask did not write;"
                    " choose a new or empty folder"
                )
