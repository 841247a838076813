"""The commands. Each imports its stage when called, so that `--help` answers at once."""

import atexit
import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lithodask import __version__
from lithodask.cli.apply import Probabilities, ResultsOnly, apply
from lithodask.cli.session import finish, guarded, open_job, say
from lithodask.cluster.parent import FOR_PREDICTING, FOR_READING, FOR_TRAINING

if TYPE_CHECKING:
    from lithodask.experiments.results import ExperimentResult

app = typer.Typer(
    help="Lithology from well logs, for thousands of wells, on Dask.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="The YAML config.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY.PATH=VALUE", help="Override a setting.")
]
Prune = Annotated[
    bool, typer.Option("--prune", help="Accept the loss of inputs that vanished or shrank.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done, and why.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]

_PRELOADS = {
    "ingest": FOR_READING,
    "train": FOR_TRAINING,
    "predict": FOR_PREDICTING,
    "report": FOR_READING,
}


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _run(
    config: Path,
    overrides: list[str] | None,
    only: Sequence[str] = (),
    prune: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
    retrain: bool = False,
    refit: Sequence[str] = (),
) -> None:
    preload = _PRELOADS[only[0] if only else "train"]
    with open_job(config, overrides, prune, () if dry_run else preload) as job:
        from lithodask.cli import display
        from lithodask.commands import run, status

        stages = only or tuple(run.STAGES)
        job.retrain, job.refit_electrofacies = retrain, refit
        result = status.status(job, stages, dry_run) if dry_run else run.run(job, stages)
    if as_json:
        display.show_json(result)
    elif isinstance(result, status.Status):
        display.show_steps(result.stale)
    else:
        display.show_outcome(result, job.store, stages)
    finish(result.problems, counted=not dry_run)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path("demo"),
    overrides: Overrides = None,
) -> None:
    """Write synthetic wells and a config into DIR, and run them."""
    from lithodask.commands.demo import write_demo

    config = write_demo(folder)
    print(f"The wells are synthetic: their scores say nothing of real rock. Config: {config}")
    _run(config, overrides)


@app.command()
def init(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or globs.")],
    to: Annotated[Path, typer.Option(help="The config to write.")] = Path("lithodask.yaml"),
) -> None:
    """Look at the files and write a commented starter config."""
    from lithodask.commands.init import starter_config
    from lithodask.errors import ConfigError

    if to.exists():
        raise ConfigError(f"{to} exists; remove it, or name another file with --to")
    text = starter_config(paths, str(to.absolute().parent))
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_text(text, encoding="utf-8")
    print(f"Wrote {to}. Read it, then: lithodask run {to}")


@app.command()
def run(
    config: ConfigPath,
    overrides: Overrides = None,
    prune: Prune = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Ingest, train, predict and report whatever is stale."""
    _run(config, overrides, (), prune, dry_run, as_json)


@app.command()
def ingest(
    config: ConfigPath, overrides: Overrides = None, prune: Prune = False, dry_run: DryRun = False
) -> None:
    """Read new and changed files into wells/."""
    _run(config, overrides, ["ingest"], prune, dry_run)


@app.command()
def train(
    config: ConfigPath,
    overrides: Overrides = None,
    dry_run: DryRun = False,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Also replace models of an earlier version.")
    ] = False,
    refit_electrofacies: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Cluster this field's logs anew.")
    ] = None,
) -> None:
    """Train the fields whose labels or settings changed."""
    _run(
        config,
        overrides,
        ["train"],
        dry_run=dry_run,
        retrain=retrain,
        refit=refit_electrofacies or (),
    )


@app.command()
def predict(config: ConfigPath, overrides: Overrides = None, dry_run: DryRun = False) -> None:
    """Predict the wells whose logs or model changed."""
    _run(config, overrides, ["predict"], dry_run=dry_run)


@app.command()
def report(
    config: ConfigPath,
    figures: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write figures into this folder instead.")
    ] = None,
    well: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A well to draw; repeat for more.")
    ] = None,
    field: Annotated[str | None, typer.Option(help="Draw only wells of this field.")] = None,
    panel: Annotated[
        bool | None, typer.Option("--panel", help="Draw the wells side by side, in one figure.")
    ] = None,
    format: Annotated[str | None, typer.Option(metavar="svg|png", help="The kind of file.")] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="1:N", help="The depth scale, such as 1:500.")
    ] = None,
    hang: Annotated[
        str | None, typer.Option(metavar="md|tvdss|TOP", help="The depth to hang the wells on.")
    ] = None,
    top: Annotated[float | None, typer.Option(help="The depth at which figures start.")] = None,
    base: Annotated[float | None, typer.Option(help="The depth at which they end.")] = None,
    curve: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A curve to draw; repeat for more.")
    ] = None,
    overrides: Overrides = None,
) -> None:
    """Write the report's pages that are stale, or figures of wells."""
    options: dict[str, Any] = {"wells": well or None, "field": field, "curves": curve or None}
    options |= {"format": format, "scale": scale, "hang": hang, "top": top, "base": base}
    if figures is None:
        if panel or any(value is not None for value in options.values()):
            from lithodask.errors import ConfigError

            raise ConfigError("those options are for figures: add --figures DIR")
        return _run(config, overrides, ["report"])
    with open_job(config, overrides, preload=FOR_READING) as job:
        from lithodask.cli import display
        from lithodask.commands.figures import write_figures

        written = write_figures(job, figures, panel=bool(panel), **options)
    display.show(f"Figures: {len(written.files):,}")
    return finish(written.problems)


@app.command()
def export(
    config: ConfigPath,
    to: Annotated[str, typer.Option(metavar="DIR", help="The folder to write into.")],
    format: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="las, beds, zones, tops, disputes, shifts, describe or model."
        ),
    ] = "las",
    net: Annotated[
        list[str] | None, typer.Option(metavar="CLASS", help="zones: a net class; repeat for more.")
    ] = None,
    depth_unit: Annotated[
        str | None, typer.Option(metavar="m|ft", help="The unit of depths and thicknesses.")
    ] = None,
    probabilities: Probabilities = None,
    results_only: ResultsOnly = None,
    min_thickness: Annotated[
        float | None, typer.Option(metavar="METRES", help="beds: thinner ones join a neighbour.")
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="0-1", help="disputes: how sure the answer must be.")
    ] = None,
    with_samples: Annotated[
        bool, typer.Option("--with-samples", help="model: hand over the training samples too.")
    ] = False,
    overrides: Overrides = None,
) -> None:
    """Write a LAS file per well, a table such as that of zones, or models to hand over."""
    with open_job(config, overrides) as job:
        from lithodask.cli import display
        from lithodask.commands import export

        exported = export.export(
            job,
            format,
            to,
            net or None,
            with_samples,
            depth_unit=depth_unit,
            probabilities=probabilities,
            results_only=results_only,
            min_thickness=min_thickness,
            min_confidence=min_confidence,
        )
    display.show(f"Files exported: {len(exported.files):,}")
    for model in exported.models:
        holds = "with" if model.with_samples else "without"
        display.show(
            f"{model.file}: {holds} training samples; held-out accuracy {model.accuracy:.3f}"
            f" (in the store, {model.store_accuracy:.3f})"
        )
    finish(exported.problems)


