import numpy as np
import pytest

from lithodask.wells.identity import Identity
from tests.ingest.samples import NAN, assert_columns, only_run, refusal

dliswriter = pytest.importorskip("dliswriter")


def dlis(path, index_type, index_unit):
    file = dliswriter.DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", well_name="0042", field_name="WILDCAT", well_id="U-1")
    channels = [
        logical.add_channel("TDEP", data=np.float32([1200.3, 1200.2, 1200.1]), units=index_unit),
        logical.add_channel("IMAGE", data=np.ones((3, 4))),
        logical.add_channel("GR", data=np.float32([90.5, -999.25, 40.5]), units="gAPI"),
        logical.add_channel("RHOZ", data=np.float64([2450, 2350, 2250]), units="kg/m3"),
    ]
    logical.add_frame("MAIN", channels=channels, index_type=index_type)
    file.write(path, output_chunk_size=1 << 16)
    return path.read_bytes()


def test_scalar_channels_of_a_depth_frame(tmp_path):
    run = only_run(dlis(tmp_path / "a.dlis", "BOREHOLE-DEPTH", "m"), "a.dlis")
    assert run.identity == Identity("", "0042", "U-1")
    assert run.samples["depth"].to_pylist() == [1200.1, 1200.2, 1200.3]
    assert_columns(
        run.samples.drop(["depth"]), {"GR": [40.5, NAN, 90.5], "RHOB": [2.25, 2.35, 2.45]}
    )


def test_a_damaged_parameter_costs_nothing(tmp_path, monkeypatch):
    class Damaged:
        name = "UNUSED"

        @property
        def values(self):
            raise ValueError("cannot reshape array of size 3 into shape (2,)")

    logical_file = pytest.importorskip("dlisio").dlis.LogicalFile
    monkeypatch.setattr(logical_file, "parameters", [Damaged()])
    assert len(only_run(dlis(tmp_path / "a.dlis", "BOREHOLE-DEPTH", "m"), "a.dlis").samples) == 3


def test_a_time_frame_is_refused(tmp_path):
    assert "indexed by time" in refusal(dlis(tmp_path / "a.dlis", "TIME", "s"), "a.dlis")


def test_a_cut_file_is_refused(tmp_path):
    whole = dlis(tmp_path / "a.dlis", "BOREHOLE-DEPTH", "m")
    assert "cannot be read as DLIS" in refusal(whole[:-30], "a.dlis")
