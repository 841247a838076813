"""Finished steps of a training, kept until its model is stored so that a killed run resumes."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.errors import DamagedFileError
from lithodask.learn.packing import pack, unpack
from lithodask.store.files import Folder
from lithodask.store.models import arrays_bytes, read_arrays


@dataclass(frozen=True)
class StoredCheckpoints:
    folder: Folder
    prefix: str

    def save(self, name: str, value: Any) -> Any:
        described, arrays = pack(value)
        arrays["described"] = np.array(json.dumps(described))
        data = arrays_bytes(arrays, compress=False)
        self.folder.write(f"{self.prefix}/{name}.npz", data, durable=False)
        return value

    def load(self, name: str) -> Any:
        arrays = read_arrays(self.folder, f"{self.prefix}/{name}.npz")
        return unpack(json.loads(arrays["described"].item()), arrays)

    def sound(self) -> frozenset[str]:
        """The names of those that can be loaded."""
        names = []
        for file in self.folder.stamps(self.prefix):
            name = file.rpartition("/")[2].removesuffix(".npz")
            try:
                self.load(name)
            except DamagedFileError:
                continue
            names.append(name)
        return frozenset(names)
