import numpy as np
import pandas as pd
import pytest

from lithodask.synthetic import synthetic_well
from lithodask.wells.hole import bad_hole, section_gauge
from tests.support import quick_config, run_config

DEPTH = np.arange(1000, 1600, 0.25)


def between(top, base):
    return (top <= DEPTH) & (base > DEPTH)


def test_a_wider_section_is_no_washout_and_a_closed_caliper_is_no_section():
    size = np.where(DEPTH < 1300, 12.25, 8.5)
    washouts = between(1100, 1130) | between(1450, 1452) | between(1520, 1600)
    caliper = size + 4 * washouts + np.random.default_rng(0).normal(0.1, 0.1, len(DEPTH))
    caliper[between(1200, 1215)] = 5
    np.testing.assert_allclose(section_gauge(DEPTH, caliper), size, atol=0.4)
    np.testing.assert_array_equal(bad_hole(DEPTH, caliper), washouts)


def test_the_bit_size_counts_where_there_is_one_and_drho_counts_either_way():
    caliper = np.where(between(1000, 1500), 12.0, np.nan)
    size = np.where(between(1000, 1100), 8.5, np.nan)
    correction = np.select([between(1200, 1210), between(1500, 1550)], [-0.2, 0.01], np.nan)
    expected = np.where(DEPTH < 1550, between(1000, 1100) | between(1200, 1210), np.nan)
    np.testing.assert_array_equal(bad_hole(DEPTH, caliper, size, correction), expected)
    assert np.isnan(bad_hole(DEPTH)).all()


@pytest.mark.parametrize("curves", [["GR"], ["GR", "CAL"], ["GR", "CALI", "BS", "DRHO"]])
def test_it_is_stored_whether_or_not_the_models_see_its_curves(curves, tmp_path, client):
    """A curve that cannot be read is a problem only for whoever asked for it."""
    well = synthetic_well("W", 200)[["depth", "GR"]].assign(well="W")
    rows = np.arange(200)
    (tmp_path / "logs").mkdir()
    well.assign(**{"CAL (mm)": 311, "DRHO (kg/m3)": np.where(rows > 189, 200, 10)}).to_csv(
        tmp_path / "logs/a.csv", index=False
    )
    other = {"BIT (in)": np.where(rows < 50, 8.5, 12.25), "DRHO (g/cm3)": 900.0 + rows}
    well.assign(**other).to_csv(tmp_path / "logs/b.csv", index=False)
    config = quick_config(tmp_path, inputs=[{"path": "logs"}], curves=curves)
    outcome = run_config(config, client, ["ingest"])
    stored = pd.read_parquet(tmp_path / "out/wells")
    assert stored["bad_hole"].tolist() == ((rows < 50) | (rows > 189)).tolist()
    assert any(problem.left_out for problem in outcome.problems) == ("DRHO" in curves)
