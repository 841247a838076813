"""Stable digests: of contents, of settings, and of a task's identity for its seed."""

import hashlib
import json

_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def digest_bytes(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def digest(*parts: object) -> str:
    """A digest of JSON-like values that is the same in every process."""
    return digest_bytes(_ENCODER.encode(parts).encode())


def derive_seed(*identity: object) -> int:
    """A 31-bit seed, so that no result depends on which worker runs a task, or when."""
    return int(digest(*identity), 16) % 2**31
