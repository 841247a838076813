"""The job of docs/your-wells.md, on synthetic wells laid out as the real ones are."""

import re
import shlex

import lasio
import pandas as pd
import yaml
from typer.testing import CliRunner

import lithodask
from lithodask.cli.commands import app
from lithodask.synthetic import synthetic_field
from tests.support import QUICK
from tests.test_docs import ROOT

WELLS = ["30/3-3", "30/6-5", "30/6-8", "31/2-2 R"]
CLASSES = {
    "Siltstone": "Silty Sand",
    "Fine sandstone": "Sandstone",
    "Coarse sandstone": "Cross Bedded Sst",
}


def write_files(folder):
    wells, tables = synthetic_field("north-sea", WELLS, 120)
    heads = tables["heads"].set_index("Well")
    for name, well in wells.items():
        path = folder / ("delivered" if name == WELLS[-1] else "wells")
        path.mkdir(exist_ok=True)
        well = well.replace({"lithology": CLASSES}).assign(x=heads.X[name], y=heads.Y[name])
        well.loc[200:220, "CALI"] += 5
        well.assign(well=name).to_parquet(path / f"{name.replace('/', '_')}.parquet")
    tops = tables["tops"].set_axis(["well", "Surface", "MD"], axis=1)
    tops = tops.join(heads[["X", "Y"]], on="well").assign(Z=25 - tops["MD"])
    tops.to_csv(folder / "wells/tops.csv", index=False)


def review(folder):
    disputes = pd.read_csv(folder / "review/disputes.csv")
    disputes[:1].assign(correction=disputes["answer"]).to_csv(folder / "reviewed.csv", index=False)


def test_the_job_runs_from_files_to_zones_and_a_model_file(tmp_path, monkeypatch, client):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path)
    config, page = tmp_path / "lithodask.yaml", ROOT / "docs/your-wells.md"
    settings = {key: QUICK[key] for key in ("search", "validation")} | {
        "models": ["extra_trees"],
        "outliers": {"contamination": [0]},
        "cluster": {"kind": "remote", "address": client.scheduler.address},
    }
    for language, block in re.findall(r"```(sh|yaml)\n(.*?)```", page.read_text("utf-8"), re.S):
        if language == "yaml":
            shown = yaml.safe_load(block)
            if "store" in shown:  # what the page does not mark as added is what `init` wrote
                kept = [line for line in block.splitlines() if "# added" not in line]
                assert yaml.safe_load(config.read_text()) == yaml.safe_load("\n".join(kept))
            if "corrections" in shown:
                review(tmp_path)
            config.write_text(yaml.safe_dump(settings := settings | shown))
            continue
        for line in block.splitlines():
            done = CliRunner().invoke(app, shlex.split(line)[1:])
            assert done.exit_code == 0, (line, done.output, done.exception)

    zones = pd.read_csv("export/zones.csv").query("level == 'formation'")
    assert set(zones["well"]) == set(WELLS[:-1]) and zones["net_to_gross_p90"].max() > 0.5
    assert zones["gross_tvd"].notna().any()
    scores = lithodask.load_model("models/north-sea.lithodask").card["held_out"]
    assert scores["as_delivered"]["accuracy"] != scores["accuracy"]
    (answered,) = tmp_path.glob("answers/**/*.las")
    assert lasio.read(answered).df()["LITH_PRED"].nunique() > 2
