"""What is removed by rule, what only on request, and what never."""

from datetime import UTC, datetime, timedelta

from lithodask.commands.models import list_models, prune
from tests.operations.processes import lithodask


def test_records_go_after_90_days_but_the_last_100_stay(done):
    def record(days, number):
        time = datetime.now(UTC) - timedelta(days=days, seconds=number)
        path = done.store / f"runs/{time:%Y%m%dT%H%M%S.%fZ}-abcdef.json"
        path.write_text("{}")
        return path

    mine = done.store / "runs/2001-notes.json"
    mine.write_text("mine")
    old = [record(91, number) for number in range(120)]
    done.run()
    assert len(done.stamps("runs")) == 100 + 1
    assert old[0].exists() and not old[-1].exists()
    recent = [record(89, number) for number in range(120)]
    done.run()
    assert all(path.exists() for path in [*recent, mine])
    assert not any(path.exists() for path in old)


def test_notes_on_tops_go_once_a_field_picks_none(done):
    done.job().store.folder.write("state/tops/A-0123456789.json", b"{}")
    done.run()
    assert done.stamps("state/tops") == {}


def test_only_models_that_nothing_needs_are_pruned(done):
    def trees(count):
        return {"search": {"extra_trees": {"n_estimators": [count]}}, "models": ["extra_trees"]}

    def pruned(**fields):
        return [model_id for _, model_id in prune(done.set(fields=fields).job())]

    def train(count):
        return done.set(fields={"A": trees(count)}).run(stages=["train"]).fields[0].model_id

    first, second, third = done.model_ids()["A"], train(2), train(3)
    assert pruned(A=trees(2)) == []  # they predicted, are called for, and are live
    assert pruned(A={"model_id": second}) == []
    assert pruned(A=trees(3), Gone={"model_from": "A", "model_id": second}) == []
    assert pruned(A=trees(3)) == [second]
    assert not any(second in name for name in done.stamps("models"))

    done.run(stages=["predict"])
    assert f"Removed model {first} of A" in lithodask("models", done.config, "--prune").stderr
    left = [(model.model_id, model.state) for model in list_models(done.job())]
    assert left == [(third, "live"), (done.model_ids()["B"], "live")]
    outcome = done.run()
    assert outcome.counts["fields_trained"] == outcome.counts["wells_predicted"] == 0
