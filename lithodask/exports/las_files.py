"""A LAS file for each predicted well: its name, and whether it must be made again."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from lithodask import __version__
from lithodask.config.export import Export
from lithodask.digests import digest
from lithodask.exports import las
from lithodask.exports.codes import Codes, keep_codes
from lithodask.exports.destination import Destination
from lithodask.exports.selection import PredictedWell, model_cards, on_workers, predicted_wells
from lithodask.job import Job, Problem
from lithodask.project.fields import Fields
from lithodask.store.dataset import WellKey
from lithodask.store.files import safe_name
from lithodask.store.layout import Store
from lithodask.wells.curve_facts import stored_unit
from lithodask.wells.identity import DEFAULT_FIELD

_LONGEST_NAME = 120  # bytes
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\.", re.I)


def _plain_name(key: WellKey) -> str:
    words = unicodedata.normalize("NFC", " ".join(key[key[0] == DEFAULT_FIELD :]))
    kept = (c if c in "-." or unicodedata.category(c)[0] in "LMN" else " " for c in words)
    return "_".join("".join(kept).split()).strip("-._") + ".las"


def _distinct_name(key: WellKey) -> str:
    return safe_name("\0".join(key)) + ".las"


def file_names(keys: Iterable[WellKey], ending: str = ".las") -> dict[WellKey, str]:
    """`FIELD_WELL.las`. A name gets a digest only if some system could not tell or hold it."""
    plain = {key: _plain_name(key) for key in keys}
    uses = Counter(name.casefold() for name in plain.values())

    def is_usable(name: str) -> bool:
        fits = name != ".las" and len(name.encode()) <= _LONGEST_NAME
        return fits and uses[name.casefold()] == 1 and not _WINDOWS_DEVICE.match(name)

    names = {key: name if is_usable(name) else _distinct_name(key) for key, name in plain.items()}
    return {key: name.removesuffix(".las") + ending for key, name in names.items()}


def _las_of(
    well: PredictedWell, store: Store, units: Mapping[str, str], codes: Codes, settings: Export
) -> bytes:
    logs = store.wells.read(well.key, [] if settings.results_only else [*well.logs.readings])
    answers = well.samples(store, las.ANSWER_COLUMNS + ["probabilities"] * settings.probabilities)
    return las.las_bytes(well, logs, answers, units, codes[well.key[0]], settings)


def write_las_files(job: Job, fields: Fields, to: Destination, settings: Export) -> None:
    wells = predicted_wells(job, fields)
    cards = model_cards(job, wells)  # the legend comes from them
    wells = [well for well in wells if well.model in cards]
    codes = keep_codes(job.store, may_be_read_only=True)
    curves = {curve for well in wells for curve in well.logs.readings}
    units = {curve: stored_unit(curve, job.config.catalogue) for curve in curves}
    names = file_names(entry.key for field in fields.by_name.values() for entry in field.wells)
    shared = __version__, settings.model_dump(exclude={"min_thickness"})
    made_from = {
        well.key: digest(
            *(shared, well.stamps, vars(well.logs), vars(well.prediction), well.warning),
            *(codes[well.key[0]], [units[curve] for curve in well.logs.readings]),
        )
        for well in wells
    }
    due = [well for well in wells if not to.keep(names[well.key], made_from[well.key])]
    in_use = {name.casefold() for name in names.values()}
    for key, data in on_workers(job, _las_of, due, units, codes, settings):
        if to.write(names[key], data, made_from[key]):
            # Under its other name too, the well would be loaded twice.
            for other in (_plain_name(key), _distinct_name(key)):
                if other.casefold() not in in_use:
                    to.withdraw(other)
    earlier = {name for name in to.exported if name.endswith(".las")} - {*to.files, *to.in_the_way}
    for name in filter(to.folder.exists, sorted(earlier)):
        reason = "it is from an earlier export, and was not renewed"
        job.problems.append(Problem(to.folder.path(name), reason, left_out=False))