app.command()(apply)


@app.command()
def explain(
    config: ConfigPath,
    well: Annotated[str, typer.Argument(metavar="WELL")],
    top: Annotated[float, typer.Option(metavar="METRES", help="Of the interval.")],
    base: Annotated[
        float | None, typer.Option(metavar="METRES", help="Else the one sample at the top.")
    ] = None,
    field: Annotated[str | None, typer.Option(help="If several have such a well.")] = None,
    lithology: Annotated[
        str | None, typer.Option(metavar="CLASS", help="Ask about this class, not the answer.")
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Show what pushed an interval towards its answer, and labelled intervals like it."""
    from lithodask.cli.display import show_json
    from lithodask.cli.explain import show_explanation
    from lithodask.commands.explain import explain

    with open_job(config, overrides) as job:
        found = explain(job, well, top, base, field, lithology)
    (show_json if as_json else show_explanation)(found)
    finish(job.problems)


@app.command()
def status(
    config: ConfigPath,
    overrides: Overrides = None,
    as_json: AsJson = False,
    files: Annotated[bool, typer.Option("--files", help="List every file, however many.")] = False,
) -> None:
    """Show wells, models, what is stale, and how each file was read."""
    from lithodask.cli import display
    from lithodask.commands import status

    with open_job(config, overrides) as job:
        found = status.status(job)
    if as_json:
        display.show_json(found)
    else:
        display.show_status(found, files)


@app.command()
def models(
    config: ConfigPath,
    accept: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Make this field's held-back model live.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the earlier models that nothing needs.")
    ] = False,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """List each field's models, and which of them answers."""
    from lithodask.cli import display
    from lithodask.commands import models

    with open_job(config, overrides) as job:
        if accept is not None:
            say(f"Model {models.accept(job, accept)} is live. The next run predicts with it.")
        for field, model_id in models.prune(job) if prune else ():
            say(f"Removed model {model_id} of {field}.")
        found = models.list_models(job)
    if as_json:
        display.show_json(found)
    else:
        display.show_models(found)


def _finish_experiment(findings: "ExperimentResult") -> None:
    from lithodask.cli import display

    display.show_findings(findings)
    finish(findings.problems)


@app.command()
def compare(config: ConfigPath, overrides: Overrides = None) -> None:
    """Run the two papers' experiments on the labelled wells."""
    with open_job(config, overrides, preload=FOR_TRAINING) as job:
        from lithodask.commands.compare import compare

        findings = compare(job)
    _finish_experiment(findings)


@app.command()
def sweep(config: ConfigPath, overrides: Overrides = None) -> None:
    """Score many settings in parallel, and write the best as a config."""
    with open_job(config, overrides, preload=FOR_TRAINING) as job:
        from lithodask.commands.sweep import sweep

        findings = sweep(job)
    _finish_experiment(findings)


def main() -> None:
    gc.set_threshold(50_000)  # importing makes many objects and no garbage
    atexit.register(gc.freeze)  # or Python spends a fifth of a second on garbage as it ends
    with guarded():
        app(prog_name="lithodask")
