"""One well's rows of the table of zones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.exports.net_to_gross import PERCENTILES, HeldOutZones, is_among
from lithodask.exports.tables import in_unit
from lithodask.exports.zones import ZONE_COLUMNS, WellPath, Zone, coded

SAMPLE_COLUMNS = [*ZONE_COLUMNS, "lithology", "electrofacies", "confidence", "label", "in_training"]
Row = dict[str, Any]


@dataclass(frozen=True)
class ZoneColumn:
    name: str
    kind: str
    """`text`, `flag`, `length` or `share`."""
    heading: str
    meaning: str


COLUMNS = [
    ZoneColumn(*column)
    for column in [
        ("field", "text", "Field", ""),
        ("well", "text", "Well", ""),
        ("level", "text", "Level", ""),
        ("zone", "text", "Zone", ""),
        ("formation_group", "text", "Group", ""),
        ("top", "length", "Top", "The zone's first top, along the hole."),
        ("base", "length", "Base", "Its last base; the end of the logs if no top ends it."),
        ("gross", "length", "Gross", "The length of hole in the zone, logged or not."),
        ("unpredicted", "length", "Unpredicted", "The part of gross that has no lithology."),
        ("net", "length", "Net", "The part that is predicted as one of the net classes."),
        ("net_to_gross", "share", "N/G", "Net divided by the predicted part of gross."),
        ("net_to_gross_p10", "share", "N/G P10", "The low case: 1 truth in 10 is below it."),
        ("net_to_gross_p50", "share", "N/G P50", "The middle case, given the model's errors."),
        ("net_to_gross_p90", "share", "N/G P90", "The high case: 1 truth in 10 is above it."),
        ("top_tvd", "length", "Top TVD", "True vertical depth below the well's datum."),
        ("base_tvd", "length", "Base TVD", ""),
        ("top_tvdss", "length", "Top TVDSS", "True vertical depth below sea level."),
        ("base_tvdss", "length", "Base TVDSS", ""),
        ("gross_tvd", "length", "Gross TVD", "The height that the well travels in the zone."),
        ("unpredicted_tvd", "length", "Unpredicted TVD", ""),
        ("net_tvd", "length", "Net TVD", ""),
        ("net_to_gross_tvd", "share", "N/G TVD", ""),
        ("mean_confidence", "share", "Mean confidence", "Of the answers, by thickness."),
        ("labelled", "length", "Labelled", "The predicted part that has a label too."),
        ("labelled_net_to_gross", "share", "Labelled N/G", "By the labels, over that part."),
        ("in_training", "length", "Trained on", "Here the range takes the labels as true."),
        ("picked", "flag", "Picked", "The zone's tops were picked by lithodask, not given."),
        ("depth_unit", "text", "Unit", ""),
        ("depth_kind", "text", "Depth kind", "MD, unless the logs have only vertical depths."),
        ("model_id", "text", "Model", ""),
        ("warning", "text", "Warning", ""),
    ]
]


def class_columns(classes: Sequence[str]) -> list[ZoneColumn]:
    """The thickness of each class along the hole, then vertically."""
    along = [ZoneColumn(f"thickness: {name}", "length", name, "") for name in classes]
    vertical = [ZoneColumn(f"thickness_tvd: {n}", "length", f"{n} TVD", "") for n in classes]
    return along + vertical


def electrofacies_columns(numbers: Sequence[int]) -> list[ZoneColumn]:
    """The thickness of each along the hole."""
    return [ZoneColumn(f"electrofacies: {n}", "length", f"Electrofacies {n}", "") for n in numbers]


@dataclass(frozen=True)
class NetRules:
    """What turns one field's answers from one model into net."""

    classes: list[str]
    """That the model can answer."""
    net: frozenset[str] | None
    """None where the user has not said."""
    held_out: HeldOutZones | None = None


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole > 0 and not np.isnan(part) else None


