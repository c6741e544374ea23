import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from chois_scene import InputError
from chois_scene.interaction.conditions import LAYOUT, WIDTHS, conditions_of
from chois_scene.interaction.denoiser import Denoiser, DenoiserConfig
from chois_scene.interaction.features import FEATURE_WIDTH, Features
from chois_scene.interaction.weights import BUNDLED, load_model, save_model
from chois_scene.paper.presets import train
from chois_scene.training.compact import CompactModule, adapted
from chois_scene.training.dataset import Dataset
from chois_scene.training.distributed import ProcessGroup
from chois_scene.training.job import FIRST_BUNDLED, MODEL
from chois_scene.training.losses import geometry_loss
from chois_scene.training.trainer import Trainer, TrainerConfig


def tiny(layout=LAYOUT):
    torch.manual_seed(0)
    return Denoiser(DenoiserConfig(width=32, layers=1, hidden=32, layout=layout))


@pytest.fixture(scope="module")
def new_trainer(lamp_timeline, lamp_sampled):
    datasets = {layout: Dataset.joined([Dataset.of(lamp_timeline, lamp_sampled, layout)] * 3) for layout in WIDTHS}

    def new(steps, layout=LAYOUT, **config):
        module = CompactModule(tiny(layout), datasets[layout], 1)
        return Trainer(
            module, TrainerConfig(4, steps, steps, **config), 0, ProcessGroup(torch.device("cpu")), half=False
        )

    return new


def test_a_checkpoint_of_the_first_release_is_resumed(new_trainer, tmp_path):
    stored = Path(__file__).parents[1] / "stored/format_1/checkpoint.pt.gz"
    (tmp_path / "checkpoint.pt").write_bytes(gzip.decompress(stored.read_bytes()))
    trainer = new_trainer(5, layout=1)
    trainer.restore(tmp_path / "checkpoint.pt")
    assert trainer.result.out.bias.any() and not trainer.result.position.any()
    assert len(list(trainer.run())) == 2


def test_a_folder_of_the_first_release_resumes_though_the_bundled_weights_have_changed(
    few_captures, lamp_timeline, lamp_sampled, tmp_path
):
    options = {"demonstrations": 3, "batch": 2, "init": BUNDLED}
    (tmp_path / "train.json").write_text(
        json.dumps({"format": 1, "demonstrations": 3, "init": FIRST_BUNDLED, "batch": 2})
    )
    Dataset.joined([Dataset.of(lamp_timeline, lamp_sampled, 1)] * 3).save(tmp_path / "demonstrations.safetensors")
    module = CompactModule(Denoiser(DenoiserConfig(layout=1)), Dataset.load(tmp_path / "demonstrations.safetensors"), 1)
    trainer = Trainer(module, TrainerConfig(2, 1, 1), 0, ProcessGroup(torch.device("cpu")), half=False)
    list(trainer.run())
    trainer.save(tmp_path / "checkpoint.pt")
    train(few_captures, tmp_path, steps=2, **options)
    assert load_model(tmp_path / MODEL).denoiser.config.layout == 1


@torch.no_grad()
def test_an_older_model_is_adapted_to_the_new_conditions_without_changing_its_answer(lamp_timeline, lamp_sampled):
    old = tiny(layout=1)
    for value in (*old.parameters(), old.features.mean, old.conditions.mean):
        value.normal_(0, 0.1)
    new, answers = adapted(old, Dataset.of(lamp_timeline, lamp_sampled)), []
    for one in (old, new):
        told = conditions_of(lamp_timeline, lamp_sampled.poses.skeleton, one.config.layout)
        given = torch.zeros(1, 120, FEATURE_WIDTH), torch.ones(1), torch.zeros(1, 120, dtype=torch.bool)
        answers.append(one.features.undo(one(*given, told.window(slice(60, 180), torch.device("cpu")))))
    assert new.config.layout == LAYOUT
    torch.testing.assert_close(*answers, atol=1e-4, rtol=1e-4)


def test_training_lowers_the_loss(new_trainer, monkeypatch):
    monkeypatch.setattr("chois_scene.training.compact.ADAMW_RATE", 0.01)
    trainer = new_trainer(700, warmup_steps=2, decay_share=0.7, max_grad_norm=1.0)
    before = trainer.validate()
    list(trainer.run())
    assert trainer.validate()["joints"] < 0.5 * before["joints"]


def test_resuming_gives_exactly_the_same_weights(new_trainer, tmp_path):
    whole, resumed = new_trainer(8), new_trainer(8)
    for _ in whole.run():
        if whole.step == 3:
            whole.save(tmp_path / "checkpoint.pt")
    resumed.restore(tmp_path / "checkpoint.pt")
    assert len(list(resumed.run())) == 5
    torch.testing.assert_close(resumed.result.state_dict(), whole.result.state_dict(), rtol=0, atol=0)


def test_the_moving_average_trails_the_weights_and_resumes(new_trainer, tmp_path, monkeypatch):
    monkeypatch.setattr("chois_scene.training.trainer.EMA_AFTER_STEPS", 2)
    whole, resumed, biases = new_trainer(6, ema_every=2), new_trainer(6, ema_every=2), {}
    for _ in whole.run():
        biases[whole.step] = whole.module.denoiser.out.bias.detach().clone()
        if whole.step == 5:
            whole.save(tmp_path / "checkpoint.pt")
    resumed.restore(tmp_path / "checkpoint.pt")
    list(resumed.run())
    expected = biases[2].lerp(biases[4], 3 ** (-2 / 3)).lerp(biases[6], 5 ** (-2 / 3))
    torch.testing.assert_close(whole.result.out.bias.detach(), expected)
    assert not torch.allclose(expected, biases[6])
    torch.testing.assert_close(resumed.result.state_dict(), whole.result.state_dict(), rtol=0, atol=0)


def test_the_geometry_loss_is_the_error_of_the_objects_points():
    truth = replace(Features.unpack(torch.zeros(1, 2, FEATURE_WIDTH)), object_tilt=torch.eye(3).expand(1, 2, 3, 3))
    points = torch.tensor([[[0.3, 0.0, 1.0]]])
    half_turn = replace(truth, object_tilt=truth.object_tilt * torch.tensor([-1.0, -1, 1]))
    assert geometry_loss(half_turn, truth, points) == pytest.approx(0.6 / 3)
    assert geometry_loss(replace(truth, object_shift=truth.object_shift + 0.1), truth, points) == pytest.approx(0.1)


def test_a_job_resumes_in_its_folder_and_refuses_other_settings(few_captures, tmp_path):
    save_model(tiny(), 100, tmp_path / "tiny.safetensors")
    out, reports = tmp_path / "job", []
    options = {"demonstrations": 3, "init": tmp_path / "tiny.safetensors"}
    train(few_captures, out, steps=2, **options)
    train(few_captures, out, steps=4, report=lambda *report: reports.append(report[1:]), **options)
    assert reports == [(3, 4), (4, 4)]
    assert load_model(out / MODEL).trained_steps == 104
    assert (out / "demonstrations.png").is_file()
    with pytest.raises(InputError, match="seed 0, not 1"):
        train(few_captures, out, steps=6, seed=1, **options)
    for name in ("checkpoint.pt", "demonstrations.safetensors", "train.json"):
        (out / name).write_text("[]")
        with pytest.raises(InputError, match="another --out"):
            train(few_captures, out, steps=6, **options)
