"""A folder for numba's compiled code. Without one that it can write to, numba compiles nothing."""

import atexit
import os
import shutil
import stat
import sys
from pathlib import Path


def _is_writable(folder: str | Path) -> bool:
    """Or can be made."""
    path = Path(folder).absolute()
    nearest = next((each for each in (path, *path.parents) if os.path.exists(each)), path)
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> str:
    """numba runs what it finds there, so no other user may be able to write to it."""
    import tempfile

    kept = Path(tempfile.gettempdir(), f"lithodask-kernels-{os.getuid()}")
    if not os.path.lexists(kept):
        kept.mkdir(mode=0o700, exist_ok=True)
    found = kept.lstat()
    if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o022:
        return str(kept)
    fresh = tempfile.mkdtemp(prefix=f"{kept.name}-")
    atexit.register(shutil.rmtree, fresh, ignore_errors=True)
    return fresh


def ensure_kernel_cache() -> None:
    """Give numba a temporary folder if it has none of its own, as under a user with no home."""
    usual = [
        os.environ.get("NUMBA_CACHE_DIR"),
        Path(__file__).parent / "kernels/__pycache__",
        Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba"),
    ]
    if os.name == "posix" and not any(folder and _is_writable(folder) for folder in usual):
        os.environ["NUMBA_CACHE_DIR"] = _private_folder()
        if "numba" in sys.modules:  # it has read the environment already
            sys.modules["numba"].config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"]
