"""An electrofacies' log signature in words. A hint is a question for the user, never an answer."""

from collections.abc import Mapping

import numpy as np

_CLEAN, _SHALY = 0.3, 0.6  # of the way from the field's clean gamma ray to its shale's
_USUAL_GAMMA = 35.0, 90.0  # gAPI; the range is at least this, so that one rock is not split in two
_WETTEST_SAND = 0.42  # neutron porosity
_LEAST_COAL = 3.0  # ohm.m


def hint(medians: Mapping[str, float], gamma_range: tuple[float, float]) -> str:
    """From the median of each canonical curve that it has, and the field's low and high GR."""
    gamma, density, neutron, sonic = (medians.get(c, np.nan) for c in ("GR", "RHOB", "NPHI", "DT"))
    clean, shale = min(gamma_range[0], _USUAL_GAMMA[0]), max(gamma_range[1], _USUAL_GAMMA[1])
    index = (gamma - clean) / (shale - clean)
    separation = neutron - (2.71 - density) / 1.71  # on the limestone scale
    seen = {
        "low gamma": index < _CLEAN,
        "medium gamma": _CLEAN <= index < _SHALY,
        "high gamma": index >= _SHALY,
        "dense": density > 2.5,
        "light": density < 2.1,
        "fast": sonic < 70,
        "slow": sonic > 130,
        "neutron-density crossover": separation < -0.03,
        "wide neutron-density separation": separation > 0.15,
    }
    # Shallow mud can read as low a gamma as sand, but its clay shows on the neutron.
    is_mud = neutron > _WETTEST_SAND and not separation < 0.08
    is_clean = (seen["low gamma"] and not is_mud) or (np.isnan(gamma) and separation < 0.04)
    is_very_light = density < 1.85 and neutron > 0.35 and not seen["high gamma"]
    is_conductive = any(medians.get(curve, np.nan) < _LEAST_COAL for curve in ("RDEEP", "RMED"))
    guesses = {
        "loose sand, ooze or washout": is_very_light and is_conductive,
        "coal": is_very_light,
        "salt": is_clean and density < 2.2 and neutron < 0.08 and not sonic > 80,
        "anhydrite": is_clean and density > 2.85,
        "carbonate": is_clean and (seen["dense"] or seen["fast"]),
        "sandstone": is_clean and (separation < -0.01 or sonic > 85),
        "sandstone or porous carbonate": is_clean and (density > 0 or sonic > 0),
        "sandstone or carbonate": is_clean,
        "micaceous or feldspathic sandstone": separation < 0.02 and not seen["light"],
        "organic or hot shale": index > 1.3,
        "shale": seen["high gamma"] or separation > 0.15,
        "soft mudstone or silt": is_mud,
        "marl or cemented rock": seen["medium gamma"] and (seen["dense"] or seen["fast"]),
        "siltstone or shaly sandstone": seen["medium gamma"],
    }
    words = ", ".join(word for word, is_so in seen.items() if is_so) or "see its signature"
    return next((f"{words}: {rock}?" for rock, fits in guesses.items() if fits), words)
