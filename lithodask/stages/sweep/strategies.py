"""Which points to try next. The order is seeded, so a widened budget extends the same search."""

import itertools
import math
import random
from collections.abc import Callable, Iterator

from lithodask.config.experiments import Sweep
from lithodask.errors import ConfigError
from lithodask.search.genetic import Fitness, Genome, evolve
from lithodask.stages.sweep.space import Point

LARGEST_GRID = 100_000
_POINTS_AT_ONCE = 256
_GENERATIONS, _STALL = 1000, 8

Score = Callable[[list[Point]], list[float] | None]
"""The accuracy of each point, or None once the time is up."""


class _BudgetSpent(Exception):
    pass


def check_size(shape: tuple[int, ...], sweep: Sweep) -> None:
    size = min(math.prod(shape), sweep.trials or math.inf)
    if sweep.strategy == "grid" and size > LARGEST_GRID:
        raise ConfigError(
            f"sweep: the grid has {size:,} points, and the limit is {LARGEST_GRID:,}; use fewer"
            " values, or `strategy: random`"
        )


def _random_points(shape: tuple[int, ...], seed: int) -> Iterator[Point]:
    rng, seen = random.Random(seed), set[Point]()
    while len(seen) < math.prod(shape):
        if (point := tuple(map(rng.randrange, shape))) not in seen:
            seen.add(point)
            yield point


def _evolve_points(shape: tuple[int, ...], sweep: Sweep, score: Score, seed: int) -> None:
    widths = [(size - 1).bit_length() for size in shape]
    accuracy: dict[Point, float] = {}

    def judge(genomes: list[Genome]) -> list[Fitness]:
        points = [
            tuple(gene * size >> width for gene, size, width in zip(g, shape, widths, strict=True))
            for g in genomes
        ]
        new = [point for point in dict.fromkeys(points) if point not in accuracy]
        allowed = new[: sweep.trials and sweep.trials - len(accuracy)]
        if (scores := score(allowed)) is None or len(allowed) < len(new):
            raise _BudgetSpent
        accuracy.update(zip(new, scores, strict=True))
        return [(accuracy[point],) for point in points]

    try:
        evolve(judge, widths, sweep.population, _GENERATIONS, _STALL, seed)
    except _BudgetSpent:
        return


def explore(shape: tuple[int, ...], sweep: Sweep, score: Score, seed: int) -> None:
    if sweep.strategy == "genetic" and math.prod(shape) > 1:
        _evolve_points(shape, sweep, score, seed)
        return
    is_random = sweep.strategy == "random"
    points = _random_points(shape, seed) if is_random else itertools.product(*map(range, shape))
    budgeted = itertools.islice(points, sweep.trials)
    while batch := list(itertools.islice(budgeted, _POINTS_AT_ONCE)):
        if score(batch) is None:
            return
