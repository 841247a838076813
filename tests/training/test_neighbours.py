"""Wells are read beside their neighbours, with whatever curves they have, and nothing leaks."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from lithodask.cluster.tasks import Tasks
from lithodask.config.load import load_config
from lithodask.features.blocking import BlockedWell
from lithodask.features.context import FeatureSet
from lithodask.features.correlation import align
from lithodask.job import store_of
from lithodask.models import KINDS
from lithodask.synthetic import synthetic_well, write_las
from lithodask.training.cross_validation import CrossValidation, Split
from lithodask.training.drawing import load_training_set
from lithodask.training.samples import identifiers_of
from lithodask.training.train import fit, train_model
from lithodask.wells.logs import logs_of
from tests.support import (
    logs_of_frame,
    predictions,
    quick_config,
    run_config,
    stored_wells,
    write_wells,
)

CURVES = ["GR", "RHOB", "NPHI", "DT"]
SECTION = synthetic_well("section", 2400)


def offset_well(number):
    """The same section at another depth and thickness. Its shales are of two kinds that the logs
    cannot tell apart, bed by bed."""
    rng = np.random.default_rng(number)
    bed = (SECTION.lithology != SECTION.lithology.shift()).cumsum()
    is_marine = np.random.default_rng(0).random(bed.max() + 1)[bed] < 0.5
    well = SECTION.assign(
        lithology=SECTION.lithology.mask((SECTION.lithology == "Shale") & is_marine, "Marine"),
        depth=1000 + 70 * number + np.arange(len(SECTION)) * rng.uniform(0.14, 0.19),
    )
    for curve in [*CURVES, "RDEEP", "RMED"]:
        well[curve] *= 1 + 0.03 * rng.normal(size=len(well))
    return well


@pytest.fixture(scope="module")
def folder(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("neighbours")
    for number in range(5):
        write_las(folder / f"labelled/{number}.las", offset_well(number), f"W{number}", "A")
    write_las(folder / "labelled/copy.las", offset_well(0).round(2), "W0 again", "A")
    new = offset_well(5).drop(columns="lithology")
    write_las(folder / "new/new.las", new, "new", "A")
    run_config(quick_config(folder, models=["extra_trees"]), client, ["ingest", "train", "predict"])
    return folder


def folds_of(folder, scrambled=()):
    config = load_config(quick_config(folder, models=["extra_trees"]))
    wells = store_of(config).wells
    records = [e.record for _, e in sorted(wells.scan().entries.items()) if e.record.labels]

    def read(key):
        table = wells.read(key)
        if key[1] not in scrambled:
            return table
        labels = np.random.default_rng(0).permutation(table["label"].to_numpy())
        return table.set_column(table.column_names.index("label"), "label", pa.array(labels))

    data = load_training_set(Tasks(), read, records, config)
    return CrossValidation.of(Tasks(), data, config), config, records


def test_an_alignment_follows_a_thicker_section_across_a_missing_one():
    whole = offset_well(0)
    faulted = whole.drop(index=range(900, 1300)).assign(depth=3000 + 0.2 * np.arange(2000))
    one, other = (
        BlockedWell.of(logs_of_frame(w, CURVES), FeatureSet(CURVES)) for w in (faulted, whole)
    )
    true_depths = np.interp(one.depth, faulted.depth, whole.depth[faulted.index])
    assert (np.abs(other.depth[align(one, other)[0]] - true_depths) < 3).mean() > 0.95


def test_tops_settle_an_alignment_that_the_logs_leave_open():
    half = synthetic_well("half", 600)
    twice = half.iloc[np.tile(np.arange(600), 2)].assign(depth=1000 + np.arange(1200) / 6)
    chosen = FeatureSet(CURVES)
    repeated = replace(logs_of_frame(twice, CURVES), formation=np.repeat(["Upper", "Lower"], 600))
    other = BlockedWell.of(repeated, chosen)
    for name in ("Upper", "Lower"):
        logs = replace(logs_of_frame(half, CURVES), formation=np.full(600, name))
        depths = other.depth[align(BlockedWell.of(logs, chosen), other)[0]]
        assert (np.median(depths) > 1100) == (name == "Lower")


def test_neighbours_tell_apart_what_the_logs_cannot(folder):
    folds = folds_of(folder)[0].folds
    wells, names = folds.held_out(0), folds.data.classes.names
    shales = wells[np.isin(wells.label, [names.index("Marine"), names.index("Shale")])]
    lent = shales.features[:, len(folds.data.scaler.kept) :][:, : len(names)]
    assert (lent.argmax(axis=1) == shales.label).mean() > 0.9


def test_scrambling_a_held_out_folds_labels_changes_nothing_that_its_fit_sees(folder):
    folds = folds_of(folder)[0].folds
    for fold in range(3):
        held_out = np.unique(folds.data.samples.well[folds.fold == fold])
        again = folds_of(folder, [folds.data.names[well] for well in held_out])[0].folds
        for seen in (lambda f, n=fold: f.training(Split(n)), lambda f, n=fold: f.held_out(n)):
            np.testing.assert_array_equal(seen(again).features, seen(folds).features)
        assert not np.array_equal(
            again.training(Split()).features, folds.training(Split()).features, equal_nan=True
        )


def test_a_well_sees_neither_its_own_labels_nor_its_near_copys(folder):
    found = []
    for scrambled in ([], ["W0", "W0 again"]):
        cv, config, records = folds_of(folder, scrambled)
        model, own = train_model(cv, config).model[0], cv.folds.data.names.index("W0")
        logs = logs_of(store_of(config).wells.read(("A", "W0")), config.curves)
        in_training = cv.folds.training(Split())
        named, renamed = (model.wells(logs, ids)[0] for ids in (identifiers_of(records[own]), []))
        found.append([w.features for w in (in_training[in_training.well == own], named, renamed)])
    for before, after in zip(*found, strict=True):
        np.testing.assert_array_equal(before, after)


def test_held_out_answers_are_those_of_a_new_well(tmp_path):
    """Each fold's model is put together as a stored one is, and given the whole well afresh."""
    frames = {f"W{number}": offset_well(number)[:900] for number in range(4)}
    frames["W1"] = frames["W1"].assign(RHOB=np.nan, NPHI=np.nan)
    frames["W2"].loc[300:600, "lithology"] = None
    settings = {
        "models": ["boosted_trees"],
        "features": {"smoothing": [0.5], "balance": [0.35]},
        "outliers": {"contamination": [0]},
        "search": {"boosted_trees": {"rounds": 8}},
    }
    config = load_config(quick_config(tmp_path, **settings))
    read, records = stored_wells(frames, config.curves)
    cv = CrossValidation.of(Tasks(), load_training_set(Tasks(), read, records, config), config)
    folds, (model, held_out) = cv.folds, train_model(cv, config).model
    samples, kind = folds.data.samples, KINDS["boosted_trees"]
    for number, record in enumerate(records):
        fold = int(folds.fold[samples.well == number][0])
        member = fit(folds, kind, config.search.of(kind.name), {}, Split(fold))
        of_fold = replace(
            model,
            members={kind.name: member},
            class_shares=folds.class_shares(fold),
            neighbours=folds.data.neighbours.only(folds.lending(fold)),
        )
        logs = logs_of(read(("A", record.well)), config.curves)
        answer = of_fold.predict(logs, 2).blended.answer[frames[record.well].lithology.notna()]
        own = samples.well[held_out.rows] == number
        np.testing.assert_array_equal(held_out.answer[own], answer)


