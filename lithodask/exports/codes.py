"""The number that stands for each class in an exported LAS file. A class keeps it for good.

Every command that changes the store first saves the codes of what the store holds. So the codes of
any export are kept, even one made by an older lithodask or by a user who cannot write to the store.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lithodask.errors import DamagedFileError, LithodaskError
from lithodask.store.files import Folder
from lithodask.store.layout import EXPORT_CODES, Store
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PredictionRecord
from lithodask.wells.classes import label_key

Codes = dict[str, dict[str, int]]
"""By field, then by the class's exact name."""

Rename = Mapping[str, str | None]


@dataclass(frozen=True)
class ModelClasses:
    """What one model can put into the files of the fields that it predicted."""

    answers: Sequence[str]
    rename: Rename
    labels: Mapping[str, Iterable[str]]
    """By field, as its wells spell them."""

    def truths(self, field: str) -> list[str]:
        """The classes of a field's labels that the model does not have."""
        names: dict[str, str] = {}
        for label in sorted(self.labels[field]):
            alike = {new for old, new in self.rename.items() if label_key(old) == label_key(label)}
            name = self.rename.get(label, alike.pop() if len(alike) == 1 else label)
            if name and name not in self.answers:
                namesakes = sum(label_key(answer) == label_key(name) for answer in self.answers)
                if namesakes != 1:
                    names.setdefault(name if namesakes else label_key(name), name)
        return list(names.values())


def _wanted_codes(saved: Codes, models: Sequence[ModelClasses]) -> dict[str, int]:
    """By `label_key`: the saved code, else the number of the user's label, else the next free."""
    names = sorted((name for model in models for name in model.answers), key=str.casefold)
    for model in models:
        names += sorted((n for field in model.labels for n in model.truths(field)), key=label_key)
    keys = list(dict.fromkeys(map(label_key, names)))
    codes = {label_key(name): code for own in saved.values() for name, code in own.items()}
    taken = {code for own in saved.values() for code in own.values()}
    renames = (pair for model in models for pair in model.rename.items())
    for label, name in [*zip(keys, keys, strict=True), *renames]:
        if name and re.fullmatch(r"[0-9]{1,9}", label) and int(label) not in taken:
            taken.add(codes.setdefault(label_key(name), int(label)))
    free = (code for code in itertools.count(1) if code not in taken)
    return codes | {key: next(free) for key in keys if key not in codes}


def extended_codes(saved: Codes, models: Sequence[ModelClasses]) -> Codes:
    """The saved codes, and one for each class of each field that has none yet."""
    present: dict[str, set[str]] = defaultdict(set)
    for model in models:
        for field in model.labels:
            present[field] |= {*model.answers, *model.truths(field)}
    wanted = _wanted_codes(saved, models)
    codes = {field: dict(own) for field, own in saved.items()}
    exact = {name: code for own in saved.values() for name, code in own.items()}
    for field, names in sorted(present.items()):
        own = codes.setdefault(field, {})
        for name in sorted(names - own.keys(), key=lambda name: (name not in exact, name)):
            for old in sorted(own.keys() - names):
                if label_key(old) == label_key(name):  # the same class, now spelled otherwise
                    own[name] = own.pop(old)
                    break
            else:
                code = exact.get(name, wanted[label_key(name)])
                if code in own.values():  # a class of its own, though only its case differs
                    taken = {*wanted.values(), *(c for f in codes.values() for c in f.values())}
                    code = next(code for code in itertools.count(1) if code not in taken)
                own[name] = code
            exact.setdefault(name, own[name])
    return codes


def saved_codes(folder: Folder) -> Codes:
    try:
        stored = folder.read_json(EXPORT_CODES)
        return {field: {n: int(code) for n, code in own.items()} for field, own in stored.items()}
    except FileNotFoundError:
        return {}
    except (DamagedFileError, AttributeError, TypeError, ValueError):
        raise DamagedFileError(
            f"{folder.path(EXPORT_CODES)} is damaged; restore it from a backup, or delete it to"
            " number the classes anew"
        ) from None


def stored_classes(store: Store) -> list[ModelClasses]:
    """Those of each model that has predictions in the store, and of named electrofacies."""
    wells = store.wells.scan().entries
    labels: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    unmodelled: dict[str, list[PredictionRecord]] = defaultdict(list)
    for key, entry in store.predictions.scan().entries.items():
        if key in wells and not entry.record.has_model:
            unmodelled[key[0]].append(entry.record)
        elif key in wells:
            model = entry.record.model_field, entry.record.model_id
            labels[model][entry.record.field].update(wells[key].record.labels)
    models = []
    for model, own in sorted(labels.items()):
        try:
            card = StoredModel(store.folder, *model).card()
        except (LithodaskError, OSError):  # its wells are not exported either
            continue
        models.append(ModelClasses(card["classes"], card["settings"]["lithology"]["rename"], own))
    for field, records in sorted(unmodelled.items()):
        names = sorted({name for record in records for name in record.named_classes})
        rename = {old: new for record in records for old, new in (record.rename or {}).items()}
        spelled = {label for record in records for label in wells[field, record.well].record.labels}
        models.append(ModelClasses(names, rename, {field: spelled}))
    return models


def keep_codes(store: Store, may_be_read_only: bool = False) -> Codes:
    """The codes of every class in the store's predictions. New ones are saved."""
    saved = saved_codes(store.folder)
    if (codes := extended_codes(saved, stored_classes(store))) != saved:
        try:
            store.folder.write_json(EXPORT_CODES, codes)
        except OSError:
            if not may_be_read_only:
                raise
    return codes
