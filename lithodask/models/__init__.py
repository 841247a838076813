"""The kinds of model that a field can have. This is the only list of them."""

from lithodask.models.base import Model
from lithodask.models.boosted_trees import BoostedTrees
from lithodask.models.extra_trees import ExtraTrees
from lithodask.models.svm import Svm

_KINDS: list[type[Model]] = [ExtraTrees, Svm, BoostedTrees]
KINDS = {kind.name: kind for kind in _KINDS}
