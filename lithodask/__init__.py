"""Lithology from well logs, for thousands of wells, on Dask."""

import importlib
from typing import TYPE_CHECKING, Any

from lithodask.kernel_cache import ensure_kernel_cache

if TYPE_CHECKING:
    from lithodask.api import (
        apply,
        explain,
        export,
        load_model,
        read_electrofacies,
        read_predictions,
        read_wells,
        read_zones,
        run,
        what_to_describe,
    )
    from lithodask.api.figures import WellPlot, plot_panel, plot_well, write_figures
    from lithodask.errors import LithodaskError
    from lithodask.estimators import CoarseToFineClassifier, GeneticSVMClassifier
    from lithodask.project.predict_frame import TrainedModel

__version__ = "0.5.0"
__all__ = [
    "CoarseToFineClassifier",
    "GeneticSVMClassifier",
    "LithodaskError",
    "TrainedModel",
    "WellPlot",
    "apply",
    "explain",
    "export",
    "load_model",
    "plot_panel",
    "plot_well",
    "read_electrofacies",
    "read_predictions",
    "read_wells",
    "read_zones",
    "run",
    "what_to_describe",
    "write_figures",
]

_MODULES = {
    "CoarseToFineClassifier": "estimators",
    "GeneticSVMClassifier": "estimators",
    "LithodaskError": "errors",
    "TrainedModel": "project.predict_frame",
    **dict.fromkeys(("WellPlot", "plot_panel", "plot_well", "write_figures"), "api.figures"),
}

ensure_kernel_cache()


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'lithodask' has no attribute '{name}'")
    return getattr(importlib.import_module(f"lithodask.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
