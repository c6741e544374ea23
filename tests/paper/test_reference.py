"""The published model and measures against the outputs of the released code."""

import zlib

import numpy as np
import pytest
import torch
from scipy.linalg import sqrtm

from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.transforms import rigid
from chois_scene.paper.importers.official_model import network_of, official_name
from chois_scene.paper.model import diffusion
from chois_scene.paper.model.layout import shown
from chois_scene.paper.model.network import Told
from chois_scene.paper.tables.window_measures import (
    Window,
    against_capture,
    frechet_distance,
    own_measures,
    r_precision,
)
from chois_scene.paper.task import GIVEN_FRAMES

TOLERANCE = {"atol": 2e-5, "rtol": 0}


@pytest.fixture(scope="module")
def reference(shared):
    with np.load(shared / "reference/denoiser_io.npz") as stored:
        return {name: stored[name] if name.startswith("state") else torch.tensor(stored[name]) for name in stored}


@pytest.fixture(scope="module")
def network(reference):
    state = {}
    for key, shape in zip(reference["state_keys"].tolist(), reference["state_shapes"].tolist()):
        sizes = [int(size) for size in "".join(c if c.isdigit() else " " for c in shape).split()]
        values = 0.02 * np.random.default_rng(zlib.crc32(key.encode())).standard_normal(sizes)
        state[key] = torch.tensor(values + key.endswith("layer_norm.weight")).float()
    return network_of(state).requires_grad_(False)


def test_every_trained_entry_has_its_place(network, reference):
    sums = dict(zip(reference["state_keys"].tolist(), reference["state_sums"]))
    own = {official_name(name): value for name, value in network.named_parameters()}
    assert len(own) == 78 and sum(value.numel() for value in own.values()) == 13_097_692
    for name, value in own.items():
        assert value.double().sum().item() == pytest.approx(sums[name], abs=1e-4)


def test_the_denoiser_gives_the_released_output(network, reference):
    lengths = reference["length"]
    motion = torch.stack([shown(window, int(length)) for window, length in zip(reference["motion"], lengths)])
    torch.testing.assert_close(motion, reference["motion"] * (1 - reference["cond_mask"]), atol=0, rtol=0)
    told = Told(motion, torch.arange(120) < lengths[:, None], reference["bps"], reference["clip_features"])
    made = {
        "output": network(reference["x_noisy"], reference["t"], told),
        "bps_embedding": network.embed_shape(told.bps.flatten(1)),
        "text_embedding": network.embed_text(told.text),
        "time_embedding": network.time_embedding(reference["t"]),
    }
    torch.testing.assert_close(made, {name: reference[name] for name in made}, **TOLERANCE)


def test_the_schedule_is_the_released_one(reference):
    of_clean, of_noisy, variance = torch.tensor([diffusion.posterior(step, step - 1) for step in range(1000)]).T
    torch.testing.assert_close(torch.tensor(diffusion.BETAS).float(), reference["betas"], atol=0, rtol=1e-6)
    torch.testing.assert_close(variance, reference["posterior_variance"], atol=0, rtol=1e-6)
    step = reference["t"][:, None, None]
    mean = of_clean[step] * reference["output"].clamp(-1, 1) + of_noisy[step] * reference["x_noisy"]
    torch.testing.assert_close(mean[:, :8], reference["posterior_mean"], **TOLERANCE)


def test_every_single_window_measure_is_the_released_one(shared):
    """`tests/evaluation/test_paper.py` has the file's other values."""
    with np.load(shared / "reference/metrics_io.npz") as stored:
        given = {name: stored[name].astype(float) for name in stored}
    made, true = (
        Window(given[f"{of}_joints"], given[f"{of}_root_rot"], rigid(given[f"{of}_obj_rot"], given[f"{of}_obj_pos"]))
        for of in ("pred", "gt")
    )
    vertices, waypoints = Cloud(given["obj_rest_verts"]), given["gt_obj_pos"][list(GIVEN_FRAMES)]
    found = own_measures(made, waypoints, vertices) | against_capture(made, true, vertices)
    in_mm = {"Ts": "t_s", "Te": "t_e", "Txy": "t_xy", "FS": "foot_sliding", "MPJPE": "mpjpe"}
    in_mm |= {"Troot": "t_root", "Tobj": "t_obj"}
    others = {"Hfeet": "floor_height_m", "C%": "contact_percent", "Cprec": "contact_precision", "CF1": "contact_f1"}
    others |= {"Crec": "contact_recall", "Oroot": "o_root", "Oobj": "o_obj"}
    expected = {name: given[f"out_{key}_mm"] / 1000 for name, key in in_mm.items()}
    assert found == pytest.approx(
        expected | {name: float(given[f"out_{key}"]) for name, key in others.items()}, rel=1e-5
    )


def test_the_frechet_distance_is_that_of_the_usual_formula():
    first, second = np.random.default_rng(0).normal(size=(2, 50, 6)) * [[[1]], [[2]]] + [[[0]], [[0.5]]]
    a, b = np.cov(first.T), np.cov(second.T)
    usual = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2) + np.trace(a + b - 2 * sqrtm(a @ b).real)
    assert frechet_distance(first, second) == pytest.approx(usual)
    assert frechet_distance(first[:4], first[:4]) == pytest.approx(0, abs=1e-9)


def test_r_precision_counts_whole_batches_and_the_three_nearest():
    motions = np.arange(70.0)[:, None]
    assert r_precision(motions + 1.2, motions) == 1
    assert r_precision(motions + 1.6, motions) == pytest.approx(3 / 32)
