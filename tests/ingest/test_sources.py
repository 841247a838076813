import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem

from lithodask.config.load import check_config
from lithodask.ingest import file_records, ingest
from lithodask.ingest.sources import find_files
from lithodask.redaction import without_secrets
from tests.ingest.samples import las
from tests.ingest.test_stale import DriverOnly

NAMES = [
    "a.las",
    "B.LAS",
    "c.csv",
    "notes.txt",
    ".hidden.las",
    "~$lock.xlsx",
    "x[1].las",
    "sub/d.las",
]


def found(folder, **settings):
    result = find_files(check_config({"store": "out", **settings}, str(folder)))
    return result, [file.path[len(str(folder)) + 1 :] for file in result.files.values()]


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "wells [2020]"
    for name in [*NAMES, "out/wells/w.parquet"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".", "B.LAS a.las c.csv sub/d.las x[1].las"),
        ("*.las", "B.LAS a.las x[1].las"),
        ("**/*.las", "B.LAS a.las sub/d.las x[1].las"),
        ("s*", "sub/d.las"),
        ("*/d.la?", "sub/d.las"),
        ("x[1].las", "x[1].las"),
        ("*.txt", "notes.txt"),
    ],
)
def test_files_folders_and_globs(folder, path, expected):
    assert found(folder, inputs={"path": path})[1] == expected.split()


def test_links_are_followed_but_not_in_circles(folder):
    (folder / "sub/up").symlink_to(folder / "sub")
    (folder / "sub/e.las").symlink_to(folder / "a.las")
    result, names = found(folder, inputs={"path": "sub"})
    assert names == ["sub/d.las", "sub/e.las"]
    (folder / "a.las").write_text("changed")
    assert found(folder, inputs={"path": "sub"})[0].files != result.files


@pytest.mark.parametrize(("error", "hidden"), [(PermissionError, 1), (FileNotFoundError, 0)])
def test_only_a_folder_that_cannot_be_listed_may_hide_files(folder, monkeypatch, error, hidden):
    def ls(fs, path, listing=LocalFileSystem.ls, **options):
        if path.endswith("/sub"):
            raise error(path)
        return listing(fs, path, **options)

    monkeypatch.setattr(LocalFileSystem, "ls", ls)
    result, names = found(folder, inputs={"path": "**/*.las"})
    assert names == ["B.LAS", "a.las", "x[1].las"]
    assert len(result.unlisted) == len(result.problems) == hidden


def test_a_named_file_takes_its_own_settings(folder):
    inputs = [{"path": "*.las"}, {"path": "a.las", "field": "own"}]
    result, names = found(folder, inputs=inputs)
    fields = [file.source.field for file in result.files.values()]
    assert dict(zip(names, fields, strict=True)) == {
        "B.LAS": None,
        "x[1].las": None,
        "a.las": "own",
    }
    assert result.problems == []


def test_a_path_that_matches_nothing_is_a_problem(folder):
    (problem,) = found(folder, inputs={"path": "*.dlis"})[0].problems
    assert problem.left_out and "matches no file" in problem.reason


def test_inputs_and_store_at_urls(tmp_path):
    root = f"memory://{tmp_path.name}"
    memory = fsspec.filesystem("memory")
    memory.pipe_file(f"{root}/a.las", las().encode())
    config = check_config({"store": f"{root}/out", "inputs": {"path": root}})
    for expected in (1, 0):
        job = DriverOnly(config)
        job.store.create()
        ingest(job)
        assert (job.counts["files_read"], job.problems) == (expected, [])
    assert [record.wells for record in file_records(job.store)] == [["HERON-1"]]
    memory.rm(root, recursive=True)


def test_credentials_are_left_out():
    text = "cannot open 'https://me:secret@files.invalid/a b.las?sig=secret&x=1' now"
    assert without_secrets(text) == "cannot open 'https://files.invalid/a b.las' now"
    assert without_secrets("s3://bucket/w?.las") == "s3://bucket/w?.las"
