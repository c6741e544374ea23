from dataclasses import replace

import pytest
import torch

from chois_scene import InputError
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.denoiser import Denoiser, DenoiserConfig
from chois_scene.interaction.features import FEATURE_WIDTH, Features
from chois_scene.interaction.weights import load_model, save_model
from chois_scene.training import job
from chois_scene.training.dataset import Dataset
from chois_scene.training.losses import geometry_loss
from chois_scene.training.trainer import Recipe, Trainer


def tiny():
    torch.manual_seed(0)
    return Denoiser(DenoiserConfig(width=32, layers=1, hidden=32))


@pytest.fixture(scope="module")
def new_trainer(denoiser, lamp_schedule, skeleton):
    motion = sample_motion(denoiser, lamp_schedule, skeleton, torch.Generator().manual_seed(0))
    dataset = Dataset.joined([Dataset.of(lamp_schedule, motion)] * 3)
    recipe = Recipe(batch=4, warm_up_steps=2, adamw_rate=0.01)
    return lambda: Trainer(tiny(), dataset, recipe, 0, torch.device("cpu"))


def test_training_lowers_the_loss(new_trainer):
    trainer = new_trainer()
    before = trainer.validate()
    list(trainer.run(120))
    assert trainer.validate()["joints"] < 0.5 * before["joints"]


def test_resuming_gives_exactly_the_same_weights(new_trainer, tmp_path):
    whole, resumed = new_trainer(), new_trainer()
    for _ in whole.run(8):
        if whole.step == 3:
            whole.save(tmp_path / "checkpoint.pt")
    resumed.restore(tmp_path / "checkpoint.pt")
    assert len(list(resumed.run(8))) == 5
    torch.testing.assert_close(resumed.denoiser.state_dict(), whole.denoiser.state_dict(), rtol=0, atol=0)


def test_the_geometry_loss_is_the_error_of_the_objects_points():
    truth = replace(Features.unpack(torch.zeros(1, 2, FEATURE_WIDTH)), object_tilt=torch.eye(3).expand(1, 2, 3, 3))
    points = torch.tensor([[[0.3, 0.0, 1.0]]])
    half_turn = replace(truth, object_tilt=truth.object_tilt * torch.tensor([-1.0, -1, 1]))
    assert geometry_loss(half_turn, truth, points) == pytest.approx(0.6 / 3)
    assert geometry_loss(replace(truth, object_shift=truth.object_shift + 0.1), truth, points) == pytest.approx(0.1)


def test_a_job_resumes_in_its_folder_and_refuses_other_settings(shared, tmp_path):
    save_model(tiny(), 100, tmp_path / "tiny.safetensors")
    out, reports = tmp_path / "job", []
    options = {"demonstrations": 3, "init": tmp_path / "tiny.safetensors"}
    job.train(shared / "data/motion", out, steps=2, **options)
    job.train(shared / "data/motion", out, steps=4, report=lambda *report: reports.append(report[1:]), **options)
    assert reports == [(3, 4), (4, 4)]
    assert load_model(out / job.MODEL).trained_steps == 104
    assert (out / "demonstrations.png").is_file()
    with pytest.raises(InputError, match="seed 0, not 1"):
        job.train(shared / "data/motion", out, steps=6, seed=1, **options)
    for name in ("checkpoint.pt", "demonstrations.safetensors", "train.json"):
        (out / name).write_text("[]")
        with pytest.raises(InputError, match="another --out"):
            job.train(shared / "data/motion", out, steps=6, **options)
