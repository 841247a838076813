"""One writer at a time, on any file system that lists what was just written.

A run writes its claim and then looks for others, so of two runs at least one sees the other. The
holder renews a second file beside its claim. A claim is never written twice: once a successor has
removed it, every write through its `Folder` fails, on the driver and on the workers.
"""

import contextlib
import logging
import os
import random
import socket
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from lithodask.errors import StoreBusyError
from lithodask.store.claims import CLAIM, LOCK, is_alive, is_from_here, new_claim
from lithodask.store.files import Folder

LEASE_SECONDS = 120
RENEW_SECONDS = 10
_RENEWAL = ".renewed"
_ATTEMPTS = 8


def _put(folder: Folder, name: str, text: str) -> None:
    """Not through a draft, which the holder may clear away."""
    if folder.is_local:
        os.makedirs(folder.path(LOCK), exist_ok=True)
    folder.fs.pipe_file(folder.path(name), text.encode())


def _withdraw(folder: Folder, claim: str) -> None:
    for name in (claim, claim + _RENEWAL):
        with contextlib.suppress(FileNotFoundError):
            folder.fs.rm_file(folder.path(name))


def _is_renewed_soon(folder: Folder, rival: str) -> bool:
    """Watch for a renewal, which needs no clock's time of day."""
    before = folder.read(rival + _RENEWAL)
    deadline = time.monotonic() + min(LEASE_SECONDS, 1.5 * RENEW_SECONDS)
    while time.monotonic() < deadline:
        time.sleep(min(LEASE_SECONDS, RENEW_SECONDS) / 20)
        if folder.read(rival + _RENEWAL) != before:
            return True
    return False


def _is_live(folder: Folder, rival: str, names: set[str], own: str) -> bool:
    if (alive := is_alive(rival)) is not None:
        return alive
    newest = rival + _RENEWAL if rival + _RENEWAL in names else rival
    try:
        # Both times are the store's, so the hosts' clocks need not agree.
        age = folder.fs.modified(folder.path(own)) - folder.fs.modified(folder.path(newest))
        if not is_from_here(rival) and abs(age.total_seconds()) < LEASE_SECONDS:
            return True
        # A step of the clock makes a live run look dead too.
        return _is_renewed_soon(folder, rival)
    except FileNotFoundError:
        return False


def _live_rivals(folder: Folder, own: str) -> dict[str, bool]:
    """Each with whether it holds the store or is only trying to. Dead runs' files are removed."""
    names = set(folder.stamps(LOCK))
    rivals = {}
    for rival in filter(CLAIM.fullmatch, {name.removesuffix(_RENEWAL) for name in names} - {own}):
        if rival in names and _is_live(folder, rival, names, own):
            rivals[rival] = rival + _RENEWAL in names
        else:
            _withdraw(folder, rival)
    return rivals


def _busy(folder: Folder, rival: str) -> StoreBusyError:
    holder = ""
    with contextlib.suppress(FileNotFoundError):
        holder = folder.read(rival).decode(errors="replace")
    lapse = f"; if it has died, its lock lapses within {LEASE_SECONDS} seconds"
    return StoreBusyError(
        f"the store is held by {holder or 'another run'}{'' if is_alive(rival) else lapse}"
    )


def _acquire(folder: Folder, claim: str, command: str) -> None:
    holder = (
        f"`lithodask {command}`, process {os.getpid()} on {socket.gethostname()},"
        f" since {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    )
    for _ in range(_ATTEMPTS):
        _put(folder, claim, holder)
        if not (rivals := _live_rivals(folder, claim)):
            _put(folder, claim + _RENEWAL, holder)
            return
        _withdraw(folder, claim)
        if any(rivals.values()):
            break
        time.sleep(random.SystemRandom().uniform(0.02, 0.4))  # both stepped back; one goes first
    raise _busy(folder, max(rivals, key=rivals.__getitem__))


def _renew(folder: Folder, claim: str, released: threading.Event) -> None:
    while not released.wait(RENEW_SECONDS):
        try:
            _put(folder, claim + _RENEWAL, datetime.now(UTC).isoformat())
        except Exception:  # each file system has errors of its own, and the next try may pass
            logging.getLogger(__name__).debug("the lock was not renewed", exc_info=True)


@contextlib.contextmanager
def locked(folder: Folder, command: str) -> Iterator[Folder]:
    """Hold the store. The folder that this yields takes writes only while the claim stands."""
    claim, released = new_claim(), threading.Event()
    renewing = threading.Thread(target=_renew, args=(folder, claim, released), daemon=True)
    try:
        _acquire(folder, claim, command)
        renewing.start()
        yield replace(folder, claim=claim)
    finally:
        released.set()
        if renewing.is_alive():
            renewing.join()
        with contextlib.suppress(Exception):  # a claim that stays behind lapses by itself
            _withdraw(folder, claim)
