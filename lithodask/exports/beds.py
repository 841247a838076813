"""Samples become beds, and beds become tables for a spreadsheet."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.exports.selection import PredictedWell, on_workers, predicted_wells
from lithodask.exports.tables import DECIMALS, csv_file, csv_rows, in_unit
from lithodask.job import Job
from lithodask.project.fields import Fields
from lithodask.store.layout import Store
from lithodask.wells.extents import TOUCHING, extents

_SAMPLE_COLUMNS = ["depth", "base", "lithology", "electrofacies", "confidence", "in_training"]
_HEADERS = {
    "beds.csv": "field well top base thickness lithology mean_confidence in_training depth_unit",
    "thickness.csv": "field well lithology thickness share beds in_training depth_unit",
    "electrofacies.csv": "field well top base thickness electrofacies fit depth_unit",
}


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
        return round(self.base - self.top, DECIMALS)


def find_beds(samples: pa.Table, column: str = "lithology") -> list[Bed]:
    """A bed ends where the column changes or is null, and at a gap in the log."""
    tops, bases = extents(samples["depth"].to_numpy(), samples["base"].to_numpy())
    coded = samples[column].combine_chunks().dictionary_encode()
    names, which = coded.dictionary.to_pylist(), pc.fill_null(coded.indices, -1).to_numpy()
    breaks = (which[1:] != which[:-1]) | (tops[1:] - bases[:-1] >= TOUCHING)
    starts = np.flatnonzero(np.append(True, breaks))
    weights = np.maximum(bases - tops, 1e-9)
    thickness = np.add.reduceat(weights, starts)
    columns = [
        tops[starts].round(DECIMALS),
        np.maximum.reduceat(bases, starts).round(DECIMALS),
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


def _bed_rows(beds: list[Bed], unit: str) -> Iterator[tuple]:
    """A lithology that is only the name of an electrofacies has no confidence."""
    for bed in beds:
        depths = (in_unit(metres, unit) for metres in (bed.top, bed.base, bed.thickness))
        confidence = None if np.isnan(bed.confidence) else round(bed.confidence, 3)
        yield *depths, bed.lithology, confidence, bed.in_training


def _thickness_rows(beds: list[Bed], unit: str) -> Iterator[tuple]:
    counts, whole = Counter(bed.lithology for bed in beds), sum(bed.thickness for bed in beds)
    for lithology, count in sorted(counts.items()):
        own = [bed for bed in beds if bed.lithology == lithology]
        thickness = sum(bed.thickness for bed in own)
        share, in_training = round(thickness / (whole or 1), 4), any(bed.in_training for bed in own)
        yield lithology, in_unit(thickness, unit), share, count, in_training


def _well_rows(well: PredictedWell, store: Store, min_thickness: float, unit: str) -> list[bytes]:
    samples = well.samples(store, _SAMPLE_COLUMNS)
    beds, fit = (
        without_thin_beds(find_beds(samples), min_thickness),
        well.prediction.electrofacies_fit,
    )
    facies = without_thin_beds(find_beds(samples, "electrofacies"), min_thickness) if fit else []
    facies_rows = ((*row[:4], fit) for row in _bed_rows(facies, unit))
    tables = _bed_rows(beds, unit), _thickness_rows(beds, unit), facies_rows
    return [csv_rows((*well.key, *row, unit) for row in rows) for rows in tables]


def bed_files(
    job: Job, fields: Fields, min_thickness: float, unit: str
) -> Iterator[tuple[str, bytes]]:
    by_well = sorted(on_workers(job, _well_rows, predicted_wells(job, fields), min_thickness, unit))
    tables = zip(*(rows for _, rows in by_well), strict=True)
    for (name, header), rows in zip(_HEADERS.items(), tables, strict=False):
        if any(rows) or name != "electrofacies.csv":
            yield name, csv_file(header.split(), rows)
