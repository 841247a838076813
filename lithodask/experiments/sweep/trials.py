"""Scoring fixed settings on a field's folds. Trials that can share forests or kernels do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lithodask.config.learning import Learning
from lithodask.digests import derive_seed, digest
from lithodask.experiments.contenders import as_seen_by, baseline_rows, members_of
from lithodask.models import KINDS
from lithodask.models.answer import Blend
from lithodask.models.base import Prediction
from lithodask.models.within_beds import predict_within_beds
from lithodask.training.blending import blend_candidates, tally_blends
from lithodask.training.cross_validation import Folds, Removal, Split

BLEND_SETTINGS = {"mix", "smoothing", "balance", "rare_odds"}
"""Those of `features` that change no fit."""


@dataclass(frozen=True)
class Trial:
    model: str
    settings: Learning
    """With one value where `run` would tune among several."""
    library: dict[str, Any]
    """The parameters of another library's model."""

    @cached_property
    def data(self) -> str:
        """Equal for trials whose models see the same features and rows."""
        shared = self.settings.model_dump(
            exclude={"models": True, "search": True, "features": BLEND_SETTINGS}
        )
        if not shared["outliers"]["contamination"][0]:
            del shared["outliers"]["neighbors"]
        return digest(shared)

    @cached_property
    def fits(self) -> dict[str, "Fit"]:
        """What decides each member's predictions."""
        search, fits = self.settings.search.model_dump(), {}
        for name in members_of(self.model, self.settings) or [self.model]:
            own = dict(search[name]) if name in KINDS else {**search, "library": self.library}
            free = [
                own.pop(setting)
                for setting in (KINDS[name].shared_parameters if name in KINDS else ())
            ]
            fits[name] = Fit(digest(name, self.data, own), digest(free))
        return fits


class Fit(NamedTuple):
    family: str
    """Equal for fits that one forest, kernel or model can serve."""
    variant: str


def _own_predictions(
    folds: Folds, name: str, trials: Sequence[Trial], split: Split
) -> list[Prediction]:
    kind, options = KINDS[name], folds.options(split)
    wells, queries = folds.training(split), folds.held_out(split.fold)
    candidates = [trial.settings.search.of(name).first for trial in trials]
    by_level: list[dict[int, Prediction]] = []
    for level in kind.levels(options.groups):
        own, seed = level.select(wells), kind.seed_of(options, level.name)
        arguments = trials[0].settings.search.of(name), candidates, level.options(options), seed
        by_level.append(dict(kind.predict_candidates(own, queries, *arguments)) if len(own) else {})
    found = [
        kind.join_levels(options.groups, [level.get(at) for level in by_level])
        for at in range(len(trials))
    ]
    if not options.context:
        return found
    # It saves nothing here, but a trial must score as a run with its settings would.
    return [predict_within_beds(own.__getitem__, queries, kind.is_mixed) for own in found]


def _library_prediction(folds: Folds, trial: Trial, split: Split) -> Prediction:
    from lithodask.experiments.baselines import Baseline

    seen = folds.wells(baseline_rows(folds, trial.model, trial.settings, split), split.fold)
    model = Baseline(trial.model, trial.library, derive_seed(folds.seed, trial.model))
    found = model.fit(seen.features, seen.label).predict(folds.held_out(split.fold).features)
    return Prediction(np.eye(len(folds.data.classes.names), dtype=np.float32)[found], found)


def member_predictions(
    folds: Folds, name: str, trials: Sequence[Trial], fold: int
) -> dict[str, Prediction]:
    """One family's predictions of one fold, for the variant of each trial."""
    first, outliers = trials[0], trials[0].settings.outliers
    split = Split(fold, Removal(outliers.neighbors[0], outliers.contamination[0]))
    folds = replace(folds, data=as_seen_by(first.model, folds.data))
    if name in KINDS:
        found = _own_predictions(folds, name, trials, split)
    else:
        found = [_library_prediction(folds, first, split)]
    return {trial.fits[name].variant: own for trial, own in zip(trials, found, strict=True)}


def blend_tallies(
    folds: Folds, trials: Sequence[Trial], fold: int, *members: dict[str, Prediction]
) -> list[list[float]]:
    """Each trial's `tally` on a fold, from `member_predictions` for each of its members."""
    blends = []
    for trial in trials:
        fits = zip(trial.fits.items(), members, strict=True)
        predictions = {name: variants[fit.variant] for (name, fit), variants in fits}
        blend = Blend(**blend_candidates(list(predictions), trial.settings.features)[0])
        blends.append((predictions, blend))
    return tally_blends(folds, fold, blends)
