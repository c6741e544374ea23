import os
import re
import runpy
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from distributed import LocalCluster
from distributed.cli import dask_worker

from chois_scene.batches import executors
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import read_index

# Every Python process of a test starts with this. It stops any socket that is not on the loopback before it is used.
SITE = """
import os, sys

def audit(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            open("strayed", "a").write(f"{event} {arguments[1]}")
            raise OSError("not on the loopback")
    if event == "open" and str(arguments[0]).endswith("deadly.glb") and "--multiprocessing-fork" in sys.orig_argv:
        os._exit(1)

sys.addaudithook(audit)
"""
ROOT = Path(__file__).parents[2]
COMMAND = ("-m", "chois_scene")


@pytest.fixture
def start(tmp_path, monkeypatch, room):
    monkeypatch.chdir(tmp_path)
    Path("sitecustomize.py").write_text(SITE)
    Path("room.glb").write_bytes(scene_glb(room(sofa=(5.5, 2, 180), box=(2.5, 2), stool=(1, 1), lamp=(3, 3.4))))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    started = []

    def start(*arguments):
        with Path(f"log-{len(started)}").open("w") as log:
            command = [sys.executable, *map(str, arguments)]
            started.append(subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True))
        return started[-1]

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job passes on that it ignores it
    yield start
    signal.signal(signal.SIGINT, usual)
    for process in started:
        process.kill()
        process.wait()
    assert not Path("strayed").exists(), Path("strayed").read_text()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended():
    return len(read_index(Path("out"))) if Path("out/index.jsonl").exists() else 0


def test_every_job_ends_once_though_workers_and_clients_are_killed_and_the_scene_is_hidden(start, cli, here, tmp_path):
    survival = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/survival.py")))
    Path("scenes").mkdir()
    Path("room.glb").rename("scenes/room.glb")
    command = ("populate", "scenes/room.glb", "--count", 18, "--steps", 1, "--plan-only")
    befell = survival.disturbed(tmp_path, command, jobs=12, worker_kills=1, seed=0)
    assert befell == {"workers killed": 1, "clients killed": 2, "scenes hidden": 1}
    cli(*command, "--out", "undisturbed")
    survival.check_each_job_once(Path("out"), Path("undisturbed"), 18)


def test_the_documented_worker_has_no_memory_limit_and_one_that_has_is_warned_of():
    (line,) = re.findall(r"dask worker (.+)", (ROOT / "docs/batches.md").read_text())
    documented = dask_worker.main.make_context("worker", shlex.split(line, comments=True)).params["memory_limit"]
    local = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    for limit, expected in ((documented, []), ("7.5GB", ["A worker is limited to 7.5 GB"])):
        warnings = []
        with (
            LocalCluster(n_workers=1, threads_per_worker=1, memory_limit=limit, **local) as cluster,
            executors.open_executor(1, cluster.scheduler_address, warnings.extend) as executor,
        ):
            assert (executor.size(), executor.size()) == (1, 1)
            assert bool(cluster.workers[0].memory_manager.memory_limit) == bool(expected)
        assert [warning.partition(". ")[0] for warning in warnings] == expected


@pytest.mark.parametrize("workers", [1, 2])
def test_a_job_that_kills_its_worker_is_an_error_and_the_rest_go_on(start, workers):
    Path("deadly.glb").write_bytes(Path("room.glb").read_bytes())
    rows = [f"walk to the sofa,{scene}.glb" for scene in ("room", "deadly", "room", "room")]
    Path("jobs.csv").write_text("\n".join(["instruction,scene", *rows]))
    assert start(*COMMAND, "batch", "jobs.csv", "--out", "out", "--plan-only", "--workers", workers).wait(120) == 4
    assert [entry.outcome for entry in read_index(Path("out"))] == ["planned", "error", "planned", "planned"]
    assert "worker died" in Path("log-0").read_text()


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_leaves_no_process_and_no_failure(start, workers):
    client = start(*COMMAND, "populate", "room.glb", "--count", 50, "--plan-only", "--out", "out", "--workers", workers)
    until(ended)
    children = psutil.Process(client.pid).children(recursive=True)
    os.killpg(client.pid, signal.SIGINT)
    assert client.wait(120) == 130
    until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in children))
    assert {entry.outcome for entry in read_index(Path("out"))} == {"planned"}
    assert "the same command resumes" in Path("log-0").read_text()
    assert "Traceback" not in Path("log-0").read_text()


def test_a_scheduler_that_does_not_answer_is_named(cli, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_S", 0.3)
    Path("jobs.csv").write_text("instruction,scene\nwalk to the sofa,apartment")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        result = cli("batch", "jobs.csv", "--out", "out", "--plan-only", "--scheduler", address)
    assert result.exit_code == 2
    assert f"No Dask scheduler answers at {address!r}" in result.stderr


@pytest.mark.parametrize(("count", "name", "device"), [(0, 1, "cpu"), (4, 6, "cuda:2"), (1, "tcp://a:1", "cuda:0")])
def test_workers_take_the_gpus_in_turn(monkeypatch, count, name, device):
    monkeypatch.setattr("torch.cuda.device_count", lambda: count)
    monkeypatch.setattr("torch.cuda.is_available", lambda: count > 0)
    monkeypatch.setattr("distributed.get_worker", lambda: SimpleNamespace(name=name))
    assert executors.own_device() == device


def test_gpus_that_torch_cannot_use_get_no_work(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 4)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert (executors.gpu_count(), executors.own_device()) == (0, "cpu")
