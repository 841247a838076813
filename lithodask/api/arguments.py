"""What the functions of the API take: a config, and one name or several."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lithodask.config.load import check_config, load_config
from lithodask.config.schema import Config
from lithodask.job import Job

if TYPE_CHECKING:
    from distributed import Client


ConfigSource = str | os.PathLike[str] | Mapping[str, Any]
Names = str | Sequence[str] | None
Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None


def config_of(source: ConfigSource) -> Config:
    if isinstance(source, Mapping):
        return check_config(dict(source), os.getcwd())
    return load_config(Path(source))


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def job_of(config: ConfigSource, client: Client | None, prune: bool = False) -> Job:
    return Job(config_of(config), prune=prune, given_client=client)
