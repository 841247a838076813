import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from lithodask.kernels.alignment import Costs, Items, cheapest_path

COSTS = Costs(jump=0.8)


def drawn(rng, length, variables, ties):
    values = rng.normal(0, 2, (variables, length)).astype(np.float32)
    values[rng.random(values.shape) < 0.3] = np.nan
    return Items(values, rng.integers(-1, 3, (ties, length)).astype(np.int16))


def every_difference(first, second):
    gaps = np.minimum(np.abs(first.values[:, :, None] - second.values[:, None]), COSTS.most)
    means = np.ma.masked_invalid(gaps).mean(axis=0).filled(COSTS.unknown)
    own = first.ties[:, :, None]
    return means + COSTS.tie * ((own >= 0) & (own != second.ties[:, None])).sum(axis=0)


def step_costs(steps):
    cases = [steps < 0, steps == 0, steps == 1, steps == 2]
    return np.select(cases, [np.inf, COSTS.repeat, 0, COSTS.skip], COSTS.jump)


@pytest.mark.parametrize("seed", range(20))
def test_the_path_is_as_cheap_as_scipys_shortest(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, 18, 2)
    first, second = (drawn(rng, length, 1 + seed % 11, seed % 3) for length in (rows, columns))
    table = every_difference(first, second)
    graph = np.full((rows, columns, rows, columns), np.inf)
    moves = step_costs(np.arange(columns) - np.arange(columns)[:, None])
    for row in range(1, rows):
        graph[row - 1, :, row] = moves + table[row]
    edges = csgraph_from_dense(graph.reshape(rows * columns, -1), null_value=np.inf)
    shortest = (dijkstra(edges, indices=range(columns))[:, -columns:] + table[0, :, None]).min()

    path, differences = cheapest_path(first, second, COSTS)

    np.testing.assert_allclose(differences, table[np.arange(rows), path], atol=1e-5)
    assert differences.sum() + step_costs(np.diff(path)).sum() == pytest.approx(shortest, rel=1e-5)
