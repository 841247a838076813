"""The command that needs no config."""

from typing import Annotated, Any

import typer

from lithodask.cli.session import finish
from lithodask.errors import ConfigError

Paths = list[str] | None
Probabilities = Annotated[
    bool | None, typer.Option("--probabilities", help="las: add a curve for each class.")
]
ResultsOnly = Annotated[
    bool | None, typer.Option("--results-only", help="las: leave out the logs.")
]


def apply(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A .lithodask file.")],
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders or globs.")],
    to: Annotated[str, typer.Option(metavar="DIR", help="The folder to write into.")],
    format: Annotated[str, typer.Option(metavar="parquet|las", help="What to write.")] = "parquet",
    tops: Annotated[Paths, typer.Option(metavar="FILE", help="Formation tops.")] = None,
    surveys: Annotated[Paths, typer.Option(metavar="FILE", help="Deviation surveys.")] = None,
    well_heads: Annotated[Paths, typer.Option(metavar="FILE", help="Locations and datums.")] = None,
    units: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=UNIT", help="A column's unit; repeat for more."),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY.PATH=VALUE", help="A setting of an input, as columns.GR=G1."
        ),
    ] = None,
    depth_unit: Annotated[str | None, typer.Option(metavar="m|ft", help="las: of depths.")] = None,
    probabilities: Probabilities = None,
    results_only: ResultsOnly = None,
) -> None:
    """Predict wells with a model file. It needs no config, store or cluster."""
    from lithodask.cli.progress import progress_display
    from lithodask.commands import apply
    from lithodask.config.load import apply_overrides

    settings: dict[str, Any] = {}
    for given in units or ():
        name, _, unit = given.rpartition("=")
        if not (name and unit):
            raise ConfigError(f"--units {given}: write it as NAME=UNIT, as in DEPT=ft")
        settings.setdefault("units", {})[name.strip()] = unit.strip()
    apply_overrides(settings, overrides or [])
    tables = {"tops": tops or [], "surveys": surveys or [], "well_heads": well_heads or []}
    las = {"depth_unit": depth_unit, "probabilities": probabilities, "results_only": results_only}
    with progress_display() as progress:
        exported = apply.apply(model, files, to, format, tables, settings, progress, **las)
    print(f"Files written: {len(exported.files):,}")
    finish(exported.problems)
