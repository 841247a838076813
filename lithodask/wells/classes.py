"""Labels as people spell them become numbered classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from lithodask.arrays import Array

UNLABELLED = -1
Value = TypeVar("Value")


@lru_cache(maxsize=4096)
def spelling(label: str) -> str:
    """A label without what nobody means by it: width, spacing and a code's `.0`."""
    tidy = " ".join(unicodedata.normalize("NFKC", label).split())
    return re.sub(r"^([+-]?\d+)\.0+$", r"\1", tidy)


def label_key(label: str) -> str:
    """The same for spellings that differ by case too."""
    return spelling(label).casefold()


def is_short_code(label: str) -> bool:
    """Whether case could carry meaning, as in `SH` for shale and `Sh` for a bedded sand."""
    key = label_key(label)
    return len(key) <= 3 or (len(key) <= 5 and not re.search("[aeiou]", key))


def _case_sensitive(sets: Iterable[Iterable[str]]) -> set[str]:
    """The keys of short codes that have two spellings within one of these sets."""
    return {
        key
        for labels in set(map(frozenset, sets))
        for key, count in Counter(map(label_key, set(map(spelling, labels)))).items()
        if count > 1 and is_short_code(key)
    }


def _look_up(
    table: Mapping[str, Value], label: str, default: Value, exact_only: Collection[str] = ()
) -> Value:
    """The entry of this very spelling, else of any other case, if those all agree."""
    if (exact := spelling(label)) in table:
        return table[exact]
    key = exact.casefold()
    found = {value for name, value in table.items() if name.casefold() == key}
    return found.pop() if len(found) == 1 and key not in exact_only else default


@dataclass(frozen=True)
class Classes:
    names: list[str]
    groups: list[str]
    """Each class's coarse class."""
    renamed: dict[str, str | None]
    """The class of each known `spelling`; None for a label that is dropped."""

    @classmethod
    def of(
        cls,
        wells: Sequence[Mapping[str, int]],
        rename: Mapping[str, str | None],
        groups: Mapping[str, Sequence[str]],
    ) -> "Classes":
        """From each well's samples by label.

        Spellings that differ by case are one class, unless `rename` parts them or they are short
        codes that share a well. A class is named as the config spells it, else by its commonest
        spelling.
        """
        counts: Counter[str] = Counter()
        for well in wells:
            for label, count in well.items():
                counts[label] += count
        given = {spelling(label): name for label, name in rename.items()}
        targets = [name for name in rename.values() if name]
        apart = _case_sensitive(wells)
        named = {label: _look_up(given, label, label, apart) for label in counts}
        apart |= _case_sensitive([targets])

        def key(name: str) -> str:
            return spelling(name) if label_key(name) in apart else label_key(name)

        preferred = {key(name): name for name in reversed(targets)}
        names: dict[str, str] = {}
        renamed = dict(given)
        for label in sorted(counts, key=lambda label: (-counts[label], label)):
            if name := named[label]:
                name = names.setdefault(key(name), preferred.get(key(name), name))
            renamed[spelling(label)] = name
        group_of = {
            key(_look_up(renamed, fine, fine) or fine): group
            for group, members in groups.items()
            for fine in members
        }
        ordered = sorted(names, key=lambda key: (key.casefold(), key))
        return cls(
            [names[key] for key in ordered],
            [group_of.get(key, names[key]) for key in ordered],
            renamed,
        )

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {spelling(name): name for name in self.names}

    def name_of(self, label: str) -> str | None:
        """The class of a label; one that training never had keeps its own name."""
        name = _look_up(self.renamed, label, label)
        return name and _look_up(self._by_spelling, name, name)

    def numbers(self, labels: Iterable[str]) -> Array:
        number = {name: at for at, name in enumerate(self.names)}
        return np.array([number.get(self.name_of(x) or "", UNLABELLED) for x in labels], np.int16)

    @cached_property
    def told_apart(self) -> list[str]:
        """The keys whose spellings mean different classes."""
        meanings = defaultdict(set)
        for label, name in [*self.renamed.items(), *zip(self.names, self.names, strict=True)]:
            meanings[label_key(label)].add(name and spelling(name))
        own = Counter(map(label_key, self.names))
        by_label = Counter(map(label_key, self.renamed))
        return sorted(k for k, m in meanings.items() if len(m) > 1 and max(own[k], by_label[k]) > 1)

    def key(self, label: str) -> str:
        """The same for all spellings of a label that mean the same."""
        return spelling(label) if label_key(label) in self.told_apart else label_key(label)
