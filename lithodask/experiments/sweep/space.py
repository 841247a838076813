"""The settings that a sweep ranges over, and the trial that each choice of them makes."""

import math
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.config.experiments import Range, Sweep
from lithodask.config.learning import Features, Learning
from lithodask.config.load import assign, check_section
from lithodask.config.schema import Config
from lithodask.errors import ConfigError
from lithodask.experiments.contenders import members_of
from lithodask.experiments.sweep.trials import Trial
from lithodask.models import KINDS
from lithodask.settings import suggest, typed

Point = tuple[int, ...]
"""Which model, then which value of each setting."""

_OWN_SETTINGS = [
    "curves",
    *(f"features.{name}" for name in Features.model_fields if name != "mix"),
    *(f"outliers.{name}" for name in ("neighbors", "contamination", "max_reference")),
    *(
        f"{kind.name}.{name}"
        for kind in KINDS.values()
        for name in kind.Settings.model_fields
        if name not in ("population", "generations", "stall")  # a trial searches for nothing
    ),
]
GENERAL = ("curves", "features", "outliers")
_REAL_VALUED = (
    "sigma",
    "C",
    "smoothing",
    "balance",
    "learning_rate",
    "alpha",
    "contamination",
    "rare_odds",
    "reduced_copies",
)


def _typed(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_typed, value)]
    return {"yes": True, "no": False}.get(str(value).lower(), typed(value))


def _values(name: str, choice: Range | list, strategy: str) -> list[Any]:
    if name != "curves":
        return (
            _range_values(name, choice, strategy) if isinstance(choice, Range) else _typed(choice)
        )
    if not isinstance(choice, list) or not all(isinstance(each, list) for each in choice):
        raise ConfigError("sweep.parameters: `curves` is a list of lists, as in [[GR], [GR, DT]]")
    return choice


def _range_values(name: str, span: Range, strategy: str) -> list[Any]:
    spaced = np.geomspace if span.log else np.linspace
    values = spaced(span.low, span.high, span.steps or (5 if strategy == "grid" else 64))
    is_count = span.low.is_integer() and span.high.is_integer() and span.high > 1
    if is_count and name.rpartition(".")[2] not in _REAL_VALUED:
        return sorted({round(value) for value in values.tolist()})
    return sorted({float(f"{value:.4g}") for value in values})


def _sections(model: str, settings: Learning) -> list[str]:
    """The sections of settings that bear on a model."""
    return [*GENERAL, *(members_of(model, settings) or ["svm" if model == "grid_svm" else model])]


def _known_settings(models: list[str], settings: Learning) -> list[str]:
    sections = {section for model in models for section in _sections(model, settings)}
    known = [name for name in _OWN_SETTINGS if name.partition(".")[0] in sections]
    for model in models:
        if not members_of(model, settings) and model != "grid_svm":
            from lithodask.experiments.baselines import library_model

            known += [f"{model}.{name}" for name in library_model(model, 0).get_params()]
    return known


def _pinned(settings: Learning) -> dict[str, Any]:
    """The first of each list that `run` would tune among, and the middle of each range."""
    pinned = settings.model_dump(include=set(Learning.model_fields))
    for section in (pinned["outliers"], pinned["features"], *map(pinned["search"].get, KINDS)):
        section.update({name: v[:1] for name, v in section.items() if isinstance(v, list)})
    for kind in KINDS:
        for name, ends in settings.search.of(kind).ranges.items():
            pinned["search"][kind][name] = [float(f"{math.prod(ends) ** 0.5:.4g}")] * 2
    return pinned


def _check_library_value(model: str, name: str, value: Any) -> None:
    """Libraries check their parameters only as they fit, so this fits a few made-up rows."""
    from lithodask.experiments.baselines import Baseline

    features = np.random.default_rng(0).normal(size=(40, 2))
    try:
        with warnings.catch_warnings(action="ignore"):
            Baseline(model, {name.partition(".")[2]: value}).fit(features, np.arange(40) % 2)
    except Exception as error:
        # Any other error may come of these rows, or of a setting that is swept along with it.
        if type(error).__name__ in ("InvalidParameterError", "XGBoostError", "TypeError"):
            raise ConfigError(f"sweep.parameters: {name}: {str(error).splitlines()[0]}") from None


