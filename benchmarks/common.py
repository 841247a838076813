"""What the benchmarks share: the real data sets, and Markdown tables."""

import itertools
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from distributed import Client

from lithodask.commands.run import run
from lithodask.config.load import load_config
from lithodask.config.schema import Config
from lithodask.job import Job, store_of
from lithodask.project.field import Field
from lithodask.project.fields import Fields

CONFIGS = Path(__file__).parent.parent / "configs"
_PATHS = {
    "force2020": {"inputs.0": "force2020/las"},
    "geolink": {"inputs.0": "geolink/wells", "tops.0": "geolink/tops.csv"},
    "ordos": {"inputs.0": "ordos/dgf-hgf.xlsx", "inputs.1": "ordos/dgf-hgf.xlsx"},
    "cao2018": {"inputs.0": "cao2018"},
}


def data_folder() -> Path:
    if not os.environ.get("LITHODASK_DATA"):
        sys.exit("Set LITHODASK_DATA to the folder of real wells; docs/accuracy.md lists them.")
    return Path(os.environ["LITHODASK_DATA"]).absolute()


def overrides(name: str, store: Path) -> list[str]:
    paths = [f"{source}.path={data_folder() / path}" for source, path in _PATHS[name].items()]
    return [f"store={store}", *paths]


def config_of(name: str, store: Path, *more: str) -> Config:
    return load_config(CONFIGS / f"{name}.yaml", [*overrides(name, store), *more])


def ingested(client: Client, config: Config) -> list[Field]:
    with Job(config, given_client=client) as job:
        run(job, ["ingest"])
    return list(Fields(config, store_of(config)).by_name.values())


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for line in itertools.chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line)
        print(f"| {' | '.join(cells)} |", flush=True)
