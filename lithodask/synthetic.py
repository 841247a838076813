"""Synthetic wells: plausible beds and logs, for the demo, the tests and the scale benchmark."""

from collections.abc import Sequence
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
# From the top down: each formation's share of the thickness, then its share of each of ROCKS.
FORMATIONS = {
    "Heron": (0.12, 0.7, 0.25, 0.05, 0, 0, 0),
    "Curlew": (0.15, 0.25, 0.05, 0, 0, 0.7, 0),
    "Plover": (0.17, 0.6, 0.3, 0.05, 0, 0.05, 0),
    "Avocet": (0.22, 0.1, 0.1, 0.35, 0.45, 0, 0),
    "Sanderling": (0.22, 0.15, 0.25, 0.2, 0.05, 0, 0.35),
    "Snipe": (0.12, 0.5, 0.1, 0.1, 0, 0.3, 0),
}
_FIELD_WIDTH = 8000  # metres
_TILT = 4  # degrees from the vertical


def synthetic_well(name: str, samples: int, seed: int = 0) -> pd.DataFrame:
    """Beds seen through blurred, noisy, differently calibrated tools, with washouts and gaps."""
    rng = np.random.default_rng(derive_seed("synthetic", seed, name))
    rocks = np.array(list(ROCKS.values()))
    beds = rng.choice(len(rocks), samples // 2 + 1, p=rocks[:, 0])
    thickness = np.maximum(2, rng.gamma(2, rocks[beds, 1] / 2 / STEP))
    bed = np.searchsorted(np.cumsum(thickness), np.arange(samples))
    depth = (rng.integers(8000, 14000) + np.arange(samples)) * STEP
    return _logged(rng, depth, beds, bed)


def _logged(
    rng: np.random.Generator, depth: np.ndarray, beds: np.ndarray, bed: np.ndarray
) -> pd.DataFrame:
    """`beds` has each bed's place in ROCKS, and `bed` each sample's place in `beds`."""
    rocks, samples = np.array(list(ROCKS.values())), len(depth)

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


def _field_beds(rng: np.random.Generator, thickness: float) -> tuple[np.ndarray, ...]:
    """Each bed's rock, usual thickness and formation."""
    usual = np.array([rock[1] for rock in ROCKS.values()])
    beds = []
    for number, (share, *rocks) in enumerate(FORMATIONS.values()):
        left = share * thickness
        while left > 0:
            rock = rng.choice(len(ROCKS), p=rocks)
            beds.append((rock, min(left, rng.gamma(4, usual[rock] / 4)), number))
            left -= beds[-1][1]
    return tuple(map(np.array, zip(*beds, strict=True)))


def synthetic_field(
    field: str, names: Sequence[str], thickness: float
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """Wells over a dome, through the same beds, which swell and thin from one to the next.

    Returns the logs by well, and the tables `tops`, `heads` and `surveys`, in metres.
    """
    rng = np.random.default_rng(derive_seed("synthetic field", field))
    beds, usual, formation = _field_beds(rng, thickness)
    waves = rng.normal(size=(len(beds), 2)) * 4 + rng.normal(size=(len(FORMATIONS), 2))[formation]
    phases, trends = rng.uniform(0, 7, len(beds)), rng.normal(size=(len(FORMATIONS), 2))[formation]
    corner, crest = rng.integers([400, 6400], [600, 6600]) * 1000, rng.uniform(1400, 2000)
    wells, tops, heads, surveys = {}, [], [], []
    for number, name in enumerate(names):
        rng = np.random.default_rng(derive_seed("synthetic field", field, name))
        place = np.array([(number + 0.5) / len(names) - 0.5, rng.uniform(-0.3, 0.3)])
        own = usual * np.exp(0.5 * np.sin(waves @ place + phases) + 0.5 * trends @ place)
        elevation = round(rng.uniform(20, 40), 1)
        top = round((crest + elevation + 0.8 * thickness * place @ place) / STEP) * STEP
        bases = top + np.cumsum(own)
        depth = np.arange(top - 5 * STEP, bases[-1], STEP)
        wells[name] = _logged(rng, depth, beds, np.searchsorted(bases, depth))
        starts = (bases - own)[np.searchsorted(formation, range(len(FORMATIONS)))].round(2)
        tops += [(name, *pair) for pair in zip(FORMATIONS, starts, strict=True)]
        heads.append((name, *(corner + _FIELD_WIDTH * place).round(), elevation))
        surveys += [(name, 0, 0, 90), (name, round(bases[-1] + 1), _TILT, 90)]
    tables = {
        "tops": pd.DataFrame(tops, columns=["Well", "Formation", "MD (m)"]),
        "heads": pd.DataFrame(heads, columns=["Well", "X", "Y", "KB (m)"]),
        "surveys": pd.DataFrame(surveys, columns=["Well", "MD (m)", "Inclination", "Azimuth"]),
    }
    return wells, tables


def las_header(columns: Sequence[str], top: float, base: float, name: str, field: str) -> str:
    """LAS 2.0; the lithology, if it is among the columns, is the curve LITH."""
    lines = [
        "~Version",
        "VERS. 2.0 : LAS version",
        "WRAP. NO : one line per depth",
        "~Well",
        f"STRT.m {top} : first depth",
        f"STOP.m {base} : last depth",
        f"STEP.m {STEP} : step",
        "NULL. -999.25 : no value",
        f"WELL. {name} : a synthetic well",
        f"FLD. {field} : a synthetic field",
        "~Curve",
        "DEPT.m : depth",
        *(f"{curve}.{UNITS[curve]} : synthetic" for curve in columns if curve in UNITS),
        *(["LITH. : synthetic lithology"] if "lithology" in columns else []),
        "~ASCII",
    ]
    return "".join(f"{line}\n" for line in lines)


def write_las(path: Path, well: pd.DataFrame, name: str, field: str) -> None:
    header = las_header([*well], well["depth"].iloc[0], well["depth"].iloc[-1], name, field)
    rows = well.to_csv(sep=" ", header=False, index=False, na_rep="-999.25", lineterminator="\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(header + rows, encoding="utf-8")
