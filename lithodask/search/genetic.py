"""A genetic search over binary-coded choices, with DEAP's operators."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType, SimpleNamespace
from typing import Any

Genome = tuple[int, ...]
"""One whole number for each gene."""

Fitness = tuple[float, ...]

_ELITE_SHARE = 0.1
_TOURNAMENT = 3
_CROSSOVER_RATE = 0.8


@dataclass(frozen=True)
class Evolution:
    fitness: dict[Genome, Fitness]
    generations: list[list[Genome]]


class _Individual(list):
    fitness: Fitness


def _operators(rng: random.Random) -> Any:
    """DEAP's operators, bound to `rng`: they draw from the global `random`, as Dask also does."""
    from deap import tools

    names = ("selBest", "selRandom", "selTournament", "cxTwoPoint", "mutFlipBit")
    bound: dict[str, Any] = {}
    for name in names:
        original = getattr(tools, name)
        scope = {**original.__globals__, **bound, "random": rng}
        bound[name] = FunctionType(original.__code__, scope, name, original.__defaults__)
    return SimpleNamespace(**bound)


def _decode(bits: Sequence[int], widths: Sequence[int]) -> Genome:
    remaining = iter(bits)
    return tuple(sum(next(remaining) << place for place in range(width)) for width in widths)


def _next_generation(
    parents: list[_Individual], deap: Any, rng: random.Random
) -> list[_Individual]:
    elite = deap.selBest(parents, max(1, round(_ELITE_SHARE * len(parents))))
    chosen = deap.selTournament(parents, len(parents) - len(elite), _TOURNAMENT)
    children = [_Individual(parent) for parent in chosen]
    for first, second in zip(children[::2], children[1::2], strict=False):
        if len(first) > 1 and rng.random() < _CROSSOVER_RATE:
            deap.cxTwoPoint(first, second)
    for child in children:
        deap.mutFlipBit(child, indpb=min(0.5, 1 / len(child)))
    return [*elite, *children]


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
    deap = _operators(rng)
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
        individuals = _next_generation(individuals, deap, rng)