class ZoneSums:
    """Adds up a well's samples, which have SAMPLE_COLUMNS, within each of its zones."""

    def __init__(self, path: WellPath, rules: NetRules, unit: str) -> None:
        self._path, self._rules, self._unit = path, rules, unit
        samples, net = path.samples, rules.net or ()
        names, which = coded(samples, "lithology")
        self._class = np.array([*map(rules.classes.index, names), -1])[which]
        self._facies_numbers, self._facies = coded(samples, "electrofacies")
        self._is_net = is_among(samples, "lithology", net)
        self._is_labelled = coded(samples, "label")[1] >= 0
        self._is_truly_net = is_among(samples, "label", net)
        self._is_trained = samples["in_training"].to_numpy()
        self._confidence = samples["confidence"].to_numpy()
        self._chance = rules.held_out.chance_of_net(samples) if rules.held_out else np.zeros(0)

    def rows(self) -> list[Row]:
        return [self._row(zone) for zone in self._path.zones()]

    def _row(self, zone: Zone) -> Row:
        path, (rows, tops, bases) = self._path, self._path.within(zone)
        by_facies = np.bincount(self._facies[rows] + 1, bases - tops, len(self._facies_numbers) + 1)
        rows, tops, bases = (each[self._class[rows] >= 0] for each in (rows, tops, bases))
        along, vertical = bases - tops, path.vertical_thickness(tops, bases)
        span_tops, span_bases = np.array(zone.spans).T
        ends = {"top": span_tops[0], "base": span_bases[-1]}
        lengths = ends | {
            f"{end}_{name}": path.vertical_depth(name, depth)
            for end, depth in ends.items()
            for name in ("tvd", "tvdss")
        }
        labelled = along * self._is_labelled[rows]
        lengths |= {"labelled": labelled.sum(), "in_training": along @ self._is_trained[rows]}
        for number, own in zip(self._facies_numbers, by_facies[1:], strict=True):
            lengths[f"electrofacies: {number}"] = own
        shares = {"mean_confidence": _share(along @ self._confidence[rows], along.sum())}
        for suffix, thickness, gross in (
            ("", along, (span_bases - span_tops).sum()),
            ("_tvd", vertical, path.vertical_thickness(span_tops, span_bases).sum()),
        ):
            if np.isnan(thickness).any() or (np.isnan(gross) and not len(rows)):
                continue
            lengths[f"gross{suffix}"] = gross
            lengths[f"unpredicted{suffix}"] = gross - thickness.sum()
            by_class = np.bincount(self._class[rows], thickness, len(self._rules.classes))
            for name, own in zip(self._rules.classes, by_class, strict=True):
                lengths[f"thickness{suffix}: {name}"] = own
            if self._rules.net is not None:
                lengths[f"net{suffix}"] = net = thickness @ self._is_net[rows]
                shares[f"net_to_gross{suffix}"] = _share(net, thickness.sum())
        if self._rules.net is not None:
            truly_net = labelled @ self._is_truly_net[rows]
            shares["labelled_net_to_gross"] = _share(truly_net, labelled.sum())
            shares |= self._range(rows, along)
        return {
            "level": zone.level,
            "zone": zone.name,
            "formation_group": zone.group,
            "picked": zone.picked,
            **{name: in_unit(metres, self._unit) for name, metres in lengths.items()},
            **shares,
        }

    def _range(self, rows: Array, along: Array) -> dict[str, float | None]:
        """A label that the model was trained on is taken as true; only the rest is in doubt."""
        trained = self._is_trained[rows]
        net = np.full(len(PERCENTILES), along @ (trained & self._is_truly_net[rows]))
        if doubtful := along @ ~trained:
            if not self._rules.held_out:
                return {}
            expected = along @ (self._chance[rows] * ~trained) / doubtful
            net += doubtful * self._rules.held_out.percentiles(doubtful, expected)
        return {
            f"net_to_gross_p{percent}": _share(own, along.sum())
            for percent, own in zip(PERCENTILES, net, strict=True)
        }
