"""The folder that an export goes to, where a file of the user's is never overwritten."""

from typing import Any

from lithodask.digests import digest_bytes
from lithodask.store.files import SCRATCH, Folder

_RECEIPT = ".lithodask-export"


class _PlainFolder(Folder):
    """Drafts lie hidden beside their files, so that no `state/` folder is left behind."""

    def path(self, name: str = "") -> str:
        return super().path(name.replace(f"{SCRATCH}/", ".draft-"))


class Destination:
    """A receipt holds the digest of each exported file; one that differs from it is the user's."""

    def __init__(self, url: str, options: dict[str, Any]) -> None:
        self.folder = _PlainFolder(url, options)
        self.exported: dict[str, str] = self.folder.read_index(_RECEIPT)

    def write(self, name: str, data: bytes) -> bool:
        """False if another file is in the way."""
        new = digest_bytes(data)
        old = digest_bytes(self.folder.read(name)) if self.folder.exists(name) else None
        if old not in (None, new, self.exported.get(name)):
            return False
        if old != new:
            self.folder.write(name, data, durable=False)
        self.exported[name] = new
        return True

    def save_receipt(self) -> None:
        if self.exported:
            self.folder.write_index(_RECEIPT, self.exported)
