"""Settings that say where the work runs."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from lithodask.config.options import Options
from lithodask.settings import Location, Many, Section

# These go into a job script unquoted, so they may hold nothing that a shell would act on.
Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.,:@/+-]*$")]

_SET_BY_LITHODASK = ("security", "protocol", "cores", "processes", "memory", "n_workers")


class Tls(Section):
    ca_file: Location = Field(description="The certificate of the cluster's authority.")
    cert: Location = Field(description="This client's certificate.")
    key: Location | None = Field(None, description="Its private key, unless `cert` holds it.")


class Cluster(Section):
    kind: Literal["local", "remote", "slurm", "pbs", "lsf", "sge"] = Field(
        "local", description="Where the workers run."
    )
    workers: int | None = Field(
        None,
        ge=1,
        description="Worker processes: if unset, one per core and 2GB, or 4 in each queue job.",
    )
    memory: str | None = Field(
        None,
        pattern=r"^[1-9][0-9]*(\.[0-9]+)? ?[MGT]i?B$",
        description="Memory for each worker: a share of the machine if unset, or 4GB in a queue.",
    )
    wait: float | None = Field(
        None, gt=0, description="Seconds to go with no worker at work: 120, or 3600 in a queue."
    )
    address: str | None = Field(
        None,
        pattern=r"^(tcp|tls)://",
        description="remote: the scheduler, as tcp://host:port or tls://host:port.",
    )
    tls: Tls | None = Field(None, description="remote: the files for a tls:// address.")
    jobs: int = Field(1, ge=1, description="Queues: how many jobs of workers to keep running.")
    max_jobs: int | None = Field(
        None, ge=1, description="Queues: add jobs up to this many while there is work for them."
    )
    queue: Word | None = Field(None, description="Queues: the queue or partition.")
    account: Word | None = Field(None, description="Queues: the account or project to charge.")
    walltime: Word | None = Field(
        None, description="Queues: each job's time limit, as the queue writes it; else its default."
    )
    interface: Word | None = Field(
        None, description="Queues: the network interface of the scheduler and workers, such as ib0."
    )
    prologue: Many[str] = Field(
        [], description="Queues: shell lines that each job runs before its workers start."
    )
    folder: Location = Field(
        "~/.lithodask",
        validate_default=True,
        description="Queues: a folder that every node sees, for job logs and the run's TLS key.",
    )
    options: Options = Field({}, description="Queues: more arguments for dask-jobqueue.")

    @field_validator("options")
    @classmethod
    def _leaves_our_own(cls, options: dict) -> dict:
        for key in options.keys() & _SET_BY_LITHODASK:
            raise ValueError(f"'{key}' is set by lithodask; see `workers`, `memory` and `jobs`")
        return options

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        # A kind that is spelled out may leave settings unused, so that `--set` can switch it.
        given = self.model_fields_set
        if "kind" not in given and (unused := sorted(given - {"workers", "memory", "wait"})):
            raise ValueError(f"`{unused[0]}` needs a `kind` other than the default, local")
        if self.kind == "remote" and not self.address:
            raise ValueError("kind remote needs an `address`")
        if self.tls and self.address and not self.address.startswith("tls://"):
            raise ValueError("`tls` needs an address that starts with tls://")
        if self.max_jobs and self.max_jobs < self.jobs:
            raise ValueError("`max_jobs` is less than `jobs`")
        return self

    @property
    def is_queue(self) -> bool:
        return self.kind not in ("local", "remote")

    @property
    def seconds_to_wait(self) -> float:
        return self.wait or (3600 if self.is_queue else 120)
