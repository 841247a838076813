"""An explanation on the terminal."""

from typing import TYPE_CHECKING

from lithodask.cli.display import show, show_table

if TYPE_CHECKING:
    from lithodask.project.explain import Explanation


def show_explanation(found: "Explanation") -> None:
    show(
        f"{found.top:g} to {found.base:g} m: {found.lithology} is the answer for {found.share:.0%}"
        f" of the samples. Its probability is {found.probability:.2f}, against {found.baseline:.2f}"
        " in a typical sample.\n"
    )
    readings = {curve: f"{value:.4g}" for curve, value in found.readings.items()}
    rows = ([name, readings.get(name, ""), f"{push:+.2f}"] for name, push in found.pushes.items())
    show_table(["Input", "Median", "Push"], rows)
    if not found.similar:
        show("\nNo other well has a labelled interval with these curves.")
        return
    show("\nThe most similar labelled intervals in other wells:")
    show_table(
        ["Field", "Well", "Top (m)", "Base (m)", "Label", "Difference"],
        (
            [
                one.field,
                one.well,
                f"{one.top:.1f}",
                f"{one.base:.1f}",
                one.label,
                f"{one.difference:.2f}",
            ]
            for one in found.similar
        ),
    )
