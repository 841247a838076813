"""The best trials of each field, as a table and as a config for `run`."""

import json
from typing import Any

import numpy as np
import yaml

from lithodask.config.learning import Learning
from lithodask.config.schema import Config
from lithodask.search.contenders import members_of
from lithodask.stages.experiments import TextTable
from lithodask.stages.record import public_config
from lithodask.stages.sweep.space import make_trial

_SHOWN = 10

Seeds = list[dict[str, Any]]
"""One trial's row for each seed."""


def ranked(tried: list[Seeds]) -> list[Seeds]:
    sound = [rows for rows in tried if not any(row["error"] for row in rows)]
    return sorted(sound, key=lambda rows: -np.mean([row["accuracy"] for row in rows]))


def leaderboard(field: str, best_first: list[Seeds]) -> TextTable:
    lines = [
        [
            str(place),
            f"{np.mean([row['accuracy'] for row in rows]):.4f}",
            f"{np.std([score for row in rows for score in row['fold_accuracy']]):.4f}",
            f"{np.mean([row['seconds'] for row in rows]):.2f}",
            rows[0]["model"],
            ", ".join(f"{name}={v}" for name, v in json.loads(rows[0]["parameters"]).items()),
        ]
        for place, rows in enumerate(best_first[:_SHOWN], start=1)
    ]
    title = f"The best of {len(best_first):,} trials (the top score is flattered by being chosen)"
    header = ["", "Accuracy", "Spread over folds", "Seconds", "Model", "Settings"]
    return TextTable(field, title, header, lines)


def winning_settings(best_first: list[Seeds], settings: Learning) -> tuple[dict[str, Any], str]:
    """A field's settings for `run`, and a note if the best trial is not one that it can fit."""
    winner = best_first[0][0]
    best = next((rows[0] for rows in best_first if members_of(rows[0]["model"], settings)), winner)
    trial = make_trial(best["model"], json.loads(best["parameters"]), settings)
    own = trial.settings.model_dump(mode="json", exclude={"seed", "validation"})
    if members_of(winner["model"], settings):
        return own, ""
    note = f"`run` cannot fit {winner['model']}, so the config has "
    if best is not winner:
        return own, note + f"the best trial of {best['model']}"
    general = {name: own[name] for name in ("curves", "features", "outliers")}
    return general, note + "only its feature and outlier settings"


def winner_config(config: Config, winners: dict[str, dict[str, Any]]) -> str:
    """Credentials stay out of it, as out of everything in the store."""
    settings = {k: v for k, v in public_config(config).items() if k in config.model_fields_set}
    settings.pop("sweep", None)
    for name, own in winners.items():
        kept = settings.setdefault("fields", {}).get(name, {})
        borrowed = ("model_from", "model_id")
        settings["fields"][name] = {k: v for k, v in kept.items() if k not in borrowed} | own
    heading = f"# The best trial of the sweep '{config.sweep.name}' for each field.\n"
    return heading + yaml.safe_dump(
        settings, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
