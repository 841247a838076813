"""Settings that say where the work runs."""

from typing import Literal

from pydantic import Field

from lithodask.config.base import Section


class Cluster(Section):
    kind: Literal["local"] = Field("local", description="Where the workers run.")
    workers: int | None = Field(None, ge=1, description="Worker processes; one per core if unset.")
    memory: str | None = Field(None, description="Memory for each worker, such as 2GB.")
