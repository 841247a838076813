import html
import json
import re
import subprocess
import sys

import pytest

from lithodask.commands.run import run
from lithodask.config.load import load_config
from lithodask.job import Job, Problem
from lithodask.report.site import field_file, samples_file, well_file
from tests.report.project import MARKUP, STAGES, configure, own_copy
from tests.support import quick_config, run_config, write_well, write_wells


def text(config, name="index.html"):
    return (config.parent / "out" / "report" / name).read_text(encoding="utf-8")


def stamps(config):
    root = config.parent / "out" / "report"
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.stat().st_mtime_ns for path in files}


def changed_by_run(config, client, stages=STAGES, prune=False):
    before = stamps(config)
    run_config(config, client, stages, prune)
    return {name for name, _ in before.items() ^ stamps(config).items()}


@pytest.fixture
def copy(config, tmp_path, client):
    return own_copy(config, tmp_path, client)


def test_the_overview_gives_scores_refusals_and_doubtful_wells_first(config):
    page = text(config)
    (card,) = (config.parent / "out").glob("models/*/*/card.json")
    scores = json.loads(card.read_text())["held_out"]
    assert f"{scores['accuracy']:.1%}</b><td>{scores['commonest_class_accuracy']:.1%}" in page
    assert page.count("broken.las") == 1 and "no data section" in page
    assert "borrowed from A" in page and "it has no labels" in page
    page = page[page.index('id="look"') :]
    assert page.index(html.escape(MARKUP)) < page.index("no DT") < page.index(">A1<")


def test_a_field_shows_only_its_own_scores(config):
    own, borrower = text(config, field_file("A")), text(config, field_file("Borrower"))
    for part in ("confusion", "balance", "importance", "crossplot", "genetic"):
        assert f'id="{part}"' in own
    assert "max_depth" in own and "min_samples_leaf" not in own
    assert 'id="confusion"' not in borrower and "untested here" in borrower


def test_training_wells_are_marked(config):
    assert "Training well" in text(config, well_file(("A", "A1")))
    assert "not trained on this well" in text(config, well_file(("A", "A4")))
    assert "no prediction" in text(config, well_file(("Unlabelled", "U1")))


def test_every_link_leads_to_a_file_and_every_page_is_linked(config):
    root = config.parent / "out" / "report"
    pages = set(root.rglob("*.html"))
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page.read_text("utf-8"))
    }
    assert all(path.exists() for path in linked) and {page.resolve() for page in pages} <= linked


def test_names_stay_text_and_the_report_is_smaller_than_the_data(config):
    assert not any("<img" in text(config, name) for name in stamps(config))

    def size(pattern):
        return sum(path.stat().st_size for path in (config.parent / "out").glob(pattern))

    assert size("report/*/w-*") < size("wells/*/*") + size("predictions/*/*") / 2


def test_with_nothing_stale_nothing_is_written_started_or_imported(config):
    script = (
        "import sys; from tests.support import *; heavy = {'distributed', 'jinja2', 'numba'};"
        "run_config(sys.argv[1], None, ['report']); run_config(sys.argv[1], None);"
        "assert not heavy & set(sys.modules), heavy & set(sys.modules)"
    )
    before = stamps(config)
    subprocess.run([sys.executable, "-c", script, config], check=True)
    assert stamps(config) == before


def test_a_well_that_comes_or_goes_changes_three_pages(copy, client):
    own = well_file(("A", "A9")), samples_file(("A", "A9"))
    pages = {"index.html", "wells.js", field_file("A"), *own}
    source = write_well(copy.parent, "A9", labelled=False)
    assert changed_by_run(copy, client) == pages
    source.unlink()
    assert changed_by_run(copy, client, prune=True) == pages
    assert well_file(("A", "A9")) not in stamps(copy)


def test_damaged_pages_are_mended_and_other_files_are_left(copy, client):
    root, page = copy.parent / "out" / "report", well_file(("A", "A1"))
    (root / page).write_text("cut sho")
    (root / "logs.js").unlink()
    own = ["notes.html", well_file(("A", "never stored")), well_file(("A", "A9"))]
    for name in own:
        (root / name).write_text("mine")
    assert changed_by_run(copy, client, ["report"]) == {page, samples_file(("A", "A1")), "logs.js"}

    (copy.parent / "out" / "state" / "report.json").unlink()
    write_well(copy.parent, "A9", labelled=False)
    problems = run_config(copy, client, STAGES).problems
    assert [p.subject for p in problems if p.subject.startswith("report/")] == [f"report/{own[2]}"]
    assert [text(copy, name) for name in own] == ["mine"] * 3


def test_colors_and_experiments_change_only_their_pages(copy, client):
    table = {"field": "A", "title": "By model", "header": ["Model"], "rows": [["<b>svm"]]}
    for folder in ("compare", "sweeps/wide"):
        (copy.parent / "out" / folder).mkdir(parents=True)
        summary = json.dumps({"title": f"From {folder}", "tables": [table]})
        (copy.parent / "out" / folder / "summary.json").write_text(summary)
        assert changed_by_run(copy, client, ["report"]) == {field_file("A")}
        assert f"From {folder}" in text(copy, field_file("A"))
    assert text(copy, field_file("A")).count("&lt;b&gt;svm") == 2

    counts = run_config(
        configure(copy.parent, report={"colors": {"shale": "123456"}}), client
    ).counts
    assert (counts["fields_trained"], counts["wells_predicted"]) == (0, 0)
    assert all(
        "#123456" in text(copy, name) for name in (field_file("A"), samples_file(("A", "A1")))
    )


def test_a_report_after_ingest_alone_holds_no_credentials(tmp_path, client):
    write_wells(tmp_path, labelled=1, samples=50)
    path = quick_config(tmp_path, storage_options={"secret": "hunter2-key"})
    with Job(load_config(path), given_client=client) as job:
        job.problems.append(Problem("https://me:hunter2@host/a?sig=hunter2", "hunter2-key is bad"))
        run(job, ["ingest"])
    run_config(path, client, ["report"])
    assert "host/a" in text(path) and "Training is due" in text(path)
    assert 'id="balance"' in text(path, field_file("A"))
    assert well_file(("A", "A2")) in stamps(path)
    assert not any("hunter2" in text(path, name) for name in stamps(path))
