"""Labels as people spell them become numbered classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lithodask.learn.arrays import Array

UNLABELLED = -1


def label_key(label: str) -> str:
    """What two spellings of a class share: case, width, spacing and a code's `.0` do not count."""
    tidy = " ".join(unicodedata.normalize("NFKC", label).split()).casefold()
    return re.sub(r"^([+-]?\d+)\.0+$", r"\1", tidy)


@dataclass(frozen=True)
class Classes:
    names: list[str]
    groups: list[str]
    """Each class's coarse class."""
    renamed: dict[str, str | None]
    """By `label_key`."""

    @classmethod
    def of(
        cls,
        label_counts: Mapping[str, int],
        rename: Mapping[str, str | None],
        groups: Mapping[str, Sequence[str]],
    ) -> "Classes":
        """A class is named as the config spells it, else by its commonest spelling."""
        renamed = {label_key(label): name for label, name in rename.items()}
        spelling = {label_key(name): name for name in reversed([*rename.values()]) if name}
        names: dict[str, str] = {}
        for label, _ in Counter(dict(sorted(label_counts.items()))).most_common():
            if name := renamed.get(label_key(label), label):
                names.setdefault(label_key(name), spelling.get(label_key(name), name))
        group_of = {
            label_key(renamed.get(label_key(fine)) or fine): group
            for group, members in groups.items()
            for fine in members
        }
        ordered = sorted(names)
        return cls(
            [names[key] for key in ordered],
            [group_of.get(key, names[key]) for key in ordered],
            renamed,
        )

    def name_of(self, label: str) -> str | None:
        """The class of a label; one that training never had keeps its own name."""
        name = self.renamed.get(label_key(label), label)
        return name and next((n for n in self.names if label_key(n) == label_key(name)), name)

    def numbers(self, labels: Iterable[str]) -> Array:
        number = {name: at for at, name in enumerate(self.names)}
        return np.array([number.get(self.name_of(x) or "", UNLABELLED) for x in labels], np.int16)
