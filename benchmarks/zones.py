"""How often the P10 to P90 range of net-to-gross holds the truth, in the zones of blind wells.

    python -m benchmarks.zones [force2020] [geolink] [--folds 0 1] [--stores DIR] [--set KEY=VALUE]

Each fold of a data set's folds.csv is excluded from training in turn. Its wells' rows of the
exported table are then held against their labels, which neither the model nor the range has seen.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from distributed import Client

import lithodask
from benchmarks.common import CONFIGS, data_folder, print_table
from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster
from lithodask.config.load import apply_overrides

_WELLS = {"force2020": "las", "geolink": "wells"}
_NET = {
    "force2020": {"sand": ["Sandstone"], "carbonate": ["Limestone", "Chalk", "Dolomite"]},
    "geolink": {
        "sand": ["Sandstone", "Cross Bedded Sst", "Silty Sand"],
        "carbonate": [
            "Limestone",
            "Argillaceous Limestone",
            "Porous Limestone",
            "Chalk",
            "Dolomite",
        ],
    },
}
_LEAST_LABELLED = 0.95  # of a zone's predicted part, for its labels to count as its truth
_LEAST_METRES = 1
_STEP = 0.152
_P90_OF_NORMAL = 1.2816


def blind_zones(
    client: Client, name: str, store: Path, folds: list[int], settings: list[str]
) -> Iterator[pd.DataFrame]:
    """For each fold and each choice of net, the blind wells' formations that are labelled."""
    folder = data_folder() / name
    config = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text(encoding="utf-8"))
    config["inputs"][0]["path"] = folder / _WELLS[name]
    config |= {"store": store, "tops": {"path": folder / "tops.csv"}}
    apply_overrides(config, settings)
    for fold, blind in pd.read_csv(folder / "folds.csv").groupby("fold").well:
        if folds and fold not in folds:
            continue
        config["exclude"] = list(blind)
        lithodask.run(config, client=client, stages=["ingest", "train", "predict"])
        for rock, net in _NET[name].items():
            zones = lithodask.read_zones(config, net=net, client=client)
            zones = zones[zones.well.isin(blind) & (zones.level == "formation")]
            least = np.maximum(_LEAST_METRES, _LEAST_LABELLED * (zones.gross - zones.unpredicted))
            # A copy of a training well under another name is not blind.
            yield zones[(zones.labelled >= least) & (zones.in_training == 0)].assign(rock=rock)


def figures(zones: pd.DataFrame) -> list[object]:
    truth, low, high = zones.labelled_net_to_gross, zones.net_to_gross_p10, zones.net_to_gross_p90
    held, predicted = truth.between(low, high), zones.net_to_gross
    is_mixed = predicted.between(0.05, 0.95)
    spread = _P90_OF_NORMAL * np.sqrt(predicted * (1 - predicted) * _STEP / zones.labelled)
    if_independent = (truth - predicted).abs() <= spread
    shares = held, truth < low, truth > high, held[is_mixed], if_independent[is_mixed]
    return [
        *(zones.well.nunique(), len(zones), int(is_mixed.sum())),
        *(f"{each.mean():.0%}" for each in shares),
        *(float(each.mean()) for each in (high - low, (truth - predicted).abs())),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(_WELLS), help="Data sets.")
    parser.add_argument("--folds", nargs="*", type=int, default=[], help="All, if left out.")
    parser.add_argument("--stores", type=Path, help="Keep the stores here, to use them again.")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--set", action="append", default=[], help="Override a setting.")
    options, rows = parser.parse_args(), []
    cluster = start_cluster(Cluster(workers=options.workers))
    with cluster as client, tempfile.TemporaryDirectory() as scratch:
        for name in options.names:
            store = (options.stores or Path(scratch)) / name
            zones = pd.concat(blind_zones(client, name, store, options.folds, options.set))
            rows += [[name, rock, *figures(own)] for rock, own in zones.groupby("rock", sort=False)]
    header = ["Data", "Net", "Wells", "Zones", "Mixed zones", "Held", "Below P10", "Above P90"]
    header += ["Held, of mixed", "The same if samples were independent", "Mean width", "Mean error"]
    print_table("Net-to-gross in the formations of blind wells", header, rows)


if __name__ == "__main__":
    main()
