"""The kinds of model that a field can have. Each module gives the two functions of `Kind`."""

from typing import Any, Protocol

from lithodask.cluster.tasks import Pending
from lithodask.config.learning import Search
from lithodask.search.models import boosted_trees, extra_trees, svm
from lithodask.search.rows import Removal, Split
from lithodask.search.scoring import Trials
from lithodask.search.study import Study


class Kind(Protocol):
    def tune(self, study: Study, search: Search, removal: Removal) -> dict[str, Trials]:
        """The trials of each part of the model that has parameters of its own."""

    def fit(self, study: Study, search: Search, chosen: dict[str, Any], split: Split) -> Pending:
        """A `Model`, from one candidate for each part."""


KINDS: dict[str, Kind] = {"extra_trees": extra_trees, "svm": svm, "boosted_trees": boosted_trees}
