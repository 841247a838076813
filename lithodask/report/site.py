"""The files under `report/`: their names, which are lithodask's own, and which are stale."""

import functools
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lithodask import __version__
from lithodask.digests import digest, digest_bytes
from lithodask.report.bundle import bundle
from lithodask.store.dataset import WellKey
from lithodask.store.files import Folder, safe_name

PACKAGE = Path(__file__).parent
ROOT = "report"
OVERVIEW = "index.html"
PANEL = "panel.html"
WELL_INDEX = "wells.js"
ASSETS = ("report.css", "logs.js", "summary.js")
MARK = "Written by lithodask"
"""Near the start of every file, so that it is known even if the index is lost."""
_INDEX = "state/report.json"
_PAGE = re.compile(r"f-[\w-]*-[0-9a-f]{10}/(index|w-[\w-]*-[0-9a-f]{10})\.(html|js)|\w+\.js")


@functools.lru_cache(maxsize=1024)
def _field_folder(field: str) -> str:
    return f"f-{safe_name(field)}"


def field_file(field: str) -> str:
    return f"{_field_folder(field)}/index.html"


@functools.lru_cache(maxsize=1 << 18)
def well_stem(key: WellKey) -> str:
    return f"{_field_folder(key[0])}/w-{safe_name(key[1])}"


def well_file(key: WellKey) -> str:
    return f"{well_stem(key)}.html"


def samples_file(key: WellKey) -> str:
    return f"{well_stem(key)}.js"


def script(code: str) -> str:
    """For code with users' text in its strings, which must not end a page's script element."""
    return f"/* {MARK} */\n" + code.replace("<", "\\u003c")


def index_script(units: Mapping[WellKey, str]) -> str:
    """The list of wells, from each one's unit of depth."""
    wells = [[*key, well_stem(key), unit] for key, unit in units.items()]
    return script(f"globalThis.wellIndex = {json.dumps(wells)};")


def asset(name: str) -> str:
    if name.endswith(".js"):
        return f"/* {MARK} */\n{bundle(name)}"
    return (PACKAGE / "assets" / name).read_text(encoding="utf-8")


@functools.cache
def design() -> str:
    """Changes with the code that makes pages, so that an upgrade leaves none of the old kind."""
    kinds = "*.py", "templates/*", "assets/*", "scripts/**/*.js"
    files = [path for kind in kinds for path in PACKAGE.glob(kind)]
    return digest(__version__, [digest_bytes(path.read_bytes()) for path in sorted(files)])


def write_page(folder: Folder, name: str, text: str) -> str:
    """Return the stamp. A page lost in a power cut is made again, so none waits for the disk."""
    folder.write(f"{ROOT}/{name}", text.encode(errors="replace"), durable=False)
    return folder.stamp(f"{ROOT}/{name}")


class Site:
    """The report at one moment, against the digest of what each file should show."""

    def __init__(self, folder: Folder, wanted: Mapping[str, str]) -> None:
        self._folder, self._wanted = folder, wanted
        self._saved = folder.read_index(_INDEX)
        stamps = folder.stamps(ROOT)
        self._present = {name.removeprefix(f"{ROOT}/"): stamp for name, stamp in stamps.items()}
        self._index = {name: entry for name, entry in self._saved.items() if name in self._present}
        self.foreign = sorted(
            name
            for name in wanted.keys() & self._present.keys() - self._index.keys()
            if not self._is_marked(name)
        )
        """Someone else's files, where pages should go."""

    def _is_marked(self, name: str) -> bool:
        return MARK.encode() in self._folder.read(f"{ROOT}/{name}")[:300]

    def is_stale(self, name: str) -> bool:
        current = [self._wanted[name], self._present.get(name)]
        return self._index.get(name, [])[:2] != current and name not in self.foreign

    def written(self, name: str, stamp: str, facts: Any = None) -> None:
        self._index[name], self._present[name] = [self._wanted[name], stamp, facts], stamp

    def facts(self, name: str) -> Any:
        """What was noted when the page was written; None unless it is up to date."""
        return None if name in self.foreign or self.is_stale(name) else self._index[name][2]

    def remove_unwanted(self) -> int:
        unwanted = self._present.keys() - self._wanted.keys()
        own = [name for name in unwanted if _PAGE.fullmatch(name) and self._is_marked(name)]
        for name in own:
            self._folder.remove(f"{ROOT}/{name}")
        return sum(name.endswith(".html") for name in own)

    def save_index(self) -> None:
        index = {name: entry for name, entry in self._index.items() if name in self._wanted}
        if index != self._saved:
            self._folder.write_index(_INDEX, index)
