"""Synthetic wells: plausible beds and logs, for the demo, the tests and the scale benchmark."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from lithodask.digests import derive_seed

STEP = 0.1524
UNITS = {
    "GR": "gAPI",
    "RHOB": "g/cm3",
    "NPHI": "v/v",
    "DT": "us/ft",
    "RDEEP": "ohm.m",
    "RMED": "ohm.m",
    "CALI": "in",
}
# Share of beds, mean thickness in metres, then GR, RHOB, NPHI, DT and log10 resistivity.
ROCKS = {
    "Shale": (0.32, 7.0, 112, 2.46, 0.33, 98, 0.35),
    "Siltstone": (0.18, 3.0, 84, 2.43, 0.26, 89, 0.60),
    "Fine sandstone": (0.17, 4.0, 56, 2.34, 0.20, 82, 0.90),
    "Coarse sandstone": (0.12, 4.0, 36, 2.24, 0.23, 86, 1.15),
    "Limestone": (0.11, 3.0, 24, 2.63, 0.07, 57, 1.80),
    "Coal": (0.10, 0.8, 48, 1.45, 0.52, 128, 2.30),
}
_BED_SPREAD = np.array([9, 0.04, 0.025, 4, 0.16])
_TOOL_SPREAD = np.array([6, 0.015, 0.01, 1.5, 0.08])
_COMPACTION_PER_KM = np.array([0, 0.07, -0.04, -8, 0.1])


def synthetic_well(name: str, samples: int, seed: int = 0) -> pd.DataFrame:
    """Beds seen through blurred, noisy, differently calibrated tools, with washouts and gaps."""
    rng = np.random.default_rng(derive_seed("synthetic", seed, name))
    rocks = np.array(list(ROCKS.values()))
    beds = rng.choice(len(rocks), samples // 2 + 1, p=rocks[:, 0])
    thickness = np.maximum(2, rng.gamma(2, rocks[beds, 1] / 2 / STEP))
    bed = np.searchsorted(np.cumsum(thickness), np.arange(samples))
    depth = (rng.integers(8000, 14000) + np.arange(samples)) * STEP

    def wobble(columns: int, width: float) -> np.ndarray:
        noise = gaussian_filter1d(rng.normal(size=(samples, columns)), width, axis=0)
        return noise * (3.5 * width) ** 0.5

    true = (rocks[beds, 2:] + rng.normal(size=(len(beds), 5)) * _BED_SPREAD)[bed]
    true += np.outer(depth / 1000 - 2, _COMPACTION_PER_KM) + rng.normal(size=5) * _TOOL_SPREAD
    gr, rhob, nphi, dt, log_r = (
        gaussian_filter1d(true, 1.2, axis=0) + 0.6 * _BED_SPREAD * wobble(5, 1.5)
    ).T
    washout = 4 * np.maximum(0, wobble(1, 8)[:, 0] + (gr - 80) / 80 - 1.9)
    well = pd.DataFrame(
        {
            "depth": depth,
            "GR": np.maximum(gr, 3),
            "RHOB": np.maximum(rhob - 0.09 * washout, 1.1),
            "NPHI": np.clip(nphi + 0.03 * washout, 0, 0.9),
            "DT": dt,
            "RDEEP": 10**log_r,
            "RMED": 10 ** (log_r - 0.2 * (gr < 70) + 0.04 * wobble(1, 1)[:, 0]),
            "CALI": 8.6 + washout + 0.08 * wobble(1, 3)[:, 0],
            "lithology": np.array(list(ROCKS))[beds[bed]],
        }
    )
    # The density-neutron string is often run over the lower part only.
    well.loc[: int(samples * rng.uniform(0, 0.12)), ["RHOB", "NPHI"]] = np.nan
    return well.round(4)


def write_las(path: Path, well: pd.DataFrame, name: str, field: str) -> None:
    """LAS 2.0; the lithology, if the frame has one, is the curve LITH."""
    header = [
        "~Version",
        "VERS. 2.0 : LAS version",
        "WRAP. NO : one line per depth",
        "~Well",
        f"STRT.m {well['depth'].iloc[0]} : first depth",
        f"STOP.m {well['depth'].iloc[-1]} : last depth",
        f"STEP.m {STEP} : step",
        "NULL. -999.25 : no value",
        f"WELL. {name} : a synthetic well",
        f"FLD. {field} : a synthetic field",
        "~Curve",
        "DEPT.m : depth",
        *(f"{curve}.{UNITS[curve]} : synthetic" for curve in well if curve in UNITS),
        *(["LITH. : synthetic lithology"] if "lithology" in well else []),
        "~ASCII",
    ]
    rows = well.to_csv(sep=" ", header=False, index=False, na_rep="-999.25", lineterminator="\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*header, rows]), encoding="utf-8")
