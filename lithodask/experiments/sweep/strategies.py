"""Which points to try next. The order is seeded, so a widened budget extends the same search."""

import itertools
import math
import random
from collections.abc import Callable, Iterator

from lithodask.config.experiments import Sweep
from lithodask.errors import ConfigError
from lithodask.experiments.sweep.space import Point
from lithodask.training.genetic import Fitness, Genome, evolve

LARGEST_GRID = 100_000
_POINTS_AT_ONCE = 256
_GENERATIONS, _STALL = 1000, 8

Shapes = list[tuple[int, ...]]
Score = Callable[[list[Point]], list[float] | None]
"""The accuracy of each point, or None once the time is up."""


class _BudgetSpent(Exception):
    pass


def _size(shapes: Shapes) -> int:
    return sum(map(math.prod, shapes))


def check_size(shapes: Shapes, sweep: Sweep) -> None:
    size = min(_size(shapes), sweep.trials or math.inf)
    if sweep.strategy == "grid" and size > LARGEST_GRID:
        raise ConfigError(
            f"sweep: the grid has {size:,} points, and the limit is {LARGEST_GRID:,}; use fewer"
            " values, or `strategy: random`"
        )


def _random_points(shape: tuple[int, ...], seed: int) -> Iterator[tuple[int, ...]]:
    rng, seen = random.Random(seed), set[Point]()
    while len(seen) < math.prod(shape):
        if (point := tuple(map(rng.randrange, shape))) not in seen:
            seen.add(point)
            yield point


def _evolve_points(shapes: Shapes, sweep: Sweep, score: Score, seed: int) -> None:
    widths = [
        (size - 1).bit_length() for size in (len(shapes), *map(max, zip(*shapes, strict=True)))
    ]
    accuracy: dict[Point, float] = {}

    def point_of(genome: Genome) -> Point:
        sizes = len(shapes), *shapes[genome[0] * len(shapes) >> widths[0]]
        return tuple(
            g * size >> width for g, size, width in zip(genome, sizes, widths, strict=True)
        )

    def judge(genomes: list[Genome]) -> list[Fitness]:
        points = [point_of(genome) for genome in genomes]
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


def explore(shapes: Shapes, sweep: Sweep, score: Score, seed: int) -> None:
    if sweep.strategy == "genetic" and _size(shapes) > 1:
        _evolve_points(shapes, sweep, score, seed)
        return
    of_each = [
        _random_points(shape, seed)
        if sweep.strategy == "random"
        else itertools.product(*map(range, shape))
        for shape in shapes
    ]
    # The models take turns, so that a budget is shared among them.
    turns = itertools.zip_longest(*of_each)
    points = ((model, *own) for turn in turns for model, own in enumerate(turn) if own is not None)
    budgeted = itertools.islice(points, sweep.trials)
    while batch := list(itertools.islice(budgeted, _POINTS_AT_ONCE)):
        if score(batch) is None:
            return
