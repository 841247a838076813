import itertools
import json
import shutil
import subprocess
import sys
from unittest import mock

import lasio
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import lithodask
from lithodask.digests import digest
from lithodask.errors import ConfigError, LithodaskError
from lithodask.exports.beds import find_beds, without_thin_beds
from lithodask.store.files import Folder
from lithodask.wells.extents import extents
from tests.report.project import FORMULA, MARKUP, own_copy, trained
from tests.support import (
    quick_config,
    run_config,
    write_well,
    write_wells,
)


@pytest.fixture(scope="module")
def config(tmp_path_factory, client):
    return trained(tmp_path_factory, client)


@pytest.fixture(scope="module")
def exported(config, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "las"
    lithodask.export(config, folder, client=client)
    return folder


def test_a_small_export_starts_no_cluster_and_gives_the_same_files(config, exported, tmp_path):
    with mock.patch("lithodask.cluster.start.start_cluster", side_effect=LookupError):
        lithodask.export(config, tmp_path / "here")
        with mock.patch("lithodask.exports.selection._FEW_SAMPLES", 10), pytest.raises(LookupError):
            lithodask.export(config, tmp_path / "large")
    here, there = (
        [f.read_bytes() for f in sorted(own.rglob("*.las"))]
        for own in (tmp_path / "here", exported)
    )
    assert here == there != []


@pytest.fixture(scope="module")
def two_fields(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two_fields")
    write_wells(folder, fields="AB", unlabelled=0, samples=100)
    config = quick_config(folder, models=["extra_trees"])
    run_config(config, client, ["ingest", "train", "predict"])
    return config


def by_well(folder):
    return {las.well["WELL"].value: las for las in map(lasio.read, folder.glob("*.las"))}


def test_lasio_reads_back_what_was_predicted(config, exported):
    files, predictions = by_well(exported), lithodask.read_predictions(config)
    assert set(files) == set(predictions.well)
    for well, rows in predictions.groupby("well"):
        las = files[well]
        legend = {int(p.mnemonic[5:]): p.value for p in las.params if p.mnemonic[:5] == "LITH_"}
        assert [legend.get(code, "") for code in las["LITH_PRED"]] == [*rows.lithology.fillna("")]
        assert las.well["FLD"].value == rows.field.iloc[0]
        np.testing.assert_allclose(las.depth_m, rows.depth, atol=1e-6)
        np.testing.assert_allclose(las["LITH_CONF"], rows.confidence, atol=1e-6)
        assert (las["OUTLIER"] == rows.outlier).all() and (las["TRAINED"] == rows.in_training).all()
    assert [files[well].params["TRAINED"].value for well in ("A1", "A4")] == ["YES", "NO"]
    assert predictions.lithology.isna().any()


def test_depths_are_the_sources_own_with_a_true_step(exported):
    files = by_well(exported)
    feet = files[FORMULA]
    assert (feet.curves[0].unit, feet.curves["RHOB"].unit) == ("FT", "g/cm3")
    assert (feet.index == 5000 + 0.5 * np.arange(300)).all()
    assert [feet.well[name].value for name in ("STRT", "STOP", "STEP")] == [5000, 5149.5, 0.5]
    assert [files[well].well["STEP"].value for well in ("A1", MARKUP, "intervals")] == [
        0.1524,
        0,
        0,
    ]


def test_lithodask_reads_back_the_same_wells(config, exported, client, tmp_path):
    again = {"store": tmp_path / "again", "inputs": {"path": exported, "label": "LITH_PRED"}}
    assert not [
        p for p in lithodask.run(again, client=client, stages="ingest").problems if p.left_out
    ]
    source = lithodask.read_wells(config, fields=["A", "Borrower"])
    read = lithodask.read_wells(again)
    pd.testing.assert_frame_equal(read.drop(columns="label"), source.drop(columns="label"))
    pairs = set(
        zip(
            read.label.fillna(""),
            lithodask.read_predictions(config).lithology.fillna(""),
            strict=True,
        )
    )
    assert len(pairs) == len(dict(pairs)) == len({name for _, name in pairs})


def test_a_users_files_are_kept_and_earlier_exports_are_renewed(config, client, tmp_path):
    def export(**options):
        return lithodask.export(config, tmp_path, format="beds", client=client, **options)

    (tmp_path / "beds.csv").write_text("mine")
    assert str(tmp_path / "beds.csv") in [p.subject for p in export().problems if p.left_out]
    first = (tmp_path / "thickness.csv").read_bytes()
    assert export(min_thickness=2).files == [str(tmp_path / "thickness.csv")]
    assert (tmp_path / "thickness.csv").read_bytes() != first
    (tmp_path / "thickness.csv").write_text("edited")
    assert export().files == []
    assert [path.read_text() for path in sorted(tmp_path.glob("[!.]*"))] == ["mine", "edited"]


def test_the_command_writes_beds_and_names_the_wells_left_out(config, tmp_path):
    command = [sys.executable, "-m", "lithodask", "export", config, "--format", "beds"]
    options = ["--to", tmp_path, "--min-thickness", "1", "--set", "cluster.workers=1"]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    assert done.returncode == 3 and "Left out: well U1" in done.stderr
    beds, totals = (pd.read_csv(tmp_path / name) for name in ("beds.csv", "thickness.csv"))
    assert beds.thickness.min() >= 1 and f"'{FORMULA}" in set(beds.well)
    assert set(beds.well[beds.in_training]) == {"A1", "A2", "A3"}
    summed = beds.groupby(["field", "well", "lithology"]).thickness.sum()
    listed = totals.set_index(["field", "well", "lithology"]).thickness.sort_index()
    pd.testing.assert_series_equal(listed, summed)
    assert summed["A", "A4"].sum() == pytest.approx(500 * 0.1524)
    assert summed["A", "intervals"].sum() == 9.5


@pytest.mark.parametrize("format", ["las", "beds", "zones"])
@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_one_fields_model_does_not_fail_the_export(two_fields, client, tmp_path, fault, format):
    config = shutil.copytree(two_fields.parent, tmp_path / "copy") / two_fields.name
    (file,) = config.parent.glob("out/models/f-A-*/*/card.json")
    card = json.loads(file.read_text()) | {"format": 99}
    del card["checksum"]
    file.write_text(json.dumps(card | {"checksum": digest(card)}) if fault == "newer" else "{")
    read = Folder.read

    def refusing(folder, name):
        if name.startswith("models/f-A-"):
            raise PermissionError(13, "Permission denied", name)
        return read(folder, name)

    with mock.patch.object(Folder, "read", refusing if fault == "unreadable" else read):
        exported = lithodask.export(config, tmp_path / "to", format=format, client=client)
    if format == "beds":
        assert set(pd.read_csv(tmp_path / "to/beds.csv").field) == {"A", "B"}
    elif format == "zones":
        assert set(pd.read_csv(tmp_path / "to/zones.csv").field) == {"B"}
    else:
        assert set(by_well(tmp_path / "to")) == {"B1", "B2", "B3"}
        assert sum("f-A-" in p.reason and p.left_out for p in exported.problems) == 3


def test_a_prediction_of_older_logs_is_not_exported(config, client, tmp_path):
    copy = own_copy(config, tmp_path, client)
    write_well(copy.parent, "A4", labelled=False, seed=1)
    run_config(copy, client, ["ingest"])
    problems = lithodask.export(copy, tmp_path / "las", client=client).problems
    assert "A4" not in by_well(tmp_path / "las")
    assert [p.reason for p in problems if "A4" in p.subject] == ["not exported: it changed"]


@pytest.mark.parametrize(
    ("to", "options"),
    [
        ("new/las", {}),
        ("out/wells", {}),
        ("lithodask.yaml", {}),
        ("x", {"format": "xls"}),
        ("x", {"min_thickness": 1}),
        ("x", {"net": "Coal"}),
        ("x", {"format": "zones", "probabilities": True}),
        ("x", {"depth_unit": "fathom"}),
        ("x", {"format": "beds", "min_thickness": -1}),
    ],
)
def test_bad_requests_are_refused(config, to, options):
    with pytest.raises(ConfigError):
        lithodask.export(config, config.parent / to, **options)


def test_an_empty_store_is_an_error(tmp_path):
    write_wells(tmp_path, samples=20)
    with pytest.raises(LithodaskError, match="no predictions"):
        lithodask.export(quick_config(tmp_path), tmp_path / "las")


@pytest.mark.parametrize(
    ("depth", "thickness"),
    [
        ([1, 1.5, 2, 9, 9.5], 2.5),
        ([10, 12, 14, 16, 18], 10),
        ([0, 0.1, 0.2, 0.3, 0.4, 0.5, 1, 1.5, 2], 2.3),
        ([100, 130, 175], 3),
    ],
)
def test_samples_cover_no_gap(depth, thickness):
    tops, bases = extents(np.array(depth, float), np.full(len(depth), np.nan))
    assert (bases - tops).sum() == pytest.approx(thickness)


def beds_of(column):
    """A letter for each metre; `.` has no lithology, and a space no sample."""
    rows = [
        {
            "depth": float(at),
            "base": at + 1.0,
            "lithology": letter.strip(".") or None,
            "confidence": at / 100,
            "in_training": at == 0,
        }
        for at, letter in enumerate(column)
        if letter != " "
    ]
    return find_beds(pa.Table.from_pylist(rows))


def spans(beds):
    return [(bed.lithology, bed.top, bed.base) for bed in beds]


def test_a_bed_ends_at_a_gap_and_where_there_is_no_answer():
    beds = beds_of("aab bb.b")
    assert spans(beds) == [("a", 0, 2), ("b", 2, 3), ("b", 4, 6), ("b", 7, 8)]
    assert [bed.confidence for bed in beds] == pytest.approx([0.005, 0.02, 0.045, 0.07])
    assert [bed.in_training for bed in beds] == [True, False, False, False]


def test_thin_beds_join_their_thicker_neighbour():
    beds = without_thin_beds(beds_of("aabaaccdeee f"), 2)
    assert spans(beds) == [("a", 0, 5), ("c", 5, 7), ("e", 7, 11)]
    assert beds[2].confidence == pytest.approx(0.09)


@pytest.mark.parametrize("seed", range(20))
def test_joining_beds_keeps_the_column_whole(seed):
    column = "".join(np.random.default_rng(seed).choice(list("aabc"), 60))
    beds = without_thin_beds(beds_of(column), 4)
    assert (beds[0].top, beds[-1].base) == (0, 60)
    assert min(bed.thickness for bed in beds) >= 4
    for upper, lower in itertools.pairwise(beds):
        assert upper.base == lower.top and upper.lithology != lower.lithology
