"""The files in configs/clusters, jobs/ and docker/, as far as they can be run with no engine."""

import configparser
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import dask
import pytest
import yaml

from lithodask.cluster.nodes import SETTINGS
from lithodask.config.cluster import Cluster
from lithodask.config.load import load_config
from tests.operations.processes import LITHODASK, PATIENCE, free_ports, lithodask, need, running
from tests.operations.services import LOOPBACK

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()


def test_there_is_an_example_of_each_kind_of_cluster():
    kinds = {load_config(path).cluster.kind for path in ROOT.glob("configs/clusters/*.yaml")}
    assert kinds == set(get_args(Cluster.model_fields["kind"].annotation))


def test_the_cron_line_is_silent_unless_something_is_left_out(done):
    line = (ROOT / "jobs/crontab").read_text().splitlines()[-1].split(maxsplit=5)[-1]
    line = line.replace("/opt/lithodask/bin/lithodask", shlex.join(LITHODASK))
    command = ["sh", "-c", line.replace("/srv/wells", str(done.folder))]
    assert subprocess.check_output(command, text=True) == ""
    (done.folder / "new/A4.las").unlink()
    assert "A4.las: it has vanished" in subprocess.check_output(command, text=True)


def test_the_service_and_the_pods_run_the_same_valid_command(done):
    unit = configparser.ConfigParser()
    unit.read(ROOT / "jobs/lithodask.service")
    job, cron = (
        yaml.safe_load((ROOT / f"jobs/kubernetes-{name}.yaml").read_text())["spec"]
        for name in ("job", "cronjob")
    )
    options = {tuple(shlex.split(unit["Service"]["ExecStart"])[1:-1])}
    for spec in (job, cron["jobTemplate"]["spec"]):
        pod = spec["template"]["spec"]
        [container], [volume] = pod["containers"], pod["volumes"]
        [mount] = container["volumeMounts"]
        assert mount["name"] == volume["name"]
        assert container["args"][-1].startswith(mount["mountPath"])
        options.add(tuple(container["args"][1:-1]))
    [command] = options
    assert lithodask(*command, done.config).returncode == 0


def test_the_image_is_not_root_and_has_the_clusters_settings():
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.M) == ["1000:1000"]
    wanted = {key.rpartition(".")[2]: str(v) for key, v in SETTINGS.items() if "MALLOC" in key}
    assert dict(re.findall(r"(MALLOC_\w+)=(\d+)", DOCKERFILE)) == wanted
    told = dask.config.collect_env(dict(re.findall(r"(DASK_\w+)=(\w+)", DOCKERFILE)))
    stealing = "distributed.scheduler.work-stealing-interval"
    assert dask.config.get(stealing, config=told) == SETTINGS[stealing]


@pytest.mark.services
def test_the_images_install_steps_and_the_compose_commands_run(fresh, tmp_path_factory):
    need("docker-compose")
    image = tmp_path_factory.mktemp("image")
    build = DOCKERFILE.split("\nFROM ")[1]
    build = re.sub(r'(?<=[ "])/(?=src|opt)', f"{image}/", build)
    sent = {line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line[0] == "!"}
    for *sources, target in map(str.split, re.findall(r"^COPY (.*)", build, re.M)):
        assert sent.issuperset(sources)
        os.makedirs(target, exist_ok=True)
        for source in map(ROOT.joinpath, sources):
            if source.is_dir():
                ignored = shutil.ignore_patterns("__pycache__")
                shutil.copytree(source, target, dirs_exist_ok=True, ignore=ignored)
            else:
                shutil.copy(source, target)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env["PATH"] = f"{image}/opt/lithodask/bin:{Path(sys.executable).parent}:{env['PATH']}"
    for step in re.findall(r"^RUN (.*)", build, re.M):
        subprocess.run(step, shell=True, check=True, env=env, cwd=image)
    assert list(image.glob("opt/lithodask/lib/*/site-packages/lithodask/cli/__pycache__/*.pyc"))

    compose = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "config", "--format", "json"]
    described = subprocess.check_output(compose, env=env | {"PROJECT": str(fresh.folder)})
    services = json.loads(described)["services"]
    assert [name for name, service in services.items() if "ports" in service] == []
    [port] = free_ports(1)

    def on_loopback(name):
        line = shlex.join(services[name]["command"]).replace("scheduler:", "127.0.0.1:")
        host = [] if name == "job" else LOOPBACK
        command = [*shlex.split(line.replace("8786", str(port))), *host]
        return running(command, fresh.folder / f"{name}.log", env=env, cwd=fresh.folder)

    with on_loopback("scheduler"), on_loopback("worker"), on_loopback("job") as job:
        assert job.wait(PATIENCE) == 0, (fresh.folder / "job.log").read_text()
    assert fresh.last_record()["config"]["cluster"]["kind"] == "remote"
    fresh.assert_undisturbed()
    shutil.rmtree(image)
