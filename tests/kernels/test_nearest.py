import numpy as np
import pytest
from scipy.spatial import KDTree

from lithodask.kernels.nearest import NeighbourIndex


@pytest.mark.parametrize("axes", [1, 2, 7, 8, 10])
@pytest.mark.parametrize("points", [1, 5, 64, 65, 700, 9000])
def test_the_distances_are_scipys(axes, points):
    rng = np.random.default_rng([axes, points])
    known, queries = (rng.standard_t(3, (n, axes)).astype(np.float32) for n in (points, 60))
    queries[30:] = queries[30] + np.cumsum(queries[30:], axis=0) / 50  # alike, as down a well
    known = known.round(1) if axes == 2 else known  # many ties
    queries[:3], count = [known[0], known[-1], np.full(axes, 1e9)], min(points, rng.integers(1, 90))

    distances, nearest = NeighbourIndex.of(known).query(queries, count)

    expected = KDTree(known).query(queries, range(1, count + 1))[0]
    np.testing.assert_allclose(distances, expected, rtol=1e-5)
    own = np.linalg.norm(known[nearest] - queries[:, None], axis=2)
    np.testing.assert_allclose(distances, own, rtol=1e-5)
    assert all(len(set(row)) == count for row in nearest)


def test_what_the_unchecked_search_cannot_answer_is_refused():
    index = NeighbourIndex.of(np.eye(3, dtype=np.float32))
    assert index.query(np.zeros((0, 3), np.float32), 2)[1].shape == (0, 2)
    assert index.query(np.full((1, 3), np.nan, np.float32), 2)[1].max() < 3
    with pytest.raises(ValueError, match="cannot find 4"):
        index.query(np.zeros((1, 3), np.float32), 4)
    with pytest.raises(ValueError, match="different axes"):
        index.query(np.zeros((1, 9), np.float32), 1)
