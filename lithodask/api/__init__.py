"""What notebooks and scripts call. Each function takes a config's path, or a mapping like one."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from lithodask.api.arguments import ConfigSource, Names, Paths, as_list, config_of, job_of
from lithodask.commands import run as run_stage
from lithodask.config.learning import is_model_file
from lithodask.config.schema import Config
from lithodask.errors import ConfigError, LithodaskError
from lithodask.job import Job, store_of
from lithodask.project.electrofacies import electrofacies_rows
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.summary import model_warnings
from lithodask.settings import suggest
from lithodask.store.dataset import Dataset, WellKey
from lithodask.store.frames import as_frame
from lithodask.store.layout import Store

if TYPE_CHECKING:
    import dask.dataframe as dd
    from distributed import Client

    from lithodask.commands.export import Exported
    from lithodask.project.explain import Explanation
    from lithodask.project.predict_frame import TrainedModel


def _existing_store(config: Config) -> Store:
    if not (store := store_of(config)).check():
        raise LithodaskError(f"there is no store at {store.folder.shown} yet: run the config first")
    return store


def _check_known(kind: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise ConfigError(f"there is no {kind} '{name}'; {suggest(str(name), list(known))}")


def run(
    config: ConfigSource,
    *,
    client: Client | None = None,
    stages: Names = None,
    prune: bool = False,
    retrain: bool = False,
    refit_electrofacies: Names = None,
) -> run_stage.RunResult:
    """Bring the store up to date, on `client` or else on the config's cluster.

    What was left out is in the outcome's `problems`, and raises nothing.
    """
    every = list(run_stage.STAGES)
    asked = as_list(stages or every)
    _check_known("stage", asked, every)
    if refit_electrofacies and "train" not in asked:
        raise ConfigError("refit_electrofacies needs the stage `train`")
    with job_of(config, client, prune) as job:
        job.retrain, job.refit_electrofacies = retrain, as_list(refit_electrofacies or [])
        return run_stage.run(job, [stage for stage in every if stage in asked])


def export(
    config: ConfigSource,
    to: str | os.PathLike[str],
    *,
    format: str = "las",
    net: Names = None,
    depth_unit: str | None = None,
    probabilities: bool | None = None,
    results_only: bool | None = None,
    min_thickness: float | None = None,
    min_confidence: float | None = None,
    with_samples: bool = False,
    client: Client | None = None,
) -> Exported:
    """Write `las` or `model` files, or the tables of another `format` of `lithodask export`.

    `net` takes the place of `lithology.net`, and the other options that of the config's `export`.
    """
    from lithodask.commands import export as export_stage

    with job_of(config, client) as job:
        return export_stage.export(
            job,
            format,
            os.fspath(to),
            None if net is None else as_list(net),
            with_samples,
            depth_unit=depth_unit,
            probabilities=probabilities,
            results_only=results_only,
            min_thickness=min_thickness,
            min_confidence=min_confidence,
        )


def _paths(given: Paths) -> list[str]:
    paths = [given] if isinstance(given, str | os.PathLike) else given or ()
    return [os.fspath(path) for path in paths]


def apply(
    model: str | os.PathLike[str],
    files: Paths,
    to: str | os.PathLike[str],
    *,
    format: str = "parquet",
    tops: Paths = None,
    surveys: Paths = None,
    well_heads: Paths = None,
    depth_unit: str | None = None,
    probabilities: bool | None = None,
    results_only: bool | None = None,
    **settings: Any,
) -> Exported:
    """Answer for the wells in some files with a model file, and write a file for each.

    It takes no config. `settings` are those of an input, such as `units` and `columns`.
    """
    from lithodask.commands import apply as apply_stage

    tables = {"tops": _paths(tops), "surveys": _paths(surveys), "well_heads": _paths(well_heads)}
    return apply_stage.apply(
        os.fspath(model),
        _paths(files),
        os.fspath(to),
        format,
        tables,
        settings,
        depth_unit=depth_unit,
        probabilities=probabilities,
        results_only=results_only,
    )


def read_zones(
    config: ConfigSource,
    *,
    net: Names = None,
    depth_unit: str | None = None,
    client: Client | None = None,
) -> pd.DataFrame:
    """The table that `export` writes as zones.csv. `attrs["notes"]` says what was left out."""
    from lithodask.commands.export import settings_with
    from lithodask.exports.selection import fields_to_export
    from lithodask.exports.zone_table import zone_table

    with job_of(config, client) as job:
        _existing_store(job.config)
        fields = fields_to_export(job)
        unit = settings_with(job.config, depth_unit=depth_unit).depth_unit or "m"
        table = zone_table(job, fields, unit, None if net is None else as_list(net))
    return _with_notes(as_frame(table.as_arrow()), job)


def _with_notes(frame: pd.DataFrame, job: Job) -> pd.DataFrame:
    frame.attrs["notes"] = [f"{problem.subject}: {problem.reason}" for problem in job.problems]
    return frame


def what_to_describe(
    config: ConfigSource, *, depth_unit: str | None = None, client: Client | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The wells, and the intervals, whose labels would add most, as `describe` exports them.

    The `attrs["notes"]` of each say what was left out.
    """
    from lithodask.commands.export import settings_with
    from lithodask.exports.describe import tables_to_describe
    from lithodask.exports.selection import fields_to_export

    with job_of(config, client) as job:
        _existing_store(job.config)
        fields = fields_to_export(job)
        unit = settings_with(job.config, depth_unit=depth_unit).depth_unit or "m"
        tables = tables_to_describe(job, fields, unit).values()
    wells, intervals = (_with_notes(pd.DataFrame(rows, columns=head), job) for head, rows in tables)
    return wells, intervals


