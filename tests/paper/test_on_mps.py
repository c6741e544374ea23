"""Both models sample and train with nothing that Apple's GPU lacks, as far as a stand-in for it can tell."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import chois_scene
from chois_scene.interaction.weights import BUNDLED, load_model
from chois_scene.options import GenerationConfig, Options
from chois_scene.paper.presets import train
from chois_scene.pipeline import run as pipeline
from chois_scene.pipeline.animation import Animation
from chois_scene.pipeline.generation import StepGenerator
from chois_scene.pipeline.request import Request
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


@pytest.fixture(scope="module")
def as_mps():
    return runpy.run_path(str(Path(__file__).with_name("mps_stand_in.py")))["as_mps"]


def test_the_stand_in_notes_what_mps_lacks(as_mps):
    with as_mps() as faults:
        values = torch.tensor([1.0, 2.0], device="meta")
        assert ((2 * values).tolist(), faults) == ([2.0, 4.0], [])
        values.double(), torch.logspace(0, 1, 2, device="meta"), values + torch.ones(2)
    expected = ["float64 from _to_copy", "no kernel for logspace", "a CPU tensor in add.Tensor"]
    assert [fault.partition(" at ")[0] for fault in faults] == expected


def test_the_bundled_model_samples(as_mps, room):
    """The post is near enough for guidance, and has few triangles, since a GPU's path tries every one."""
    scene = room(box=(2.5, 2)).with_instance(Instance("post", "post", (block((3.4, 3.5), (2, 2.1), (0, 0.6), WHITE),)))
    planned = pipeline.plan(Request("carry the box near the post", scene, Options(start=(1.7, 2))))

    def sampled(device):
        animation = Animation(planned, load_model(None, device), GenerationConfig(denoising_steps=2, cleanup=False))
        return StepGenerator(planned.plan, animation).generate(take_number=1)[0].poses.joints

    with as_mps() as faults:
        joints = sampled("meta")
    assert not set(faults) and np.linalg.norm(joints - sampled("cpu"), axis=-1).mean() < 0.02


def test_the_published_model_samples(as_mps, cli, imported):
    with as_mps() as faults:
        options = "--model", imported[1], "--denoising-steps", 12, "--device", "meta", "--out", "window"
        cli("sample", "box", "push the box", *options)
    assert not set(faults) and np.isfinite(chois_scene.load_run("window").motion.joints).all()


@pytest.mark.parametrize("preset", ["compact", "paper"])
def test_a_model_trains(as_mps, imported, tmp_path, preset, monkeypatch):
    monkeypatch.setattr("chois_scene.training.trainer.Trainer.save", lambda self, path: None)  # it has no storage
    start = imported[1] if preset == "paper" else BUNDLED
    with as_mps() as faults:
        losses = train(imported[0], tmp_path / "job", steps=1, batch=1, init=start, preset=preset, device="meta")
    assert not set(faults) and 0 < losses["geometry"] < 10
