"""Boosted trees, with the settings that the config gives."""

from typing import Any

from lithodask.cluster.tasks import Pending
from lithodask.config.learning import Boosting, Search
from lithodask.learn.arrays import Array
from lithodask.learn.boosted_trees import BoostedTrees, boost
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import Trials
from lithodask.search.study import Study


def tune(study: Study, search: Search, removal: Removal) -> dict[str, Trials]:
    return {}


def _boost(
    features: Array, rows: Rows, classes: int, split: Split, settings: Boosting, seed: int
) -> BoostedTrees:
    training = rows.capped(split, settings.max_samples, seed)
    own = settings.model_dump(exclude={"max_samples"})
    return boost(features[training], rows.samples.label[training], classes, seed, **own)


def fit(study: Study, search: Search, chosen: dict[str, Any], split: Split) -> Pending:
    return study.tasks.submit(
        _boost,
        study.table.features,
        study.rows,
        study.class_count,
        split,
        search.boosted_trees,
        study.seed_for("boosting", split.fold),
    )