def test_the_alignments_are_kept_with_the_predictions(folder):
    rows = predictions(folder / "out").query("well == 'new'").iloc[100:-100:50]
    for row, levels in zip(range(100, 2300, 50), rows.neighbour_depths, strict=True):
        assert len(levels) == 3
        for name, depth in levels:
            assert depth == pytest.approx(offset_well(int(name[1])).depth[row], abs=6)


def test_a_well_with_only_gamma_ray_keeps_its_sand_and_loses_confidence(tmp_path, client):
    write_wells(tmp_path, labelled=5, unlabelled=0, samples=1000)
    new = synthetic_well("new", 2000)
    write_las(tmp_path / "new/new.las", new.drop(columns="lithology"), "new", "A")
    write_las(tmp_path / "new/old.las", new[["depth", "GR"]], "old", "A")
    is_sand, found = new.lithology.str.endswith("sandstone").to_numpy(), []
    for settings in ({}, {"curves": ["GR"]}):
        config = quick_config(tmp_path, models=["extra_trees", "boosted_trees"], **settings)
        run_config(config, client, ["ingest", "train", "predict"])
        found.append(dict(iter(predictions(tmp_path / "out").groupby("well"))))
    usual, made_for_it = ((wells["old"].group[is_sand] == "Sandstone").mean() for wells in found)
    assert usual > 0.75 * made_for_it > 0.3
    assert found[0]["old"].confidence.mean() < found[0]["new"].confidence.mean() - 0.05
