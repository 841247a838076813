"""A sweep's table of trials. Each finished batch is a file, so nothing is ever rewritten."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from lithodask.digests import digest
from lithodask.errors import DamagedFileError
from lithodask.store.dataset import parquet_bytes, read_parquet
from lithodask.store.files import Folder

TRIAL_SCHEMA = pa.schema(
    [
        ("trial", pa.string()),
        ("field", pa.string()),
        ("model", pa.string()),
        ("seed", pa.int64()),
        ("parameters", pa.string()),
        ("accuracy", pa.float64()),
        ("spread", pa.float64()),
        ("fold_accuracy", pa.list_(pa.float64())),
        ("seconds", pa.float64()),
        ("error", pa.string()),
    ]
)


@dataclass(frozen=True)
class TrialTable:
    folder: Folder
    sweep: str

    @property
    def prefix(self) -> str:
        return f"sweeps/{self.sweep}"

    def add(self, rows: list[dict[str, Any]]) -> None:
        name = f"{self.prefix}/trials/t-{digest([row['trial'] for row in rows])}.parquet"
        self.folder.write(name, parquet_bytes(pa.Table.from_pylist(rows, TRIAL_SCHEMA)))

    def keep_latest(self, rows: list[dict[str, Any]]) -> None:
        """One sweep's rows can be compared; `trials` has those of other folds and labels too."""
        table = pa.Table.from_pylist(rows, TRIAL_SCHEMA)
        self.folder.write(f"{self.prefix}/latest.parquet", parquet_bytes(table))

    def load(self) -> dict[str, dict[str, Any]]:
        """By trial id. A damaged file is removed, so that its trials run again."""
        rows: list[dict[str, Any]] = []
        for name in self.folder.stamps(f"{self.prefix}/trials"):
            if name.rpartition("/")[2].startswith("t-") and name.endswith(".parquet"):
                try:
                    rows += read_parquet(self.folder, name).to_pylist()
                except DamagedFileError:
                    self.folder.remove(name)
        return {row["trial"]: row for row in rows}
