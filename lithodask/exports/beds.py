"""Samples become beds, and beds become tables for a spreadsheet."""

import csv
import heapq
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.wells.extents import TOUCHING, extents

SAMPLE_COLUMNS = ["depth", "base", "lithology", "confidence", "in_training"]
BED_HEADER = [
    *("field", "well", "top", "base", "thickness", "lithology", "mean_confidence", "in_training")
]
THICKNESS_HEADER = ["field", "well", "lithology", "thickness", "share", "beds", "in_training"]
_DECIMALS = 4


@dataclass(frozen=True)
class Bed:
    top: float
    base: float
    lithology: str
    own_thickness: float
    """Of the samples that were given this lithology, without any thin beds that it took in."""
    confidence: float
    in_training: bool

    @property
    def thickness(self) -> float:
        return round(self.base - self.top, _DECIMALS)


def find_beds(samples: pa.Table) -> list[Bed]:
    """A bed ends where the lithology changes or is null, and at a gap in the log."""
    tops, bases = extents(samples["depth"].to_numpy(), samples["base"].to_numpy())
    coded = samples["lithology"].combine_chunks().dictionary_encode()
    names, which = coded.dictionary.to_pylist(), pc.fill_null(coded.indices, -1).to_numpy()
    breaks = (which[1:] != which[:-1]) | (tops[1:] - bases[:-1] >= TOUCHING)
    starts = np.flatnonzero(np.append(True, breaks))
    weights = np.maximum(bases - tops, 1e-9)
    thickness = np.add.reduceat(weights, starts)
    columns = [
        tops[starts].round(_DECIMALS),
        np.maximum.reduceat(bases, starts).round(_DECIMALS),
        which[starts],
        thickness,
        np.add.reduceat(samples["confidence"].to_numpy() * weights, starts) / thickness,
        np.logical_or.reduceat(samples["in_training"].to_numpy(), starts),
    ]
    return [
        Bed(top, base, names[number], *rest)
        for top, base, number, *rest in zip(*(column.tolist() for column in columns), strict=True)
        if number >= 0
    ]


def _joined(beds: list[Bed], lithology: str) -> Bed:
    own = [bed for bed in beds if bed.lithology == lithology]
    thickness = sum(bed.own_thickness for bed in own)
    return replace(
        own[0],
        top=beds[0].top,
        base=beds[-1].base,
        own_thickness=thickness,
        confidence=sum(bed.confidence * bed.own_thickness for bed in own) / thickness,
        in_training=any(bed.in_training for bed in beds),
    )


def without_thin_beds(found: list[Bed], least: float) -> list[Bed]:
    """Thinnest first, a bed joins the thicker of those it touches; one that touches none goes."""
    beds = dict(enumerate(found))
    below = {n: n + 1 for n in range(len(found) - 1) if found[n + 1].top - found[n].base < TOUCHING}
    above = {lower: upper for upper, lower in below.items()}
    queue = sorted((bed.thickness, number) for number, bed in beds.items())
    while queue and queue[0][0] < least:
        thickness, thin = heapq.heappop(queue)
        if thin not in beds or beds[thin].thickness != thickness:
            continue
        neighbours = [side[thin] for side in (above, below) if thin in side]
        if not neighbours:
            del beds[thin]
            continue
        lithology = max((beds[n] for n in neighbours), key=lambda bed: bed.thickness).lithology
        parts = sorted([thin, *(n for n in neighbours if beds[n].lithology == lithology)])
        first = parts[0]
        beds[first] = _joined([beds.pop(number) for number in parts], lithology)
        del below[first]
        if parts[-1] in below:
            below[first] = below[parts[-1]]
            above[below[first]] = first
        heapq.heappush(queue, (beds[first].thickness, first))
    return [beds[number] for number in sorted(beds)]


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode()


def bed_rows(field: str, well: str, beds: list[Bed]) -> bytes:
    return csv_bytes(
        (
            field,
            well,
            b.top,
            b.base,
            b.thickness,
            b.lithology,
            round(b.confidence, 3),
            b.in_training,
        )
        for b in beds
    )


def thickness_rows(field: str, well: str, beds: list[Bed]) -> bytes:
    counts, whole = Counter(bed.lithology for bed in beds), sum(bed.thickness for bed in beds)
    rows = []
    for lithology, count in sorted(counts.items()):
        own = [bed for bed in beds if bed.lithology == lithology]
        thickness = round(sum(bed.thickness for bed in own), _DECIMALS)
        share, in_training = round(thickness / (whole or 1), 4), any(bed.in_training for bed in own)
        rows.append((field, well, lithology, thickness, share, count, in_training))
    return csv_bytes(rows)
