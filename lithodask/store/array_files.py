"""Nested JSON values and arrays as files, with no pickle: those of models and of checkpoints."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.errors import DamagedFileError
from lithodask.store.files import Folder


def split_arrays(tree: Any, path: str = "") -> tuple[Any, dict[str, Array]]:
    """The tree with null in place of each array, and the arrays by their paths, as in `a/0/b`."""
    if isinstance(tree, np.ndarray):
        return None, {path.removeprefix("/"): tree}
    if not isinstance(tree, dict | list):
        return tree, {}
    plain, arrays = tree.copy(), dict[str, Array]()
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        plain[key], own = split_arrays(tree[key], f"{path}/{key}")
        arrays |= own
    return plain, arrays


def with_arrays(tree: Any, arrays: Mapping[str, Array]) -> Any:
    """Undoes `split_arrays`, in place."""
    for path, array in arrays.items():
        *above, last = path.split("/")
        branch = tree
        for key in above:
            branch = branch[int(key) if isinstance(branch, list) else key]
        branch[int(last) if isinstance(branch, list) else last] = array
    return tree


def arrays_bytes(arrays: Mapping[str, Array], compress: bool = True) -> memoryview:
    """A NumPy `.npz` file; `savez_compressed` takes four times as long to save a tenth more."""
    buffer = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w", method, compresslevel=3) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    return buffer.getbuffer()


def arrays_of(data: bytes, name: str) -> dict[str, Array]:
    try:
        return dict(np.load(io.BytesIO(data), allow_pickle=False))
    except Exception as error:  # zip, zlib and NumPy each have their own
        raise DamagedFileError(f"{name} is damaged: {error}") from error


def read_arrays(folder: Folder, name: str) -> dict[str, Array]:
    return arrays_of(folder.read(name), name)


@dataclass(frozen=True)
class StoredCheckpoints:
    """Finished steps of a long job, kept until it ends so that a killed run resumes."""

    folder: Folder
    prefix: str

    def save(self, name: str, value: Any) -> Any:
        plain, arrays = split_arrays([value])
        data = arrays_bytes({"json": np.array(json.dumps(plain)), **arrays}, compress=False)
        self.folder.write(f"{self.prefix}/{name}.npz", data, durable=False)
        return value

    def load(self, name: str) -> Any:
        arrays = read_arrays(self.folder, f"{self.prefix}/{name}.npz")
        return with_arrays(json.loads(arrays.pop("json").item()), arrays)[0]

    def readable(self) -> frozenset[str]:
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
