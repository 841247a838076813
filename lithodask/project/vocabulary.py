"""Wells of one field that name the same rocks in different words."""

import re
from collections.abc import Mapping, Sequence

from lithodask.store.wells import WellRecord
from lithodask.wells.classes import Classes, is_short_code, label_key
from lithodask.wording import listed


def _is_number(label: str) -> bool:
    return bool(re.fullmatch(r"[+-]?\d+(\.\d+)?", label_key(label)))


def _style(names: set[str]) -> tuple[bool, bool]:
    return all(map(is_short_code, names)), all(map(str.isascii, names))


def _vocabularies(classes_of: Mapping[str, set[str]]) -> list[set[str]]:
    """The sets of classes that wells link together, the largest first."""
    found: list[set[str]] = []
    for own in classes_of.values():
        linked = own.union(*(other for other in found if other & own))
        found = [other for other in found if not other & own] + [linked]
    return sorted(found, key=len, reverse=True)


def _codes_beside_names(
    wells: Sequence[WellRecord], classes_of: Mapping[str, set[str]], declared: set[str]
) -> tuple[set[str], set[str]] | None:
    """Also where `rename` names only some of the codes."""
    codes, names = set[str](), set[str]()
    for well in wells:
        own = classes_of[well.well]
        if all(map(_is_number, well.labels)):
            codes |= {name for name in own if _is_number(name) and name not in declared}
        elif not any(map(_is_number, well.labels)):
            names |= {name for name in own if not _is_number(name)}
    return (names, codes) if codes and names else None


def _unrelated(
    classes_of: Mapping[str, set[str]], declared: set[str], themselves: set[str]
) -> tuple[set[str], set[str]] | None:
    """A well cored in a rock or two of its own has no vocabulary of its own."""
    main, *others = _vocabularies(classes_of)
    for other in others:
        fewest = 3 if _style(other) == _style(main) else 2
        if len(other) >= fewest and not (
            other | main <= declared or other <= themselves or main <= themselves
        ):
            return main, other
    return None


def mixed_vocabularies(
    wells: Sequence[WellRecord], classes: Classes, rename: Mapping[str, str | None]
) -> str | None:
    """Why these wells' labels cannot be trained on together, with the mend; None if they can."""
    classes_of = {well.well: set(filter(None, map(classes.name_of, well.labels))) for well in wells}
    declared = set(filter(None, map(classes.name_of, rename)))
    themselves = {name for label, name in rename.items() if name == label}
    found = _codes_beside_names(wells, classes_of, declared)
    found = found or _unrelated(classes_of, declared, themselves)
    if not found:
        return None
    wells_with = [[well for well in classes_of if classes_of[well] & names] for names in found]
    first, second = (
        f"{listed(sorted(names), 6)} (in {listed(own, 3)})"
        for names, own in zip(found, wells_with, strict=True)
    )
    return (
        f"its wells' labels are in two vocabularies: {first}, and {second}. Under lithology.rename,"
        " give each label of one its class in the other; a label that is a class of its own is"
        " renamed to itself"
    )
