import numpy as np
import pytest
from scipy.spatial import KDTree

from lithodask.kernels.neighbours import NeighbourIndex


@pytest.mark.parametrize("seed", range(30))
def test_distances_are_scipys_whichever_queries_go_together(seed):
    rng = np.random.default_rng(seed)
    count, axes = int(10 ** rng.uniform(0, 3.5)), rng.integers(1, 11)
    # Rounded readings, as logs have, put many points at exactly the same distance.
    cloud = rng.standard_t(3, (count + 200, axes)).round(seed % 3 * 2).astype(np.float32)
    points, queries, k = cloud[:count], cloud[-230:], min(count, rng.integers(1, 60))
    index = NeighbourIndex(points)
    distances, nearest = index.query(queries, k)
    expected = KDTree(points).query(queries, range(1, k + 1))[0]
    np.testing.assert_allclose(distances, expected, rtol=1e-5)
    reached = np.linalg.norm(points[index.order][nearest] - queries[:, None], axis=2)
    np.testing.assert_allclose(reached, expected, rtol=1e-5)
    np.testing.assert_array_equal(index.query(queries[::7], k)[1], nearest[::7])


@pytest.mark.parametrize(
    "line", [np.zeros(900), 1.1 ** np.arange(-450.0, 200), np.arange(900) % 50 == 1], ids=len
)
def test_points_that_part_badly_are_still_searched_exactly(line):
    points = np.column_stack([line, line]).astype(np.float32)
    expected = KDTree(points).query(points, 70)[0]
    np.testing.assert_allclose(NeighbourIndex(points).query(points, 70)[0], expected, 1e-5, 1e-15)


def test_no_points_are_refused_before_the_unchecked_build():
    with pytest.raises(ValueError, match="at least one point"):
        NeighbourIndex(np.zeros((0, 3)))
