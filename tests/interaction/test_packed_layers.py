import numpy as np
import pytest
import torch
from torch import nn

from chois_scene.checks.measures import body_measures
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.devices import has_bfloat16
from chois_scene.interaction.packed_layers import packed, with_float16_weights


def test_packing_moves_the_body_by_millimetres_and_adds_no_jitter(denoiser, lamp_timeline, skeleton, lamp_sampled):
    quick = denoiser.packed_for_cpu()
    if isinstance(quick.blocks[0].up, nn.Linear):
        pytest.skip("torch has no kernel of 16-bit weights for this processor")
    motion = sample_motion(quick, lamp_timeline, skeleton, torch.Generator().manual_seed(0))
    assert 0 < np.linalg.norm(motion.poses.joints - lamp_sampled.poses.joints, axis=-1).mean() < 0.005
    assert body_measures(motion.poses)["jerk_m_s3"] < 1.05 * body_measures(lamp_sampled.poses)["jerk_m_s3"]


def gone(layer, rows):
    return torch.ops.mkldnn._no_such_operation(layer.weight)


def failing_when_called(layer, rows):
    return lambda values: values @ layer.weight[:3]


def wrong(layer, rows):
    return lambda values: values @ layer.weight


@pytest.mark.parametrize("kernel", [gone, failing_when_called, wrong])
def test_a_kernel_that_fails_or_gives_other_results_is_passed_over(kernel):
    layer, values = nn.Linear(64, 64), torch.ones(1, 5, 64)
    assert packed(layer, 5, kernel) is layer
    torch.testing.assert_close(packed(layer, 5, kernel, with_float16_weights)(values), layer(values), atol=2e-3, rtol=0)


def test_a_torch_without_the_private_calls_samples_with_plain_layers(denoiser, monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    monkeypatch.setattr(torch.ops, "quantized", None)
    assert not has_bfloat16(torch.device("cpu"))
    quick = denoiser.packed_for_cpu()
    assert all(isinstance(one, nn.Linear) for one in (quick.out, quick.blocks[0].up, quick.blocks[-1].qkv))
