import numpy as np

from lithodask.report.packing import Rounded


def test_rounded_numbers_have_the_digits_that_a_page_shows():
    rng = np.random.default_rng(0)
    edges = [0, np.nan, 1, -1, 9.9996, 999.96, 1000, 0.001, 0.099999994, 3e38, 1e-37]
    values = np.float32([*edges, *rng.normal(size=2000) * 10.0 ** rng.integers(-6, 7, 2000)])
    for digits in (2, 4):
        shown = np.float32([float(f"{value:.{digits}g}") for value in values.tolist()])
        np.testing.assert_array_equal(Rounded.of(values, digits).values(), shown)
