"""Whole training commands in processes of their own."""

import socket
import subprocess
import sys
import time

import pytest
import torch

from chois_scene.interaction.denoiser import Denoiser, DenoiserConfig
from chois_scene.interaction.weights import save_model
from chois_scene.paper.model.loading import load_model
from chois_scene.paper.presets import train

STEPS = 8


@pytest.fixture(params=["paper", "compact"])
def trained(request, imported, tmp_path):
    """The command's arguments, and a function that gives the distance of a job's weights from a plain job's."""
    start = imported[1] if request.param == "paper" else tmp_path / "tiny.safetensors"
    torch.manual_seed(0)
    save_model(Denoiser(DenoiserConfig(width=32, layers=1, hidden=32)), 0, tmp_path / "tiny.safetensors")
    options = {"steps": STEPS, "preset": request.param, "batch": 4}
    train(imported[0], tmp_path / "one", init=start, mixed_precision=False, **options)

    def weights(state):
        return torch.cat([state[name].flatten() for name, _ in first.named_parameters()])

    first = load_model(start).denoiser
    plain = weights(torch.load(tmp_path / "one/checkpoint.pt")["average"])

    def distance(folder):
        """As a share of how far training has moved them."""
        return (weights(torch.load(folder / "checkpoint.pt")["average"]) - plain).norm() / moved

    moved = (plain - weights(first.state_dict())).norm()
    flags = [f"--{name}={value}" for name, value in (options | {"data": imported[0], "model": start}).items()]
    return ["-m", "chois_scene", "train", "--no-mixed-precision", *flags], distance


def test_two_processes_and_a_killed_one_give_the_weights_of_one(trained, tmp_path, monkeypatch):
    command, distance = trained
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))  # the loopback
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = "--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"
    torchrun = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address
    output = subprocess.run([*torchrun, *command, "--out", tmp_path / "two"], check=True, stdout=subprocess.PIPE).stdout
    assert output.count(b"Wrote") == 1
    assert distance(tmp_path / "two") < 0.01

    killed = [sys.executable, *command, "--out", tmp_path / "killed", "--checkpoint-every=2"]
    with subprocess.Popen(killed) as process:
        while not (tmp_path / "killed/checkpoint.pt").exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert torch.load(tmp_path / "killed/checkpoint.pt")["step"] < STEPS
    subprocess.run(killed, check=True)
    assert distance(tmp_path / "killed") < 0.01
