"""The best trials of each field, as a table and as a config for `run`."""

import json
from typing import Any

import numpy as np
import yaml

from lithodask.config.learning import Learning
from lithodask.config.load import assign
from lithodask.config.schema import Config, merged, public_config
from lithodask.experiments.contenders import members_of
from lithodask.experiments.results import TextTable
from lithodask.experiments.sweep.space import GENERAL, make_trial
from lithodask.settings import differences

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
    """What the best trial changes in a field's settings, and a note if `run` cannot fit it."""
    winner = best_first[0][0]
    best = next((rows[0] for rows in best_first if members_of(rows[0]["model"], settings)), winner)
    parameters = json.loads(best["parameters"])
    trial = make_trial(best["model"], parameters, settings).settings.model_dump(mode="json")
    members = members_of(best["model"], settings)
    trial["search"] = {name: trial["search"][name] for name in members}
    if not trial["features"]["context"]:  # nothing is then smoothed or balanced
        del trial["features"]["smoothing"], trial["features"]["balance"]
    own = differences(trial, settings.model_dump(mode="json"))
    if members_of(winner["model"], settings):
        return own, ""
    note = f"`run` cannot fit {winner['model']}, so the config has "
    if members:
        return own, note + f"the best trial of {best['model']}"
    swept: dict[str, Any] = {}
    for name in parameters:
        section, _, key = name.partition(".")
        if section in GENERAL:
            assign(swept, name, trial[section][key] if key else trial[section])
    return swept, note + "only its curve, feature and outlier settings"


def winner_config(config: Config, winners: dict[str, dict[str, Any]]) -> str:
    """The user's own settings with the winners' changes, and with no credentials."""
    settings = public_config(config, only_given=True)
    settings.pop("sweep", None)
    for name, own in winners.items():
        given = settings.setdefault("fields", {}).get(name, {})
        # With either of these the field would train no model, and the winner would go unused.
        kept = {key: value for key, value in given.items() if key not in ("model_from", "model_id")}
        settings["fields"][name] = merged(kept, own)
    heading = f"# The best trial of the sweep '{config.sweep.name}' for each field.\n"
    return heading + yaml.safe_dump(
        settings, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
