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
        """By name: the file's digest and, after a space, that of what it was made from."""
        self.files: list[str] = []
        """The names that this export has written, or found up to date."""
        self.in_the_way: list[str] = []

    def _digest(self, name: str) -> str | None:
        return digest_bytes(self.folder.read(name)) if self.folder.exists(name) else None

    def _is_unedited(self, name: str, digest: str | None) -> bool:
        return digest == self.exported.get(name, "").partition(" ")[0]

    def keep(self, name: str, made_from: str) -> bool:
        """Whether the file is there as it was made from this, and so need not be made again."""
        is_same = self.exported.get(name, "").partition(" ")[2] == made_from
        if is_kept := is_same and self._is_unedited(name, self._digest(name)):
            self.files.append(name)
        return is_kept

    def write(self, name: str, data: bytes, made_from: str = "") -> bool:
        """False if another file is in the way."""
        new, old = digest_bytes(data), self._digest(name)
        if old not in (None, new) and not self._is_unedited(name, old):
            self.in_the_way.append(name)
            return False
        if old != new:
            self.folder.write(name, data, durable=False)
        self.exported[name] = f"{new} {made_from}".strip()
        self.files.append(name)
        return True

    def withdraw(self, name: str) -> None:
        """Remove a file of an earlier export, unless it has been edited."""
        if name in self.exported and self._is_unedited(name, self._digest(name)):
            self.folder.remove(name)
            del self.exported[name]

    def save_receipt(self) -> None:
        if self.exported and self.exported != self.folder.read_index(_RECEIPT):
            self.folder.write_index(_RECEIPT, self.exported)
