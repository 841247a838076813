"""A damaged file of the store is rebuilt, or named."""

import pyarrow as pa
import pytest

from lithodask.errors import ConfigError, DamagedFileError, LithodaskError
from lithodask.store.dataset import parquet_bytes, read_parquet
from lithodask.store.files import Folder


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def left_out(outcome):
    return " ".join(f"{p.subject}: {p.reason}" for p in outcome.problems if p.left_out)


def test_wells_and_predictions_are_rebuilt(done):
    flip_a_byte(done.file("wells", "A1"))
    done.file("wells", "B4").unlink()
    flip_a_byte(done.file("predictions", "A2"))
    done.file("predictions", "B2").write_bytes(b"")
    outcome = done.run()
    counts = [outcome.counts[n] for n in ("wells_written", "fields_trained", "wells_predicted")]
    assert (counts, left_out(outcome)) == ([2, 0, 2], "")
    done.assert_undisturbed()


def test_models_are_trained_again(done):
    arrays, card = next(done.store.glob("models/f-A-*/*/model.npz")), "models/f-B-*/*/card.json"
    flip_a_byte(arrays)
    flip_a_byte(next(done.store.glob(card)))
    assert "model.npz is damaged" in done.stale()["train", "field A"]
    for well in ("A4", "B4"):
        done.file("predictions", well).unlink()
    assert done.run().counts["fields_trained"] == 2
    done.assert_undisturbed()


def test_a_pinned_model_cannot_be_rebuilt_and_is_named(done):
    done.set(fields={"A": {"model_id": done.model_ids()["A"]}})
    flip_a_byte(next(done.store.glob("models/f-A-*/*/model.npz")))
    assert "model.npz is damaged" in left_out(done.run())
    done.assert_undisturbed()


@pytest.mark.parametrize("damage", [flip_a_byte, lambda path: path.write_text("[]")])
def test_state_is_rebuilt_without_touching_results(done, damage):
    before = done.stamps("wells", "predictions", "models")
    indexes = [f"state/{name}.json" for name in ("files", "wells", "predictions", "report")]
    for name in done.stamps("state"):
        damage(done.store / name)
    outcome = done.run()
    assert left_out(outcome) == ""
    assert {p.subject for p in outcome.problems} >= set(indexes)
    assert done.stamps("wells", "predictions", "models") == before
    assert done.stale() == {}


def test_a_stray_damaged_prediction_is_named_until_pruned(done):
    stray = done.file("predictions", "A4").with_name("w-gone-0123456789.parquet")
    stray.write_text("half")
    assert stray.name in left_out(done.run())
    assert left_out(done.run(prune=True)) == ""
    done.assert_undisturbed()


def test_the_marker_is_named_with_its_remedy(done):
    marker, before = done.store / "lithodask.json", done.stamps("wells", "runs")
    for text in ("", "[]", '{"format": "x"}', '{"format": null}'):
        marker.write_text(text)
        with pytest.raises(DamagedFileError, match=r'put \{"format": 1\} in lithodask.json'):
            done.run()
    marker.unlink()
    with pytest.raises(ConfigError, match="did not write"):
        done.run()
    marker.write_text('{"format": 2}')
    with pytest.raises(LithodaskError, match="upgrade lithodask"):
        done.run()
    assert done.stamps("wells", "runs") == before
    marker.write_text('{"format": 1}')
    assert left_out(done.run()) == ""


def test_a_folder_in_other_use_is_left_as_it_is(fresh):
    (fresh.store / "models").mkdir(parents=True)
    (fresh.store / "models/mine.txt").write_text("mine")
    with pytest.raises(ConfigError, match="did not write"):
        fresh.run()
    assert sorted(path.name for path in fresh.store.rglob("*")) == ["mine.txt", "models"]


def test_a_flipped_bit_anywhere_in_a_parquet_file_is_noticed(tmp_path):
    sound, folder = bytes(parquet_bytes(pa.table({"GR": [61.5, 72.5]}))), Folder(str(tmp_path))
    (tmp_path / "file").write_bytes(sound)
    assert read_parquet(folder, "file")["GR"].to_pylist() == [61.5, 72.5]
    for at in range(len(sound)):
        (tmp_path / "file").write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        with pytest.raises(DamagedFileError):
            read_parquet(folder, "file")
