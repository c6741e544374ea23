"""The path for a GPU, on torch's `meta` device, whose tensors have no values to read."""

from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from chois_scene import InputError
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.collision import collision_spheres
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.conditions import conditions_of
from chois_scene.interaction.denoiser import WINDOW_FRAMES
from chois_scene.interaction.devices import usual_device
from chois_scene.interaction.diffusion import sample_window
from chois_scene.interaction.features import FEATURE_WIDTH, Features, Planned
from chois_scene.interaction.guidance import TERMS, GuidanceContext, guided
from chois_scene.interaction.proximity import EveryPair, Trees, proximity_query
from chois_scene.interaction.sampling import PAPER_TERMS
from chois_scene.interaction.surroundings import Surroundings
from chois_scene.interaction.weights import load_model
from chois_scene.paper.model import diffusion as published
from chois_scene.paper.model.guidance import Guidance
from chois_scene.paper.model.layout import CHANNELS
from chois_scene.paper.model.network import Network, NetworkConfig, Told
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance, Scene


class Strays(TorchFunctionMode):
    """Notes the calls that take or give an array on the CPU, or make a tensor of a list."""

    def __init__(self):
        super().__init__()
        self.found, self.seen = [], 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result, name = function(*args, **(kwargs or {})), function.__name__
        values = tree_leaves((args, kwargs, result))
        on_cpu = any(isinstance(one, np.ndarray) or (torch.is_tensor(one) and one.is_cpu) for one in values)
        listed = name.endswith("etitem__") and any(map(_is_list, tree_leaves(args[1], _is_list)))
        self.found += [name] * (on_cpu or listed or name in ("tensor", "new_tensor", "as_tensor"))
        self.seen += 1
        return result


def _is_list(value):
    return isinstance(value, list)


@pytest.fixture(scope="module")
def window(lamp_timeline):
    first = lamp_timeline.handlings[0].contact.first
    return slice(first, first + WINDOW_FRAMES)


@pytest.fixture(scope="module")
def around(lamp_timeline, window):
    """A table through which the person and the lamp pass."""
    x, y = lamp_timeline.root[window.start + 60, :2]
    table = Instance("table", "table", (block((x - 0.2, x + 0.2), (y + 0.1, y + 0.6), (0.9, 1.0), WHITE),))
    return Surroundings.of(collision_spheres(bundled_body()), Scene("hall", (table,)), lamp_timeline)


def test_no_step_of_a_guided_window_touches_the_cpu(lamp_timeline, skeleton, window, around):
    denoiser, noise = load_model().denoiser.to("meta"), torch.zeros(WINDOW_FRAMES, FEATURE_WIDTH, device="meta")
    context = GuidanceContext.of(lamp_timeline, skeleton, window, noise, around)
    conditions, known = conditions_of(lamp_timeline, skeleton).window(window, noise.device), noise[:, 0] > 0
    guide = partial(guided, standardiser=denoiser.features, context=context, terms=TERMS)
    with Strays() as strays:
        result = sample_window(denoiser, conditions, noise, noise, known, 2, guide)
    assert (result.device.type, result.shape) == ("meta", noise.shape)
    assert strays.seen > 1000 and strays.found == []
    with Strays() as strays:
        noise[:, sk.TOES]
    assert strays.found, "even a list of indices is a transfer, and must be noticed"


def test_trying_every_pair_answers_as_the_trees_do(around):
    generator, middle = torch.Generator().manual_seed(0), torch.tensor(around.surface.points.mean(axis=0)).float()
    starts, ends = middle + 0.3 * torch.randn(2, 500, 3, generator=generator)
    limits = 0.3 * torch.rand(500, generator=generator)
    trees, pairs = Trees(around.surface, around.obstacles), EveryPair.of(around.surface, starts, around.obstacles)
    away, gaps = trees.away(starts, limits)
    assert 50 < (gaps < limits).sum() < 450 and 50 < trees.between(starts, ends).sum() < 450
    torch.testing.assert_close(pairs.away(starts, limits), (away, gaps), atol=1e-4, rtol=0)
    assert torch.equal(pairs.between(starts, ends), trees.between(starts, ends))


class Elsewhere(torch.Tensor):
    """Has values, and takes a GPU's path."""

    is_cpu = False


@pytest.mark.parametrize("steps_left", [0, 1])
def test_guidance_is_the_same_on_either_path(
    denoiser, lamp_timeline, skeleton, window, around, lamp_sampled, steps_left
):
    frames = slice(window.start + 50, window.start + 62)
    clean, results = denoiser.features(Features.of(lamp_sampled, Planned.of(lamp_timeline)).pack())[frames], []
    for values, kind in ((clean, Trees), (clean.as_subclass(Elsewhere), EveryPair)):
        context = GuidanceContext.of(lamp_timeline, skeleton, frames, values, around)
        assert isinstance(context.clearance.scene, kind)
        results.append(guided(values, steps_left, denoiser.features, context, TERMS))
    assert (results[1] - results[0]).abs().max() < 0.01 * (results[0] - clean).abs().max()


def test_no_step_of_the_published_model_touches_the_cpu():
    network, new = Network(NetworkConfig()).to("meta"), partial(torch.zeros, device="meta")
    told = Told(new(1, 120, CHANNELS), new(1, 120, dtype=torch.bool), new(1, 1024, 3), new(1, 512))
    guide, seen = Guidance(network.scale, new(24, 3), new(99, 3), PAPER_TERMS), []
    with Strays() as strays:
        published.sample_window(
            network, told, new(10, CHANNELS), torch.Generator(), 12, guide, lambda: seen.append(len(strays.found))
        )
    assert len(seen) == 12 and len(set(seen[-9:])) == 1, "the first guided step may fetch the skeleton"


def test_a_dense_scene_is_left_to_the_trees(around, monkeypatch):
    like = torch.zeros(1, device="meta")
    assert isinstance(proximity_query(around.surface, like, around.obstacles), EveryPair)
    monkeypatch.setattr("chois_scene.interaction.proximity.MOST_FACES", 5)
    assert isinstance(proximity_query(around.surface, like, around.obstacles), Trees)


@pytest.mark.parametrize(("gpus", "processes", "name"), [(1, 1, "cuda"), (0, 1, "cpu"), (1, 2, "cpu")])
def test_cuda_is_picked_where_there_is_enough(monkeypatch, gpus, processes, name):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert usual_device(processes) == name


def test_a_full_gpu_is_explained(denoiser, lamp_timeline, skeleton, monkeypatch):
    monkeypatch.setattr(denoiser, "denoised", Mock(side_effect=torch.OutOfMemoryError))
    with pytest.raises(InputError, match="--device cpu"):
        sample_motion(denoiser, lamp_timeline, skeleton, torch.Generator())
