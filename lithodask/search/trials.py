"""Scoring fixed settings on a study's folds. Trials that can share forests or kernels do."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.config.learning import Learning
from lithodask.digests import digest
from lithodask.errors import explain
from lithodask.learn.arrays import Array, Votes
from lithodask.learn.blend import Blend
from lithodask.learn.coarse_to_fine import levels_of, route
from lithodask.learn.extra_trees import NESTED, shared_forest_votes
from lithodask.learn.svm import fit_svms
from lithodask.search.contenders import baseline_rows, members_of
from lithodask.search.grid import combinations, level_rows
from lithodask.search.held_out import blend_candidates
from lithodask.search.models import KINDS
from lithodask.search.outliers import removal_of
from lithodask.search.rows import Split
from lithodask.search.scoring import tally
from lithodask.search.study import Study
from lithodask.search.svm_race import svm_rows


@dataclass(frozen=True)
class Trial:
    model: str
    settings: Learning
    """With one value where `run` would tune among several."""
    library: dict[str, Any]
    """The parameters of another library's model."""

    @property
    def forest(self) -> dict[str, Any]:
        return combinations(self.settings.search.extra_trees.model_dump())[0]

    @property
    def svm(self) -> tuple[float, float]:
        return self.settings.search.svm.sigma[0], self.settings.search.svm.C[0]

    def family(self) -> str:
        """Equal for trials that one forest, one kernel and one set of boosted trees can serve."""
        shared = self.settings.model_dump(
            exclude={
                "features": {"mix", "smoothing", "balance"},
                "search": {"extra_trees": set(NESTED), "svm": {"C"}},
            }
        )
        return digest(self.model, shared, self.library)


def _forest_votes(study: Study, trials: Sequence[Trial], split: Split, queries: Array) -> list:
    rows, groups = study.rows, study.table.classes.groups
    candidates = [trial.forest for trial in trials]
    by_level: list[dict[int, Array]] = []
    for level in levels_of(groups):
        training, targets = level_rows(rows, rows.training(split), level)
        seed = study.seed_for("forest", level.name, split.fold)
        shares = shared_forest_votes(
            study.table.features, training, targets, level.classes, candidates, seed, queries
        )
        by_level.append(dict(shares) if len(training) else {})
    return [route(groups, [level.get(at) for level in by_level]) for at in range(len(trials))]


def _svm_votes(study: Study, trials: Sequence[Trial], split: Split, queries: Array) -> list:
    settings = sorted({trial.svm for trial in trials})
    cap, seed = trials[0].settings.search.svm.max_samples, study.seed_for("svm fit", split.fold)
    training = svm_rows(study.table.features, study.rows, study.class_count, split, cap, seed)
    svms = fit_svms(training, settings)
    votes = {setting: svm.vote(queries) for setting, svm in zip(settings, svms, strict=True)}
    return [votes[trial.svm] for trial in trials]


def _member_votes(
    name: str, study: Study, trials: Sequence[Trial], split: Split, queries: Array
) -> list[Votes]:
    if sharing := {"extra_trees": _forest_votes, "svm": _svm_votes}.get(name):
        return sharing(study, trials, split, queries)
    return [KINDS[name].fit(study, trials[0].settings.search, {}, split).vote(queries)] * len(
        trials
    )


def _library_votes(study: Study, trial: Trial, split: Split, queries: Array) -> Votes:
    from lithodask.learn.baselines import Baseline

    seen = baseline_rows(study.rows, trial.model, trial.settings, split)
    model = Baseline(trial.model, trial.library, study.seed_for(trial.model))
    answer = model.fit(study.table.features[seen], study.rows.samples.label[seen]).predict(queries)
    return Votes(np.eye(study.class_count, dtype=np.float32)[answer], answer)


def _tallies(study: Study, trials: Sequence[Trial], fold: int) -> Iterator[list[float]]:
    first, rows = trials[0], study.rows
    outliers = first.settings.outliers
    candidate = {"neighbors": outliers.neighbors[0], "contamination": outliers.contamination[0]}
    split, held_out = Split(fold, removal_of(study, candidate)), rows.held_out(fold)
    queries, truth = study.table.features[held_out], rows.samples.label[held_out]
    votes = {
        name: _member_votes(name, study, trials, split, queries)
        for name in members_of(first.model, first.settings)
    } or {first.model: [_library_votes(study, first, split, queries)] * len(trials)}
    track, shares = rows.track(held_out), rows.class_shares(study.class_count, fold)
    for at, trial in enumerate(trials):
        blend = Blend(**blend_candidates(list(votes), trial.settings.features)[0])
        answer = blend.mix({name: each[at] for name, each in votes.items()}, track, shares).answer
        yield tally(answer[truth >= 0], truth[truth >= 0])


def score_trials(study: Study, trials: Sequence[Trial], fold: int) -> dict[str, Any]:
    """One family on one fold, in this process. A failure is a result like any other."""
    start = time.perf_counter()
    try:
        tallies, error = list(_tallies(study, trials, fold)), None
    except Exception as failure:
        tallies, error = None, explain(failure)
    return {"tallies": tallies, "error": error, "seconds": time.perf_counter() - start}