def read_electrofacies(config: ConfigSource, field: str | None = None) -> pd.DataFrame:
    """A row for each of a field's electrofacies: its hint, its log signature, and its labels."""
    settings = config_of(config)
    store = _existing_store(settings)
    return pd.DataFrame(electrofacies_rows(store, _one_field(Fields(settings, store), field)))


def _one_field(fields: Fields, name: str | None) -> Field:
    if name is None and len(fields.by_name) != 1:
        raise ConfigError(f"name the field; the store has {', '.join(fields.by_name) or 'none'}")
    name = next(iter(fields.by_name)) if name is None else name
    _check_known("field", [name], list(fields.by_name))
    return fields.by_name[name]


def _select(keys: Sequence[WellKey], fields: Names, wells: Names) -> list[WellKey]:
    for place, (kind, names) in enumerate({"field": fields, "well": wells}.items()):
        if names is not None:
            _check_known(kind, as_list(names), sorted({key[place] for key in keys}))
            wanted = set(as_list(names))
            keys = [key for key in keys if key[place] in wanted]
    if not keys:
        raise LithodaskError("there is no well to read: run the config first")
    return sorted(keys)


def _well_frame(key: WellKey, dataset: Dataset, columns: list[str] | None = None) -> pd.DataFrame:
    return as_frame(dataset.read(key, columns))


def _read(
    dataset: Dataset, fields: Names, wells: Names, columns: Names, lazy: bool
) -> pd.DataFrame | dd.DataFrame:
    keys = _select(list(dataset.scan().entries), fields, wells)
    empty = dataset.read(keys[0]).slice(0, 0)
    names = as_list(columns or empty.column_names)
    _check_known("column", names, empty.column_names)
    if not lazy:
        return as_frame(pa.concat_tables(dataset.read(key, names) for key in keys))
    import dask.dataframe as dd

    return dd.from_map(_well_frame, keys, dataset=dataset, meta=as_frame(empty))[names]


def read_wells(
    config: ConfigSource,
    *,
    fields: Names = None,
    wells: Names = None,
    columns: Names = None,
    lazy: bool = False,
) -> Any:
    """Rows of `wells/` as a pandas frame or, if `lazy`, a Dask frame with a partition per well."""
    stored = _existing_store(config_of(config)).wells
    frame = _read(stored, fields, wells, columns, lazy)
    if isinstance(frame, pd.DataFrame):  # a model of another zone must move the coordinates
        entries = stored.scan().entries
        located = [
            key
            for key in _select([*entries], fields, wells)
            if "well_x" in entries[key].record.digests
        ]
        frame.attrs["utm_zones"] = {key[0]: entries[key].record.utm_zone for key in located}
    return frame


def read_predictions(
    config: ConfigSource,
    *,
    fields: Names = None,
    wells: Names = None,
    columns: Names = None,
    lazy: bool = False,
) -> Any:
    """Rows of `predictions/`, in the manner and order of `read_wells`."""
    settings = config_of(config)
    store = _existing_store(settings)
    frame = _read(store.predictions, fields, wells, columns, lazy)
    if isinstance(frame, pd.DataFrame):
        warned = model_warnings(Fields(settings, store), store)
        frame.attrs["notes"] = [
            f"field {f}: {warned[f].reason}" for f in as_list(fields or [*warned]) if f in warned
        ]
    return frame


def load_model(config: ConfigSource, field: str | None = None) -> TrainedModel:
    """The model that `predict` uses for a field, which needs no naming if it is the only one.

    In place of a config, it takes a `.lithodask` file, which holds one model.
    """
    from lithodask.project.predict_frame import TrainedModel

    if not isinstance(config, Mapping):
        location = os.path.expanduser(config)
        if is_model_file(location):
            if field is not None:
                raise ConfigError("a model file holds one model, so it takes no field")
            return TrainedModel.open(location)
    settings = config_of(config)
    fields = Fields(settings, _existing_store(settings))
    name = _one_field(fields, field).name
    warning = model_warnings(fields, store_of(settings)).get(name)
    notes = [warning.reason] if warning else []
    return TrainedModel.load(fields.model_for(fields.by_name[name]), settings, name, notes)


def explain(
    config: ConfigSource,
    well: str,
    top: float,
    base: float | None = None,
    *,
    field: str | None = None,
    lithology: str | None = None,
) -> Explanation:
    """What pushed an interval towards its answer, or towards `lithology`, and the most similar
    labelled intervals in other wells. Depths are in metres."""
    from lithodask.commands.explain import explain

    return explain(Job(config_of(config)), well, top, base, field, lithology)
