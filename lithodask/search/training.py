"""From a study to a field's model: tune, fit, and score on held-out folds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.cluster.tasks import Pending
from lithodask.config.learning import Learning
from lithodask.learn.arrays import Array
from lithodask.learn.classes import Classes
from lithodask.learn.field_model import FieldModel
from lithodask.search.held_out import (
    HeldOut,
    blend_candidates,
    fold_queries,
    score_blends,
    settle_blend,
    usual_curves,
    vote_on_fold,
)
from lithodask.search.models import KINDS
from lithodask.search.outliers import best_removal, removal_of, search_outliers
from lithodask.search.rows import Rows, Split
from lithodask.search.scoring import Trials, score_answers
from lithodask.search.study import Study


@dataclass(frozen=True)
class Member:
    trials: dict[str, Trials]
    model: Pending
    folds: list[Pending]


@dataclass(frozen=True)
class Trained:
    model: Pending
    held_out: Pending
    summary: dict[str, Any]


def step_count(settings: Learning) -> int:
    """How often `train_field` calls `advance`."""
    return len(settings.models) + 2


def _chosen(trials: dict[str, Trials], without: int | None = None) -> dict[str, Any]:
    return {part: scored.best(without) for part, scored in trials.items()}


def _train_member(
    study: Study, settings: Learning, name: str, outliers: Trials, queries: list[Pending]
) -> Member:
    kind, tasks, table = KINDS[name], study.tasks, study.table
    removal = removal_of(study, best_removal(outliers))
    trials = kind.tune(study, settings.search, removal)

    def vote(fold: int) -> Pending:
        # Parameters come from the other folds, or the best of many would flatter this one.
        split = Split(fold, removal_of(study, best_removal(outliers, fold)))
        model = kind.fit(study, settings.search, _chosen(trials, fold), split)
        return tasks.submit(
            vote_on_fold,
            model,
            queries[fold],
            table.features,
            study.rows,
            fold,
            table.recipe,
            table.shaping,
        )

    folds = [tasks.kept(f"held-out-{name}-{fold}", vote, fold) for fold in study.folds]
    whole = Split(removal=removal)
    model = tasks.kept(f"model-{name}", kind.fit, study, settings.search, _chosen(trials), whole)
    return Member(trials, model, folds)


def _summarise(
    held_out: HeldOut,
    rows: Rows,
    split: Split,
    classes: Classes,
    wells: list[str],
    costs: Array | None,
) -> dict[str, Any]:
    truth, well = rows.samples.label[held_out.rows], rows.samples.well[held_out.rows]
    scores = score_answers(held_out.answer, truth, classes, well, wells, held_out.confidence, costs)
    right = np.bincount(held_out.fold, held_out.answer == truth)
    members = held_out.member_answers.items()
    training = len(rows.training(Split()))
    return {
        "blend": vars(held_out.blend),
        "training_samples": training,
        "outliers_removed": training - len(rows.training(split)),
        "importance": held_out.importance,
        "held_out": {
            **scores,
            "fold_accuracy": (right / np.maximum(1, np.bincount(held_out.fold))).tolist(),
            "model_accuracy": {name: float((answer == truth).mean()) for name, answer in members},
        },
    }


def _field_model(held_out: HeldOut, parts: dict[str, Any]) -> FieldModel:
    return FieldModel(blend=held_out.blend, **parts)


def train_field(
    study: Study,
    settings: Learning,
    costs: Array | None,
    advance: Callable[[], None] = lambda: None,
) -> Trained:
    tasks, table = study.tasks, study.table
    outliers = search_outliers(study, settings.outliers.neighbors, settings.outliers.contamination)
    advance()
    queries = [tasks.submit(fold_queries, dict(vars(table)), study.rows, f) for f in study.folds]
    members = {}
    for name, member in tasks.side_by_side(
        lambda name: _train_member(study, settings, name, outliers, queries), settings.models
    ):
        members[name] = member
        advance()

    results = [{name: members[name].folds[f] for name in settings.models} for f in study.folds]
    candidates = blend_candidates(settings.models, settings.features)
    scored = [
        tasks.submit(score_blends, study.rows, f, results[f], candidates) for f in study.folds
    ]
    blends = Trials(candidates, np.stack(tasks.result(scored), axis=1))
    held_out = tasks.submit(settle_blend, study.rows, results, blends, costs)
    model = tasks.submit(
        _field_model,
        held_out,
        {
            "recipe": table.recipe,
            "classes": table.classes,
            "class_shares": tasks.submit(Rows.class_shares, study.rows, study.class_count),
            "shaping": table.shaping,
            "reference": table.reference,
            "neighbors": max(table.neighbors),
            "usual_curves": tasks.submit(usual_curves, table.has_curve, table.recipe, study.rows),
            "members": {name: members[name].model for name in settings.models},
            "costs": costs,
        },
    )

    removal = best_removal(outliers)
    split = Split(removal=removal_of(study, removal))
    summary = tasks.call(_summarise, held_out, study.rows, split, table.classes, table.wells, costs)
    summary["validation"] = vars(study.folding)
    summary["chosen"] = {
        "outliers": removal,
        **{name: _chosen(members[name].trials) for name in settings.models},
        "blend": summary.pop("blend"),
    }
    summary["searches"] = {
        "outliers": outliers.summary(),
        **{
            name: {part: trials.summary() for part, trials in members[name].trials.items()}
            for name in settings.models
        },
        "blend": blends.summary(),
    }
    advance()
    return Trained(model, held_out, summary)
