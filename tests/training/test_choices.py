"""Folds that near copies cannot leak across, and choices that need evidence."""

import numpy as np
import pytest

from lithodask.config.learning import Features
from lithodask.features.context import FeatureSet
from lithodask.features.copies import Profile, copy_groups
from lithodask.synthetic import synthetic_well, write_las
from lithodask.training.blending import best_blend, blend_candidates
from lithodask.training.scoring import SearchResults
from tests.support import logs_of_frame, quick_config, run_config, write_well

CURVES = ["GR", "RHOB", "NPHI", "DT"]


def regridded(well):
    depth = np.arange(np.ceil(well["depth"].iloc[0]), well["depth"].iloc[-1], 0.5)
    numbers = {name: np.interp(depth, well["depth"], well[name]) for name in CURVES}
    return well.iloc[np.searchsorted(well["depth"], depth)].assign(depth=depth, **numbers)


def sidetracked(well):
    other = synthetic_well("sidetrack", len(well)).assign(depth=well["depth"])
    return well.where(well["depth"] < well["depth"].quantile(0.3), other, axis=0)


COPIES = {
    "rounded": lambda well: well.round({"depth": 2, "GR": 0, "RHOB": 2, "NPHI": 2, "DT": 0}),
    "regridded": regridded,
    "sidetrack": sidetracked,
    "fewer curves": lambda well: well.assign(RHOB=np.nan, NPHI=np.nan),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_near_copy_joins_its_original_and_no_other_well(kind):
    wells = [synthetic_well(f"W{number}", 2000) for number in range(40)]
    wells.append(COPIES[kind](wells[7]))
    profiles = [Profile.of(logs_of_frame(well, CURVES), FeatureSet(CURVES)) for well in wells]
    assert copy_groups(profiles, [[]] * 41).tolist() == [*range(40), 7]
    assert copy_groups(profiles[:3], [["x"], ["y"], ["z", "x"]]).tolist() == [0, 1, 0]


def test_labels_that_only_a_near_copy_could_give_away_are_not_found(tmp_path, client):
    for number in range(3):
        well = synthetic_well(f"W{number}", 500).assign(lithology=f"own{number}")
        write_las(tmp_path / f"labelled/{number}.las", well, f"W{number}", "A")
        write_las(tmp_path / f"labelled/{number}b.las", COPIES["rounded"](well), f"C{number}", "A")
    write_well(tmp_path, "new", labelled=False)
    config = quick_config(tmp_path, models=["extra_trees"], validation={"folds": 6})
    field = run_config(config, client, ["ingest", "train"]).fields[0]
    assert (field.accuracy, field.validation["folds"]) == (0, 3)


@pytest.mark.parametrize(
    ("context", "setting", "value"),
    [(True, "smoothing", 3.0), (True, "balance", 0.35), (False, "weights", {"svm": 1})],
)
def test_a_choice_needs_a_lead_that_stands_clear_of_the_folds_spread(context, setting, value):
    blends = blend_candidates(["extra_trees", "svm"], Features(context=context))

    def chosen(leads):
        right = np.array([70 + np.multiply(leads, blend[setting] == value) for blend in blends])
        return best_blend(SearchResults(blends, np.stack([right, right * 0 + 100], axis=-1)))

    assert chosen([9, -3, 1, -4, 0]) == blends[0]
    assert chosen([3, 2, 3, 2, 4]) == blends[0] | {setting: value}
