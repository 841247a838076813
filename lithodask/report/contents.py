"""What each page shows, as small values: a page is stale when their digest changes."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lithodask.config.report import WellLimits
from lithodask.project.summary import FieldSummary, UnseenScore
from lithodask.report.colors import Colors
from lithodask.store.dataset import WellKey
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PredictionRecord
from lithodask.store.wells import WellRecord

if TYPE_CHECKING:
    from lithodask.project.explain import Explainer


@dataclass(frozen=True)
class ModelChange:
    """How the model that answers differs from the one that answered before it."""

    since: str
    """The day on which the earlier one was trained."""
    wells: list[str]
    """In words, since every well's page carries it: the training wells added, removed, altered."""
    settings: list[str]
    accuracy: list[float] | None
    """Before and after, on the `compared` wells that both were scored on."""
    compared: int


@dataclass(frozen=True)
class WellPage:
    logs: WellRecord
    labelled: int
    units: dict[str, str]
    """Of the curves that the well has."""
    scales: dict[str, list[float]]
    """Those that the config sets."""
    classes: dict[str, str | None]
    """The class of each label, as the well spells it."""
    colors: Colors
    prediction: PredictionRecord | None
    net: list[str]
    """The classes that are net."""
    held_out: dict[str, Any] | None
    """`samples`, `accuracy` and the validation's `split`, where the well was scored."""
    unseen: UnseenScore | None
    earlier_accuracy: float | None
    """Held out, by the model before this one."""
    change: ModelChange | None
    field_accuracy: float | None
    contradicts: bool
    no_better_than_commonest: bool
    cores: list[dict[str, Any]]
    """Each one's `name`, delivered `top` and `base`, `shift` and the `source` of that."""
    reviewed: list[tuple]
    """The intervals under `corrections`, which are not disputed again."""
    min_confidence: float
    """Of an answer that disputes a label."""
    limits: WellLimits
    explainer: "Explainer | None"
    """For a well under `report.explain`."""

    @property
    def key(self) -> WellKey:
        return self.logs.field, self.logs.well

    @property
    def unit(self) -> str:
        return "ft" if self.logs.depth_unit.startswith("ft") else "m"

    @property
    def modelled(self) -> PredictionRecord | None:
        """The prediction, if a model made it."""
        return self.prediction if self.prediction and self.prediction.has_model else None

    @property
    def accuracy(self) -> float | None:
        """On labels that the answering model had not seen."""
        if self.held_out:
            return self.held_out["accuracy"]
        return self.unseen.accuracy if self.unseen else None


@dataclass(frozen=True)
class WellFacts:
    """What only a well's samples tell. They are found with its page, and kept for the others."""

    x: float | None = None
    y: float | None = None
    confidence: float | None = None
    """The mean; in a training well, that of its held-out answers."""
    zones: dict[str, list[float]] = dataclasses.field(default_factory=dict)
    """Each zone's top and net-to-gross. The whole well has the empty name."""
    confused: list[Any] | None = None
    """The label and the answer of the commonest error, and its share of the scored samples."""
    doubtful: list[float] | None = None
    """The top and base of the thickest stretch of errors, or with no labels of low confidence."""
    disputed: float | None = None
    """The metres of disputed labels; None where the labels could not be checked."""


@dataclass(frozen=True)
class FieldPage:
    field: str
    wells: list[WellPage]
    summary: FieldSummary
    model: StoredModel | None
    model_created: str | None
    lender_has_page: bool
    """False for a model from a file, or of a field that is gone."""
    change: ModelChange | None
    is_held_back: bool
    """A newer model waits to be accepted."""
    confused: list[Any] | None
    """The two classes that are most often taken for each other, and their share of the errors."""
    class_counts: dict[str, int]
    colors: Colors
    remarks: list[str]
    experiments: list[dict[str, Any]]
    """Summaries of `compare` and `sweep`, with only this field's tables."""
