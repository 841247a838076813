"""Thickness by zone, on wells that are small enough to add up by hand."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from lithodask.exports.net_to_gross import HeldOutZones, net_classes
from lithodask.exports.zone_rows import NetRules, ZoneSums
from lithodask.exports.zones import WellPath
from lithodask.wells.classes import Classes
from lithodask.wells.tops import formations_of_samples, zone_intervals

SAND = frozenset("s")


def path_of(column, tops=(), depth_kind="MD", **more):
    """A letter for each metre from 100 m down; `.` has no lithology, and a space no sample."""
    depth = np.array([100.5 + at for at, letter in enumerate(column) if letter != " "])
    letters = [letter.strip(".") or None for letter in column.replace(" ", "")]
    names = ("depth", "base", "label", "formation_group", "formation_level")
    rows = [(float(top), np.nan, name, None, None) for top, name in tops]
    table = pa.table({name: [row[at] for row in rows] for at, name in enumerate(names)})
    columns = {
        "depth": depth,
        "base": pa.nulls(len(depth), pa.float64()),
        "lithology": pa.array(letters, pa.string()),
        "confidence": np.full(len(depth), 0.9),
        "in_training": np.zeros(len(depth), bool),
        **(formations_of_samples(depth, table) if tops else {}),
        **{name: own(depth) if callable(own) else own for name, own in more.items()},
    }
    record = SimpleNamespace(depth_kind=depth_kind, tops=zone_intervals(table) if tops else [])
    return WellPath(pa.table(columns), record)


def rows_of(path, *columns, held_out=None, unit="m"):
    rows = ZoneSums(path, NetRules(["m", "s"], SAND, held_out), unit).rows()
    return {(row["level"], row["zone"]): tuple(map(row.get, columns)) for row in rows}


def test_a_zone_runs_between_its_given_tops_whatever_was_logged():
    tops = [
        (10, "Above"),
        (90, "A"),
        (102.25, "B"),
        (106.2, "In the gap"),
        (106.7, "C"),
        (200, "D"),
    ]
    rows = rows_of(path_of("sssm.s  mmss", tops), "top", "gross", "unpredicted", "net")
    assert rows == {
        ("formation", "A"): (90, 12.25, 10, 2.25),
        ("formation", "B"): (102.25, 3.95, 1.2, 1.75),
        ("formation", "In the gap"): (106.2, 0.5, 0.5, 0),
        ("formation", "C"): (106.7, 93.3, 89.3, 2),
        ("well", None): (100, 12, 3, 6),
    }


def test_net_to_gross_is_of_the_predicted_part():
    rows = rows_of(path_of("sm..mm..", [(100, "A"), (106, "B")]), "net_to_gross", "thickness: m")
    assert (rows["formation", "A"], rows["formation", "B"]) == ((0.25, 3), (None, 0))


def test_an_interrupted_formation_is_one_row_and_its_group_holds_all():
    tops = [(100, "X Gp."), (100, "A Fm."), (102, "B Fm."), (103, "A Fm."), (105, "Y Gp.")]
    rows = rows_of(path_of("ssmsmmm", tops), "formation_group", "top", "base", "gross", "net")
    assert rows["formation", "A Fm."] == ("X Gp.", 100, 105, 4, 3)
    assert rows["group", "X Gp."] == ("X Gp.", 100, 105, 5, 3)
    assert rows["group", "Y Gp."] == ("Y Gp.", 105, 107, 2, 0)


def test_zones_that_only_the_samples_name_end_halfway_between_them():
    path = path_of("ssmm", formation=["A", "A", None, "B"], formation_picked=[None] * 3 + [True])
    rows = rows_of(path, "top", "base", "picked")
    assert (rows["formation", "A"], rows["formation", "B"]) == ((100, 102, False), (103, 104, True))


def test_vertical_thickness_follows_the_wells_path():
    def tvd(depth):  # vertical, then at 60 degrees
        return np.where(depth < 103.5, depth, 103.5 + (depth - 103.5) / 2)

    path = path_of("sssssmmm", [(50, "A"), (104, "B")], tvd=tvd, tvdss=lambda d: tvd(d) - 25)
    rows = rows_of(path, "gross_tvd", "net_tvd", "net_to_gross_tvd", "top_tvdss", "base_tvd")
    assert rows["formation", "B"] == (2, 0.5, 0.25, 78.75, 105.75)
    assert rows["formation", "A"] == (None, 3.75, 1, None, 103.75)


def test_a_well_that_climbs_has_no_negative_thickness():
    path = path_of("ssmm", tvd=lambda depth: 90 - depth / 10)
    assert rows_of(path, "gross_tvd", "net_tvd")["well", None] == (0.4, 0.2)


@pytest.mark.parametrize(("kind", "net"), [("MD", None), ("TVD", 2)])
def test_no_well_is_assumed_to_be_vertical(kind, net):
    assert rows_of(path_of("ssmm", depth_kind=kind), "net_tvd")["well", None] == (net,)


def test_lengths_in_feet_leave_shares_alone():
    rows = rows_of(path_of("smmm"), "net", "net_to_gross", unit="ft")
    assert rows["well", None] == (3.2808, 0.25)


def test_net_is_named_by_class_group_or_label_in_any_case():
    groups = {"Sand": ["Fine", "Coarse"]}
    classes = Classes.of([{"1": 1, "Coarse": 1, "SH": 1, "Sh": 1}], {"1": "Fine"}, groups)
    found = [net_classes(name, classes) for name in ("sand", "1", "COARSE", "Sh", "sh", "Salt")]
    assert found == [{"Fine", "Coarse"}, {"Fine"}, {"Coarse"}, {"Sh"}, set(), set()]


def erring_well(seed, zones=12, metres=60):
    """In each zone, the model misses its own share of the sand: errors that do not average out."""
    rng = np.random.default_rng(seed)
    sand, missed = (np.repeat(rng.uniform(*ends, zones), metres) for ends in ((0.2, 0.9), (0, 0.6)))
    is_sand = rng.random(len(sand)) < sand
    answer = np.where(is_sand & (rng.random(len(sand)) > missed), "s", "m")
    return path_of(
        "".join(answer),
        [(100 + metres * zone, f"Z{zone}") for zone in range(zones)],
        label=np.where(is_sand, "s", "m"),
        held_out=answer,
        held_out_confidence=np.full(len(sand), 0.9),
    )


def test_the_range_holds_four_truths_in_five_when_errors_run_through_whole_zones():
    held_out = HeldOutZones.of([erring_well(seed) for seed in range(25)], SAND)
    columns = "net_to_gross_p10", "labelled_net_to_gross", "net_to_gross_p90"
    wells = (rows_of(erring_well(seed), *columns, held_out=held_out) for seed in range(100, 125))
    rows = [row for well in wells for (level, _), row in well.items() if level == "formation"]
    low, truth, high = np.array(rows).T
    assert 0.05 < (truth < low).mean() < 0.16 and 0.05 < (truth > high).mean() < 0.16


def test_labels_count_as_true_only_where_they_were_trained_on():
    held_out = HeldOutZones.of([erring_well(seed) for seed in range(5)], SAND)
    trained = [True] * 6 + [False] * 2
    tops = [(100, "A"), (104, "B")]
    path = path_of("mmmmmmmm", tops, label=list("smmmssss"), in_training=trained)
    rows = rows_of(path, "net_to_gross_p10", "net_to_gross_p90", held_out=held_out)
    assert rows["formation", "A"] == (0.25, 0.25)
    low, high = rows["formation", "B"]
    assert 0.5 <= low < high < 1


def test_too_few_held_out_answers_give_no_range():
    assert HeldOutZones.of([erring_well(0, zones=1, metres=3)], SAND) is None
    assert HeldOutZones.of([], SAND) is None
