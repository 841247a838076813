"""One well outside a store: from a file or an object, with its tops, survey and head."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lithodask.config.inputs import Input
from lithodask.config.load import check_section
from lithodask.config.model_file import ReaderSettings
from lithodask.errors import InputError, explain
from lithodask.ingest.carried_settings import Settings, fitted_settings
from lithodask.ingest.compose import compose_runs
from lithodask.ingest.readers.files import Contents, on_its_own, read_runs
from lithodask.ingest.readers.frames import read_table, sample_of_each_row
from lithodask.ingest.readers.objects import table_of, table_of_frame
from lithodask.ingest.runs.layout import FORMATIONS
from lithodask.ingest.runs.rules import Kind, Needs, Rules
from lithodask.ingest.runs.run import Run
from lithodask.ingest.runs.table import RawTable
from lithodask.ingest.updates.build import in_schema
from lithodask.redaction import without_secrets
from lithodask.store.files import open_location
from lithodask.wells.identity import Identity, WellFinder
from lithodask.wells.location import COORDINATES
from lithodask.wells.reprojection import reprojected
from lithodask.wording import listed


@dataclass(frozen=True)
class SingleWell:
    identity: Identity
    samples: pa.Table
    """With the columns of `wells/`."""
    index: pd.Index
    """Of the rows that were given; for a file, the depths in metres."""
    sample_of_row: np.ndarray
    """For each of those rows; -1 if it has no depth."""
    notes: list[str]


def _identities(contents: Contents) -> list[Identity]:
    return [run.identity for run in contents.runs] + [lost.identity for lost in contents.left_out]


@dataclass(frozen=True)
class WellReader:
    """Reads wells as a model's own were read."""

    reading: ReaderSettings
    utm_zone: str
    storage_options: dict[str, Any]

    def rules(self, kind: Kind, settings: Settings) -> Rules:
        source = check_section(Input, {**settings, "path": "memory"}, origin=kind)
        needs = Needs(tuple(self.reading.curves), self.reading.coordinates or ())
        return Rules(source, needs, {}, self.reading.aliases, self.reading.catalogue, kind)

    def contents(self, given: str | RawTable, kind: Kind, settings: Settings) -> Contents:
        """Of a file or a table, with just these settings."""
        if isinstance(given, RawTable):
            return read_table(given, self.rules(kind, settings))
        try:
            fs, path = open_location(given, self.storage_options)
            with fs.open(path, "rb") as file:
                return read_runs(file, path, self.rules(kind, settings))
        except (InputError, OSError, ValueError) as error:
            raise InputError(f"cannot read {without_secrets(given)}: {explain(error)}") from None

    def _read(self, given: str | RawTable, kind: Kind, own: Settings) -> tuple[Contents, Rules]:
        fitted = fitted_settings(self.reading, kind, own, lambda s: self.contents(given, kind, s))
        contents = self.contents(given, kind, fitted.settings)
        for note in fitted.notes:
            contents.notes.add(note)
        return contents, self.rules(kind, fitted.settings)

    def _runs_for(self, well: Run, name: Identity, given: Any, kind: Kind) -> Contents:
        """The part of a table of tops, surveys or heads that is of this well."""
        if isinstance(given, Mapping) and kind == "tops":
            given = pd.DataFrame({"formation": [*given], "top": [*given.values()]})
        if not isinstance(given, pd.DataFrame | str | os.PathLike):
            raise InputError(f"`{kind}` takes a DataFrame or a path, not a {type(given).__name__}")
        source = table_of_frame(given) if isinstance(given, pd.DataFrame) else os.fspath(given)
        contents = self._read(source, kind, {})[0]
        every = _identities(contents)
        names = listed(sorted({one.well for one in every}), 6)
        finder = WellFinder({name: ("", name.well)})
        own = {one for one in every if finder.find(replace(one, field=""))}
        is_guess = not name.well or all(run.name_is_guess for run in contents.runs)
        if not own and is_guess and len(set(every)) == 1:
            own = set(every)
        if not own:
            which = f"none of them is {name.well}" if name.well else "the logs name no well"
            raise InputError(f"`{kind}` is of {names}, and {which}; give its name as `well`")
        for error in (one.error for one in contents.left_out if one.identity in own):
            raise InputError(f"`{kind}`: {error}")
        contents.runs = [run for run in contents.runs if run.identity in own]
        for other in {run.depth_kind for run in contents.runs} - {"", well.depth_kind}:
            raise InputError(f"`{kind}` has depths in {other}, and the logs in {well.depth_kind}")
        if contents.notes.losses:
            raise InputError(f"`{kind}`: {contents.notes.losses[0]}")
        return contents

    def _zone_of(self, frame: pd.DataFrame, run: Run) -> str:
        """That of its `well_x` and `well_y`: as `read_wells` noted it, or else the model's."""
        zones = frame.attrs.get("utm_zones", {})
        if len({*zones.values()}) == 1:
            return next(iter(zones.values()))
        return zones.get(run.identity.field, self.utm_zone)

    def read(
        self, given: Any, own: Settings, tables: Mapping[Kind, Any], name: str | None = None
    ) -> SingleWell:
        """From a path, a data frame, or a lasio or welly object. Raises InputError.

        `own` are the user's settings for it, and `name` is its name in the `tables`.
        """
        is_file = isinstance(given, str | os.PathLike)
        source, frame = (os.fspath(given), pd.DataFrame()) if is_file else table_of(given)
        shown = without_secrets(source) if isinstance(source, str) else "the frame"
        reader = self
        if self.reading.coordinates and set(COORDINATES) <= set(frame.columns):  # of `read_wells`
            reading = self.reading.model_copy(update={"coordinates": COORDINATES})
            reader = replace(self, reading=reading)
        named = {level: level for level in FORMATIONS if level in frame}
        own = own | {"columns": named | own.get("columns", {})}
        contents, rules = reader._read(source, "inputs", own)
        wells = sorted({one.well for one in _identities(contents)})
        if len(wells) != 1:
            raise InputError(f"{shown} must hold one well, and it holds {listed(wells) or 'none'}")
        for lost in on_its_own(contents, rules).left_out:
            raise InputError(f"cannot read {shown}: {lost.error}") if is_file else lost.error

        first, notes, runs = contents.runs[0], contents.notes, {}
        identity = first.identity if name is None else Identity("", name)
        for kind, table in tables.items():
            found = self._runs_for(first, identity, table, kind)
            runs[str(kind)] = found.runs
            notes.merge(found.notes)
        curves = self.reading.curves
        logs = [curve for curve in curves if rules.catalogue.curve(curve).formation_log]
        composed = compose_runs(contents.runs, logs, notes, self.utm_zone, runs)
        samples = in_schema((identity.field, identity.well), composed, curves)
        if reader is not self:
            samples, fault = reprojected(samples, self._zone_of(frame, first), self.utm_zone)
            if fault:
                notes.add(fault)
        depth = samples["depth"].to_numpy()
        if isinstance(source, str):
            index, rows = pd.Index(depth, name="depth"), np.arange(len(depth))
        else:
            index, rows = frame.index, sample_of_each_row(source, rules, first, depth)
        return SingleWell(
            replace(first.identity, well=identity.well), samples, index, rows, notes.lines()
        )
