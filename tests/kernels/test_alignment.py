import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from lithodask.kernels.alignment import STEPS, Costs, Items, cheapest_path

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
    rows, columns = rng.integers(1, 14), rng.integers(1, [5, 40, 70][seed % 3])
    first, second = (drawn(rng, length, 1 + seed % 11, seed % 3) for length in (rows, columns))
    table = every_difference(first, second)
    graph = np.full((rows, columns, rows, columns), np.inf)
    moves = step_costs(np.arange(columns) - np.arange(columns)[:, None])
    for row in range(1, rows):
        graph[row - 1, :, row] = moves + table[row]
    edges = csgraph_from_dense(graph.reshape(rows * columns, -1), null_value=np.inf)
    shortest = (dijkstra(edges, indices=range(columns))[:, -columns:] + table[0, :, None]).min()

    path, differences = cheapest_path(first, second, COSTS)

    exact = table[np.arange(rows), path]
    np.testing.assert_allclose(differences, exact, atol=0.9 / STEPS)
    cost = exact.sum() + step_costs(np.diff(path)).sum()
    assert cost == pytest.approx(shortest, abs=rows / 2 / STEPS)  # each is rounded


def test_a_path_may_start_at_the_first_item():
    first, second = (Items(np.array([own]), np.empty((0, len(own)))) for own in ([0], [0, 0.2, 3]))
    assert [*map(list, cheapest_path(first, second, COSTS))] == [[0], [0]]


def test_differences_are_right_even_on_a_path_that_was_far_behind():
    values, ties = np.random.default_rng(0).normal(0, 3, (5, 3000)), np.empty((0, 3000))
    moved = np.roll(values, 1000, axis=1)
    path, differences = cheapest_path(Items(moved, ties), Items(values, ties), Costs())
    exact = np.minimum(np.abs(moved - values[:, path]), Costs().most).mean(axis=0)
    np.testing.assert_allclose(differences, exact, atol=0.9 / STEPS)


def test_the_longest_wells_are_followed_across_a_missing_section():
    """Their costs add up to more than 16 bits hold."""
    rng, ties = np.random.default_rng(0), np.empty((0, 3000), np.int16)
    values, kept = rng.normal(0, 9, (5, 3000)), np.delete(np.arange(3000), slice(1000, 1200))
    own = Items(values[:, kept] + 0.5, ties[:, kept])

    path, differences = cheapest_path(own, Items(values, ties), Costs())

    np.testing.assert_array_equal(path, kept)
    np.testing.assert_allclose(differences, 0.5)
