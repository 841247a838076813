"""A run does what is stale and nothing else, and says so beforehand."""

import json
import os
import subprocess
import sys

import pandas as pd

from tests.operations.processes import lithodask
from tests.support import predictions, write_well

RESULTS = ("wells", "predictions", "models")
LIGHTER = {"search": {"extra_trees": {"n_estimators": [3]}}, "models": ["extra_trees"]}


def changed(before, after):
    return sorted(
        name for name in before.keys() | after.keys() if before.get(name) != after.get(name)
    )


def test_a_new_well_is_scored_by_the_stored_model_and_no_other_file_is_touched(done):
    before = done.stamps(*RESULTS)
    text = (done.folder / "new/A4.las").read_text()
    (done.folder / "new/A5.las").write_text(text.replace("WELL. A4", "WELL. A5"))
    assert done.run().counts["fields_trained"] == 0
    touched = changed(before, done.stamps(*RESULTS))
    assert [done.store / name for name in touched] == [
        done.file("predictions", "A5"),
        done.file("wells", "A5"),
    ]
    wells = predictions(done.store).set_index("well")[["lithology", "lof", "model_id"]]
    assert wells.loc["A5", "lof"].notna().any()
    pd.testing.assert_frame_equal(*(wells.loc[w].reset_index(drop=True) for w in ("A4", "A5")))


def test_touched_inputs_change_nothing(done):
    before = done.stamps(*RESULTS)
    for path in done.folder.glob("*/*.las"):
        os.utime(path)
    assert done.run().counts["files_read"] == 8
    assert done.stamps(*RESULTS) == before


def test_a_change_of_ctime_alone_rewrites_nothing(done):
    before = done.stamps(*RESULTS, "report")
    for path in done.folder.rglob("*.*"):
        path.chmod(0o660)
    assert done.stale() == {}
    assert not any(done.run().counts.values())
    assert done.stamps(*RESULTS, "report") == before


def test_with_nothing_to_do_no_cluster_starts(done):
    script = f"""
import sys
from lithodask.config.load import load_config
from lithodask.job import Job
from lithodask.commands.run import run
with Job(load_config({str(done.config)!r})) as job:
    run(job)
print("distributed" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_new_labels_retrain_one_field_and_a_pin_rolls_it_back(done):
    first, before = done.model_ids(), done.stamps(*RESULTS)
    write_well(done.folder, "B9", "B", samples=300)
    assert done.run().counts["fields_trained"] == 1
    assert all("/f-B-" in name for name in changed(before, done.stamps(*RESULTS)))
    second = done.model_ids()
    assert second["B"] != first["B"]

    done.set(fields={"B": {"model_id": first["B"]}})
    assert done.stale()["predict", "well B4 of field B"] == "its model changed"
    assert done.run().counts["fields_trained"] == 0
    rolled_back = predictions(done.store).query("well != 'B9'").reset_index(drop=True)
    pd.testing.assert_frame_equal(rolled_back, done.expected)

    assert done.set().run().counts["fields_trained"] == 0
    assert done.model_ids() == second


def test_a_fields_settings_retrain_only_that_field(done):
    first = done.model_ids()
    done.set(fields={"A": LIGHTER})
    assert done.stale() == {
        ("train", "field A"): "settings changed: models, search",
        ("predict", "field A"): "it gets a new model",
    }
    assert done.run().counts["wells_predicted"] == 4
    assert done.model_ids()["A"] != first["A"]
    assert done.model_ids()["B"] == first["B"]


def test_an_unknown_pin_is_named_and_loses_nothing(done):
    problems = done.set(fields={"A": {"model_id": "nope"}}).run().problems
    [problem] = [problem for problem in problems if problem.left_out]
    assert f"stored: {done.model_ids()['A']}" in problem.reason
    done.assert_undisturbed()


def test_vanished_and_bad_inputs_keep_their_wells_until_pruned(done):
    (done.folder / "new/A4.las").unlink()
    (done.folder / "new/B4.las").write_text("~Version\nnonsense")
    for _ in range(2):
        named = [problem.subject[-6:] for problem in done.run().problems if problem.left_out]
        assert named == ["A4.las", "B4.las"]
        done.assert_undisturbed()
    mine = done.file("predictions", "A4").with_name("_notes.txt")
    mine.write_text("mine")
    done.run(prune=True)
    for dataset in ("wells", "predictions"):
        wells = set(pd.read_parquet(done.store / dataset)["well"])
        assert wells == set(done.expected["well"]) - {"A4"}
    assert mine.read_text() == "mine"


def test_dry_run_and_status_give_reasons_and_write_nothing(done):
    new = write_well(done.folder, "A5", labelled=False)
    done.file("predictions", "B4").unlink()
    before = done.stamps("")
    dry = lithodask("run", done.config, "--dry-run")
    assert dry.returncode == 0
    assert f"Would ingest {new}: not read yet" in dry.stdout
    assert "Would predict well B4 of field B: its prediction is damaged or missing" in dry.stdout
    status = json.loads(lithodask("status", done.config, "--json").stdout)
    assert {"stage": "ingest", "subject": str(new), "why": "not read yet"} in status["stale"]
    assert [(f["field"], f["predicted_wells"]) for f in status["fields"]] == [("A", 4), ("B", 3)]
    assert done.stamps("") == before


def test_each_run_leaves_a_record(done):
    (done.folder / "new/bad.las").write_text("nonsense")
    earlier = len(done.stamps("runs"))
    done.run()
    record = done.last_record()
    assert len(done.stamps("runs")) == earlier + 1
    assert record["config"]["validation"]["folds"] == 3
    assert record["versions"]["pandas"] == pd.__version__
    assert record["seconds"].keys() >= {"ingest", "train", "predict"}
    assert (record["counts"]["files_refused"], record["error"]) == (1, None)
    assert str(done.folder / "new/bad.las") in [p["subject"] for p in record["problems"]]
