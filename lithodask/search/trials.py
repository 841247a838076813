"""Scoring fixed settings on a study's folds. Trials that can share forests or kernels do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lithodask.config.learning import Learning
from lithodask.digests import digest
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
from lithodask.search.svm_rows import svm_rows

_FREE = {"extra_trees": NESTED, "svm": ("C",)}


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

    @cached_property
    def data(self) -> str:
        """Equal for trials whose models see the same features and rows."""
        shared = self.settings.model_dump(
            exclude={"models": True, "search": True, "features": {"mix", "smoothing", "balance"}}
        )
        if not shared["outliers"]["contamination"][0]:
            del shared["outliers"]["neighbors"]
        return digest(shared)

    @cached_property
    def fits(self) -> dict[str, "Fit"]:
        """What decides each member's votes."""
        search, fits = self.settings.search.model_dump(), {}
        for name in members_of(self.model, self.settings) or [self.model]:
            own = dict(search[name]) if name in KINDS else {**search, "library": self.library}
            free = [own.pop(setting) for setting in _FREE.get(name, ())]
            fits[name] = Fit(digest(name, self.data, own), digest(free))
        return fits


class Fit(NamedTuple):
    family: str
    """Equal for fits that one forest, kernel or model can serve."""
    variant: str


def _forest_votes(study: Study, trials: Sequence[Trial], split: Split, queries: Array) -> list:
    rows, features, groups = study.rows, study.table.features, study.table.classes.groups
    candidates = [trial.forest for trial in trials]
    by_level: list[dict[int, Array]] = []
    for level in levels_of(groups):
        training, targets = level_rows(rows, rows.training(split), level)
        seed = study.seed_for("forest", level.name, split.fold)
        shares = shared_forest_votes(
            features, training, targets, level.classes, candidates, seed, queries, rows.rare_share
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


def _library_votes(study: Study, trial: Trial, split: Split, queries: Array) -> Votes:
    from lithodask.learn.baselines import Baseline

    seen = baseline_rows(study.rows, trial.model, trial.settings, split)
    model = Baseline(trial.model, trial.library, study.seed_for(trial.model))
    answer = model.fit(study.table.features[seen], study.rows.samples.label[seen]).predict(queries)
    return Votes(np.eye(study.class_count, dtype=np.float32)[answer], answer)


def member_votes(study: Study, name: str, trials: Sequence[Trial], fold: int) -> dict[str, Votes]:
    """One family's votes on one fold, for the variant of each trial."""
    first, outliers = trials[0], trials[0].settings.outliers
    candidate = {"neighbors": outliers.neighbors[0], "contamination": outliers.contamination[0]}
    split = Split(fold, removal_of(study, candidate))
    queries = study.table.features[study.rows.held_out(fold)]
    if sharing := {"extra_trees": _forest_votes, "svm": _svm_votes}.get(name):
        votes = sharing(study, trials, split, queries)
    elif name in KINDS:
        votes = [KINDS[name].fit(study, first.settings.search, {}, split).vote(queries)]
    else:
        votes = [_library_votes(study, first, split, queries)]
    return {trial.fits[name].variant: own for trial, own in zip(trials, votes, strict=True)}


def blend_tallies(
    study: Study, trials: Sequence[Trial], fold: int, *members: dict[str, Votes]
) -> list[list[float]]:
    """From `member_votes` for each of the trials' members."""
    rows, held_out = study.rows, study.rows.held_out(fold)
    track, shares = rows.track(held_out), rows.class_shares(study.class_count, fold)
    truth, tallies = rows.samples.label[held_out], []
    for trial in trials:
        fits = zip(trial.fits.items(), members, strict=True)
        votes = {name: variants[fit.variant] for (name, fit), variants in fits}
        blend = Blend(**blend_candidates(list(votes), trial.settings.features)[0])
        tallies.append(tally(blend.mix(votes, track, shares).answer[truth >= 0], truth[truth >= 0]))
    return tallies
