"""From no labels to a model, by describing what the export asks for."""

import shutil

import pandas as pd
import pyarrow as pa
import pytest

import lithodask
from lithodask.errors import LithodaskError
from lithodask.exports import describe
from lithodask.synthetic import synthetic_well
from lithodask.wells.cores import cores_of
from tests.support import predictions, quick_config, write_well, write_wells

STAGES = ["ingest", "train", "predict"]
SETTINGS = {"models": ["extra_trees"], "outliers": {"contamination": [0]}}
SETTINGS["inputs"] = [{"path": "new"}]
SAMPLES = 1200


@pytest.fixture(scope="module")
def archive(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("describe")
    write_wells(folder, labelled=0, unlabelled=4, samples=SAMPLES)
    lithodask.run(quick_config(folder, **SETTINGS), client=client, stages=STAGES)
    return folder


@pytest.fixture
def folder(archive, tmp_path):
    return shutil.copytree(archive, tmp_path / "copy")


def within(rows, intervals):
    """The rows of samples that lie in any of the intervals."""
    pairs = rows.merge(intervals[["well", "rank", "top (m)", "base (m)"]], on="well")
    return pairs[(pairs.depth >= pairs["top (m)"]) & (pairs.depth < pairs["base (m)"])]


def test_the_first_intervals_cover_the_electrofacies_and_their_labels_train(folder, client):
    config = folder / "lithodask.yaml"
    exported = lithodask.export(config, folder / "to", format="describe", client=client)
    first = pd.read_csv(folder / "to/describe-intervals.csv")[:12]
    assert exported.problems == [] and first["rank"].tolist() == list(range(1, 13))
    rows = predictions(folder / "out")
    assert set(within(rows, first).electrofacies) == set(rows.electrofacies)
    commonest = within(rows, first[:1]).electrofacies.mode()[0]
    assert first.reason[0].startswith(f"It is mainly electrofacies {commonest} (")

    truth = pd.concat(synthetic_well(w, SAMPLES).assign(well=w) for w in set(rows.well))
    described = within(truth, first).groupby("rank").lithology
    first["lithology"] = described.agg(lambda own: own.mode()[0]).to_numpy()
    first.to_csv(folder / "labels.csv", index=False)
    config = quick_config(folder, **SETTINGS, labels=[{"path": "labels.csv"}])
    assert lithodask.run(config, client=client, stages=STAGES).counts["fields_trained"] == 1
    wells, intervals = lithodask.what_to_describe(config, client=client)
    rows = predictions(folder / "out")
    assert within(rows, intervals).label.isna().all()
    assert within(rows, intervals[:1]).lithology.mode()[0] in intervals.reason[0]
    unlabelled = rows.label.isna().groupby(rows.well).sum() * 0.1524
    assert wells["unlabelled (m)"].tolist() == pytest.approx(unlabelled[wells.well], abs=11)


def test_excluded_rock_is_not_asked_for_and_a_well_with_no_answers_is_named(folder, client):
    top = float(synthetic_well("A2", SAMPLES).depth[600])
    config = quick_config(folder, **SETTINGS, exclude=[{"well": "A1"}, {"well": "A2", "top": top}])
    write_well(folder, "A5", labelled=False)
    lithodask.run(config, client=client, stages="ingest")
    wells, intervals = lithodask.what_to_describe(config, depth_unit="ft", client=client)
    assert set(wells.well) == set(intervals.well) == {"A2", "A3", "A4"}
    deepest = intervals.groupby("well")["base (ft)"].max()
    assert deepest["A2"] == pytest.approx(top / 0.3048, abs=1)
    assert " ft of the field" in intervals.reason[0]
    assert "A5" in wells.attrs["notes"][0]

    config = quick_config(folder, **SETTINGS, exclude=[{"well": f"A{n}"} for n in range(1, 6)])
    lithodask.run(config, client=client, stages=STAGES)
    with pytest.raises(LithodaskError, match="nothing to describe"):
        lithodask.what_to_describe(config, client=client)


def test_a_large_field_is_ranked_from_a_draw_that_keeps_its_metres(archive, client, monkeypatch):
    monkeypatch.setattr(describe, "_DRAWN_OF_FIELD", 1)
    wells, intervals = lithodask.what_to_describe(archive / "lithodask.yaml", client=client)
    assert intervals.well.value_counts().tolist() == [4] * 4
    assert wells["unlabelled (m)"].tolist() == [round(SAMPLES * 0.1524)] * 4


def test_no_interval_spans_excluded_depths_or_overlaps_another(folder, client):
    top = synthetic_well("A2", SAMPLES).depth[600] // 10 * 10 + 2
    exclude = [{"well": "A2", "top": float(top), "base": float(top + 6)}]
    config = quick_config(folder, **SETTINGS, exclude=exclude)
    intervals = lithodask.what_to_describe(config, client=client)[1].sort_values("top (m)")
    tops, bases = intervals[intervals.well == "A2"][["top (m)", "base (m)"]].to_numpy().T
    assert ((bases < top + 0.2) | (tops > top + 5.8)).all()
    assert tops.min() < top < bases.max()
    assert (tops[1:] >= bases[:-1]).all()


def test_rows_that_are_left_empty_join_no_cores_but_a_short_loss_parts_none():
    depths, labels = [0, 10, 20, 30, 31, 40], ["Shale", None, "Coal", None, "Coal"]
    rows = {"depth": depths[:-1], "base": depths[1:], "label": labels, "core": [None] * 5}
    assert cores_of(pa.table(rows)) == [("1", 0, 10), ("2", 20, 40)]
