import html
import re
from dataclasses import replace

import pytest

import lithodask
from lithodask.commands.figures import well_pages
from lithodask.config.load import load_config
from lithodask.job import Job
from lithodask.report.concerns import JudgedWell, by_urgency
from lithodask.report.site import field_file, well_file
from lithodask.report.well_data import well_data
from tests.report.project import STAGES, configure, own_copy
from tests.support import run_config, write_well


def opening(config, name):
    page = (config.parent / "out" / "report" / name).read_text(encoding="utf-8")
    pairs = re.findall(r"<dt>(.*?)</dt>(.*?)</dd>", page)
    return {topic: html.unescape(re.sub("<.*?>", "", said)) for topic, said in pairs}


@pytest.fixture(scope="module")
def trained(config):
    job = Job(load_config(config))
    return well_data(next(page for page in well_pages(job) if page.key[1] == "A1"), job.store).well


def concerns(well, **changes):
    return [
        concern.what for concern in JudgedWell(replace(well.page, **changes), well.facts).concerns
    ]


def test_a_training_well_is_judged_by_its_held_out_confidence(config, trained):
    answers = lithodask.read_predictions(config, wells="A1")
    fair, flattered = answers.held_out_confidence.mean(), answers.confidence.mean()
    assert trained.facts.confidence == pytest.approx(fair, abs=1e-4) and fair < flattered
    limits = replace(trained.page.limits, low_confidence=(fair + flattered) / 2)
    assert f"low confidence ({fair:.2f})" in concerns(trained, limits=limits)


@pytest.mark.parametrize(
    ("own", "field", "is_listed"), [(0.45, 0.5, True), (0.7, 0.9, True), (0.7, 0.8, False)]
)
def test_poor_accuracy_is_a_concern_alone_or_beside_the_fields(trained, own, field, is_listed):
    found = concerns(trained, held_out={"accuracy": own}, field_accuracy=field)
    assert (f"poor held-out accuracy ({own:.0%})" in found) == is_listed


def test_a_curve_with_few_readings_is_a_concern_and_the_worst_well_is_first(trained):
    logs = replace(trained.page.logs, readings=trained.page.logs.readings | {"DT": 10})
    assert "DT in only 10 of 500 samples" in concerns(trained, logs=logs)
    sparse = JudgedWell(replace(trained.page, logs=logs), trained.facts)
    wrong = JudgedWell(replace(trained.page, held_out={"accuracy": 0.1}), trained.facts)
    assert by_urgency([sparse, wrong]) == [wrong, sparse]


def test_a_field_names_its_worst_well_and_its_most_confused_pair(config):
    scored = lithodask.read_predictions(config, fields="A").dropna(subset="held_out")
    is_right = scored.label == scored.held_out
    said = opening(config, field_file("A"))
    assert said["Worst well"].startswith(is_right.groupby(scored.well).mean().idxmin())
    pairs = scored[~is_right].apply(
        lambda row: " and ".join(sorted([row.label, row.held_out])), axis=1
    )
    first, second = pairs.value_counts().index[0].split(" and ")
    assert first in said["Most confused"] and second in said["Most confused"]
    assert (
        f"{pairs.value_counts(normalize=True).iloc[0]:.0%} of the errors" in said["Most confused"]
    )
    assert "no earlier model" in said["Changed"]
    assert "Label a well" in opening(config, field_file("Borrower"))["Next"]
    assert "Not scored: Borrower, Unlabelled" in opening(config, "index.html")["Trust"]


def test_pages_say_what_changed_since_the_last_model(config, tmp_path, client):
    copy = own_copy(config, tmp_path, client)
    before = re.search(r"Held out, it was (\S+)", opening(copy, well_file(("A", "A1")))["Trust"])
    write_well(copy.parent, "A7")
    configure(copy.parent, models=["extra_trees"], report={"scales": {"gr": [5, 95], "GX": [0, 1]}})
    problems = run_config(copy, client, STAGES).problems
    for name in ("index.html", field_file("A")):
        said = opening(copy, name)["Changed"]
        assert "1 training well added (A7); other settings under models" in said
        assert "On the 3 wells that both were scored on" in said
    assert f"went from {before[1]}" in opening(copy, well_file(("A", "A1")))["Changed"]
    assert b">95<" in lithodask.plot_well(copy, "A1").draw("svg")
    assert "report.scales.GX" in [problem.subject for problem in problems]
