"""A genetic search over binary-coded choices, with DEAP's operators."""

import math
import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Genome = tuple[int, ...]
"""One whole number for each gene."""

Fitness = tuple[float, ...]

_ELITE_SHARE = 0.1
_TOURNAMENT = 3
_CROSSOVER_RATE = 0.8
_GLOBAL_RANDOM = threading.Lock()


@dataclass(frozen=True)
class Evolution:
    fitness: dict[Genome, Fitness]
    generations: list[list[Genome]]


class _Individual(list):
    fitness: Fitness


def _decode(bits: Sequence[int], widths: Sequence[int]) -> Genome:
    remaining = iter(bits)
    return tuple(sum(next(remaining) << place for place in range(width)) for width in widths)


def _next_generation(parents: list[_Individual]) -> list[_Individual]:
    """The best parents, and children by tournament, crossover and mutation. No parent changes."""
    from deap import tools

    elite = tools.selBest(parents, max(1, round(_ELITE_SHARE * len(parents))))
    chosen = tools.selTournament(parents, len(parents) - len(elite), _TOURNAMENT)
    children = [_Individual(parent) for parent in chosen]
    for first, second in zip(children[::2], children[1::2], strict=False):
        if len(first) > 1 and random.random() < _CROSSOVER_RATE:
            tools.cxTwoPoint(first, second)
    for child in children:
        tools.mutFlipBit(child, indpb=min(0.5, 1 / len(child)))
    return [*elite, *children]


def _seeded_generation(parents: list[_Individual], rng: random.Random) -> list[_Individual]:
    """The next generation as `rng` decides it.

    DEAP draws only from the global `random`, so that takes the state of `rng` for the moment.
    Dask's threads draw from it too, without our lock, so the step repeats until two tries agree.
    """
    with _GLOBAL_RANDOM:
        borrowed = random.getstate()
        try:
            previous = None
            while True:
                random.setstate(rng.getstate())
                children, state = _next_generation(parents), random.getstate()
                if (children, state) == previous:
                    rng.setstate(state)
                    return children
                previous = children, state
        finally:
            random.setstate(borrowed)


def evolve(
    score: Callable[[list[Genome]], Sequence[Fitness]],
    widths: Sequence[int],
    population: int,
    generations: int,
    stall: int,
    seed: int,
    least_gain: float = 0.0,
) -> Evolution:
    """`score` gets each generation's new genomes together, and never one twice.

    `widths` are the genes' lengths in bits. The search ends after `generations`, or when `stall`
    generations in a row add no more than `least_gain` to the last part of the best fitness.
    """
    rng = random.Random(seed)
    individuals = [
        _Individual(rng.getrandbits(1) for _ in range(sum(widths))) for _ in range(population)
    ]
    found = Evolution({}, [])
    bar, stalled = -math.inf, 0
    while True:
        genomes = [_decode(individual, widths) for individual in individuals]
        if new := sorted(set(genomes) - found.fitness.keys()):
            found.fitness.update(zip(new, score(new), strict=True))
        for individual, genome in zip(individuals, genomes, strict=True):
            individual.fitness = found.fitness[genome]
        found.generations.append(genomes)
        best = max(found.fitness.values())[-1]
        bar, stalled = (best + least_gain, 0) if best > bar else (bar, stalled + 1)
        if len(found.generations) == generations or stalled == stall:
            return found
        individuals = _seeded_generation(individuals, rng)
