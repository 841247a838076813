"""The modules under `scripts/`, joined into one script.

A page that is opened from a disk may not import modules, so they are put end to end. They
therefore import only by name, and no two of them may declare the same name.
"""

import functools
import re
from pathlib import Path

_SCRIPTS = Path(__file__).parent / "scripts"
_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "([^"]+)";\n', re.M)


def _add(path: Path, sources: dict[Path, str]) -> None:
    if path not in sources:
        source = path.read_text(encoding="utf-8")
        for needed in _IMPORT.findall(source):
            _add((path.parent / needed).resolve(), sources)
        sources[path] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.M)


@functools.cache
def bundle(name: str) -> str:
    """A module, after all that it imports. In a strict block, a name declared twice is an error."""
    sources: dict[Path, str] = {}
    _add(_SCRIPTS / name, sources)
    return '"use strict";\n{\n' + "\n".join(sources.values()) + "}\n"
