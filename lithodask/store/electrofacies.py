"""A field's fitted electrofacies: one small file beside its models."""

from dataclasses import asdict, dataclass
from typing import Any

from lithodask.errors import DamagedFileError
from lithodask.store.files import Folder
from lithodask.store.models import field_prefix


@dataclass(frozen=True)
class FaciesDescription:
    number: str
    """As in the `electrofacies` column: "1" is the cleanest."""
    share: float
    """Of the samples that were drawn for the fit."""
    signature: dict[str, list[float]]
    """By curve: the 10th, 50th and 90th percentile of its readings, in the stored unit."""
    hint: str
    """Such as "low gamma, dense: carbonate?"."""


@dataclass(frozen=True)
class StoredElectrofacies:
    fit: str
    """The id that `electrofacies.fit` quotes."""
    created: str
    settings: dict[str, Any]
    """The `curves`, `count` and `seed` that were asked for."""
    wells: int
    samples: int
    """Drawn for the fit, from that many wells."""
    facies: list[FaciesDescription]
    clusters: dict[str, Any]
    """What gives each sample of a well its number."""


def electrofacies_file(field: str) -> str:
    return f"{field_prefix(field)}/electrofacies.json"


def read_electrofacies(folder: Folder, field: str) -> StoredElectrofacies | None:
    """None if the field has no fit. A damaged one raises."""
    name = electrofacies_file(field)
    if saved := folder.read_index(name):
        saved["facies"] = [FaciesDescription(**each) for each in saved["facies"]]
        return StoredElectrofacies(**saved)
    if folder.is_damaged_index(name):
        raise DamagedFileError(f"{name} is damaged")
    return None


def write_electrofacies(folder: Folder, field: str, fitted: StoredElectrofacies) -> None:
    folder.write_index(electrofacies_file(field), asdict(fitted))