def _check_values(model: str, name: str, values: list[Any], config: Config) -> None:
    """Raises ConfigError for a value with which no field could be tried."""
    if name not in _OWN_SETTINGS:
        # A library's limits are ranges, so of many numbers the least and the greatest will do.
        numbers = [[v for v in values if type(v) is kind] for kind in (int, float)]
        ends = [end(own) for own in numbers if own for end in (min, max)]
        for value in [*set(ends), *(v for v in values if type(v) not in (int, float))]:
            _check_library_value(model, name, value)
        return
    every = [config, *map(config.settings_for, config.fields)]
    curves = {curve.casefold() for settings in every for curve in settings.curves}
    coordinates = {None, *(settings.features.coordinates for settings in every)}
    for value in values:
        tried = make_trial(model, {name: value}, config).settings
        if value is None and name not in ("extra_trees.max_depth", "features.coordinates"):
            fault = "none is not one of its values"
        elif isinstance(value, list) and name not in ("curves", "features.coordinates"):
            fault = f"{value} is a list, and a trial takes one value"
        elif lacking := [curve for curve in tried.curves if curve.casefold() not in curves]:
            fault = f"{', '.join(lacking)} must be in the config's `curves`"
        elif tried.features.coordinates not in coordinates:
            fault = "it can be only the config's own, or null"
        else:
            continue
        raise ConfigError(f"sweep.parameters: {name}: {fault}")


@dataclass(frozen=True)
class Space:
    models: list[str]
    values: dict[str, list[Any]]
    shapes: list[tuple[int, ...]]
    """For each model, how many values each setting has; one, where it has no bearing."""

    @classmethod
    def of(cls, sweep: Sweep, settings: Config) -> "Space":
        """Raises ConfigError for a setting or a value that cannot be tried."""
        models: list[str] = list(dict.fromkeys(sweep.models))
        known, values = _known_settings(models, settings), {}
        for given, choice in sweep.parameters.items():
            if (name := given.removeprefix("search.")) not in known:
                raise ConfigError(
                    f"sweep.parameters: '{given}' is not a setting of {' or '.join(models)};"
                    f" {suggest(name, known)}"
                )
            values[name] = _values(name, choice, sweep.strategy)
            model = next(m for m in models if name.partition(".")[0] in _sections(m, settings))
            _check_values(model, name, values[name], settings)
        if not values and len(models) == 1:
            raise ConfigError(
                "sweep.parameters: name the settings to try, such as"
                " {extra_trees.max_depth: [5, 10, 20]}"
            )
        shapes = [
            tuple(len(v) if name.partition(".")[0] in sections else 1 for name, v in values.items())
            for sections in (_sections(model, settings) for model in models)
        ]
        return cls(models, values, shapes)

    def parameters(self, point: Point, settings: Learning) -> dict[str, Any]:
        """Those of the point's values that bear on its model."""
        sections = _sections(self.models[point[0]], settings)
        chosen = zip(self.values.items(), point[1:], strict=True)
        return {name: v[at] for (name, v), at in chosen if name.partition(".")[0] in sections}


def make_trial(model: str, parameters: dict[str, Any], settings: Learning) -> Trial:
    """Raises ConfigError for a value that the config would refuse too."""
    own, library = _pinned(settings), {}
    for name, value in parameters.items():
        section, _, key = name.partition(".")
        if name not in _OWN_SETTINGS:
            library[key] = value
        elif name == "curves":
            spelled = {curve.casefold(): curve for curve in settings.curves}
            own[name] = [spelled.get(str(curve).casefold(), curve) for curve in value]
        elif section in KINDS and key in settings.search.of(section).ranges:
            if type(value) not in (int, float) or value <= 0:
                raise ConfigError(f"sweep.parameters: {name}: {value} is not a number above 0")
            assign(own, f"search.{name}", [value, value])
        else:
            if section in KINDS and key in settings.search.of(section).grid:
                value = [value]  # None is then a depth, not a blank
            assign(own, name if section in GENERAL else f"search.{name}", value)
    if model == "extra_trees":
        own["lithology"]["groups"] = {}
    own["models"] = members_of(model, settings) or own["models"]
    mix = {m: w for m, w in (own["features"]["mix"] or {}).items() if m in own["models"]}
    own["features"]["mix"] = (
        (mix or dict.fromkeys(own["models"], 1)) if model == "lithodask" else None
    )
    try:
        checked = check_section(Learning, own, origin="sweep.parameters")
    except ConfigError as refusal:  # named as the sweep names it, not as one value of a list
        raise ConfigError(re.sub(r"\bsearch\.|\.0(?=:)", "", str(refusal))) from None
    if model == "grid_svm":
        library = checked.search.of("svm").first
    return Trial(model, checked, library)
