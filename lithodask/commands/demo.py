"""`lithodask demo`: synthetic wells and a config for them."""

from pathlib import Path

from lithodask.errors import ConfigError
from lithodask.synthetic import synthetic_field, write_las

FIELDS = {"Alder": 7, "Birch": 6}
UNLABELLED_PER_FIELD = 2
THICKNESS = 340  # metres
HEADING = "# Synthetic wells, written by `lithodask demo`. Their scores say nothing of real rock."
CONFIG = f"""{HEADING}
store: out
inputs:
  - path: synthetic-wells/labelled
    label: LITH
  - path: synthetic-wells/new
tops: {{path: synthetic-wells/tops}}
well_heads: {{path: synthetic-wells/heads}}
surveys: {{path: synthetic-wells/surveys}}
lithology:
  net: [Sandstone]
  groups: {{Sandstone: [Fine sandstone, Coarse sandstone]}}
search:  # smaller than the default, to be quick
  extra_trees: {{n_estimators: [30, 60]}}
  svm: {{population: 12, generations: 6, max_samples: 1500}}
"""


def write_demo(folder: Path) -> Path:
    """Return the config. An earlier demo's files, which may have been edited, are left alone."""
    config = folder / "lithodask.yaml"
    is_demo = config.is_file() and config.read_bytes().startswith(HEADING.encode())
    if not is_demo:
        if folder.is_file() or any(folder.glob("*")):
            raise ConfigError(f"{folder} is in use; give the demo a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        config.write_text(CONFIG, encoding="utf-8")
    for field, count in FIELDS.items():
        names = [f"{field}-{number}" for number in range(1, count + 1)]
        wells, tables = synthetic_field(field, names, THICKNESS)
        for name, well in wells.items():
            labelled = name in names[:-UNLABELLED_PER_FIELD]
            path = folder / "synthetic-wells" / ("labelled" if labelled else "new") / f"{name}.las"
            if not path.exists():
                write_las(path, well if labelled else well.drop(columns="lithology"), name, field)
        for kind, table in tables.items():
            if not (path := folder / "synthetic-wells" / kind / f"{field}.csv").exists():
                path.parent.mkdir(exist_ok=True)
                table.to_csv(path, index=False)
    return config
