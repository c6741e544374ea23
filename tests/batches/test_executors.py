import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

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
    if event == "open" and str(arguments[0]).endswith("deadly.glb"):
        os._exit(1)

sys.addaudithook(audit)
"""
COMMAND = ("-m", "chois_scene")


@pytest.fixture
def start(tmp_path, monkeypatch, room):
    monkeypatch.chdir(tmp_path)
    Path("sitecustomize.py").write_text(SITE)
    Path("room.glb").write_bytes(scene_glb(room(sofa=(5.5, 2, 180), box=(2.5, 2), stool=(1, 1), lamp=(3, 3.4))))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), "OMP_NUM_THREADS": "1"}
    started = []

    def start(*arguments):
        with Path(f"log-{len(started)}").open("w") as log:
            command = [sys.executable, *map(str, arguments)]
            started.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True))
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


def plans(folder):
    files = Path(folder).glob("runs/*/*")
    return {str(path.relative_to(folder)): json.loads(path.read_bytes()) | {"written_in": None} for path in files}


def test_every_job_ends_once_though_a_worker_and_then_the_client_are_killed(start, cli, here):
    local = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard", "--scheduler-file", "at")
    start("-m", "distributed.cli.dask_scheduler", "--port", 0, *local)
    workers = [start("-m", "distributed.cli.dask_worker", "--nthreads", 1, "--no-nanny", *local) for _ in range(2)]
    until(lambda: all("Registered to" in Path(f"log-{number}").read_text() for number in (1, 2)))
    tasks = ("populate", "room.glb", "--count", 12, "--steps", 1, "--plan-only")
    command = (*COMMAND, *tasks, "--out", "out", "--scheduler", json.loads(Path("at").read_text())["address"])

    client = start(*command)
    until(lambda: ended() >= 2)
    workers[0].kill()
    until(lambda: ended() >= 6)
    client.kill()
    client.wait()
    assert ended() < 12
    written = {path: path.stat().st_mtime_ns for path in Path("out/runs").glob("[0-9]*/plan.json")}

    assert start(*command).wait(120) == 0
    assert [entry.outcome for entry in read_index(Path("out"))] == ["planned"] * 12
    assert [entry.job for entry in read_index(Path("out"))] == sorted(path.name for path in Path("out/runs").iterdir())
    assert written == {path: path.stat().st_mtime_ns for path in written}
    cli(*tasks, "--out", "alone")
    assert plans("out") == plans("alone")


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
    monkeypatch.setattr("distributed.get_worker", lambda: SimpleNamespace(name=name))
    assert executors.own_device() == device
