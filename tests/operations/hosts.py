"""Several hosts on this machine, each with a name, a network and files of its own.

They live in unnamed namespaces, which end with their processes. None can reach this machine's
network, and nothing here changes it.
"""

import contextlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.operations.processes import PATIENCE, namespace, need, running, wait_until

DELAY = 0.01  # seconds each way, so 20 ms for a question and its answer


@dataclass
class Host:
    address: str
    folder: Path
    """Its files, as this machine sees them."""
    home: Path
    """Where it sees them. The path is the same on every host, and hides the others' files."""
    holder: subprocess.Popen
    stack: contextlib.ExitStack
    variables: dict

    @property
    def inside(self):
        """What to put before a command to run it on this host."""
        own = {"HOME": self.home, "TMPDIR": self.home, **self.variables}
        return [
            *("nsenter", "--net", "--mount", "--uts", f"--target={self.holder.pid}"),
            *("env", f"--chdir={self.home}", *(f"{name}={value}" for name, value in own.items())),
        ]

    def call(self, *command):
        return subprocess.check_output([*self.inside, *command], text=True, timeout=PATIENCE)

    def start(self, *command):
        return self.stack.enter_context(running([*self.inside, *command], self.folder / "log"))

    def log(self):
        return (self.folder / "log").read_text()

    def link(self, state):
        self.call("ip", "link", "set", "eth0", state)


@contextlib.contextmanager
def network(home, names, variables):
    """The hosts by name, each with these environment variables."""
    need("ip", "unshare", "nsenter", "mount", "hostname", root=True)
    setup = 'hostname "$1" && mount --bind "$2/$1" "$2" && ip link set lo up'
    setup += " && mount -t tmpfs tmpfs /dev/shm"
    with contextlib.ExitStack() as stack:
        hosts = {}
        for number, name in enumerate(names, start=1):
            (folder := home / name).mkdir()
            kinds = "-nmu"  # network, mounts and host name
            holder = stack.enter_context(namespace(kinds, setup, folder / "log", name, home))
            hosts[name] = Host(f"192.0.2.{number}", folder, home, holder, stack, variables)
        plugs = [f"{host.address}={host.holder.pid}" for host in hosts.values()]
        command = [sys.executable, "-P", Path(__file__).with_name("router.py"), DELAY, *plugs]
        log = home / "router.log"
        router = stack.enter_context(running(["unshare", "--net", *command], log))
        wait_until(lambda: "ready" in log.read_text() or router.poll() is not None)
        assert router.poll() is None, log.read_text()
        for host in hosts.values():
            host.call("ip", "address", "add", f"{host.address}/24", "dev", "eth0")
            host.link("up")
        yield hosts
