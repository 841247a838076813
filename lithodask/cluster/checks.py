"""What must hold on a cluster before it gets work."""

from collections.abc import Callable

from distributed import Client

from lithodask.errors import ClusterError, explain
from lithodask.store.files import Folder


def _version_reader() -> Callable[[], dict[str, str]]:
    # A nested function travels by value, so it runs where lithodask is missing or different.
    def versions() -> dict[str, str]:
        from importlib import metadata

        try:
            from lithodask import __version__
        except ImportError:
            return {"lithodask": "missing"}
        libraries = ("distributed", "numpy", "pyarrow", "scikit-learn")
        series = {name: ".".join(metadata.version(name).split(".")[:2]) for name in libraries}
        return {"lithodask": __version__, **series}

    return versions


def _check_versions(client: Client) -> None:
    versions = _version_reader()
    here = versions()
    # The scheduler unpacks every task, so it needs the code too.
    found = {"the scheduler": client.run_on_scheduler(versions)}
    answers = client.run(versions, on_error="ignore")  # a worker may leave meanwhile
    found |= {f"worker {address}": answer for address, answer in answers.items()}
    for node, there in found.items():
        for name, version in there.items():
            if version != here[name]:
                raise ClusterError(
                    f"{name} is {here[name]} here and {version} on {node}:"
                    " install the same versions everywhere"
                )


def _why_unseen(store: Folder) -> str | None:
    try:
        return None if store.exists(store.claim) else "this run's lock is not there"
    except Exception as error:  # each file system has errors of its own
        return explain(error)


def _check_store(client: Client, store: Folder) -> None:
    """The run's own claim tells the store from another folder at the same path."""
    for address, reason in client.run(_why_unseen, store, on_error="ignore").items():
        if reason:
            raise ClusterError(
                f"worker {address} cannot see the store at {store.shown}: {reason}. Use a shared"
                " file system or an object store, and give the workers access to it"
            )


def check_cluster(client: Client, store: Folder | None) -> None:
    """Workers that join later are checked by each task, and by each write."""
    # Waits for a first worker. Unlike `wait_for_workers`, it makes an adaptive cluster start one.
    first = client.submit(int, pure=False)
    first.result()
    _check_versions(client)
    if store and store.claim:
        _check_store(client, store)
