"""The official checkpoint and its min-max file, as a network."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..model.network import Network, NetworkConfig
from .sources import CHOIS_DATA, Sources, laid_out_as

MIN_MAX = "cano_min_max_mean_std_data_window_120_joints24.p"
AVERAGED = "ema_model."
_TRANSFORMER = "denoise_fn.motion_transformer"
_MODULES = {
    "embed_shape.0": "bps_encoder.0",
    "embed_shape.2": "bps_encoder.2",
    "embed_text": "clip_encoder.0",
    "embed_time.0": "denoise_fn.time_mlp.1",
    "embed_time.2": "denoise_fn.time_mlp.3",
    "embed_frames": f"{_TRANSFORMER}.start_conv",
    "out": "denoise_fn.linear_out",
}
_IN_LAYER = {
    "query": "self_attn.w_q",
    "key": "self_attn.w_k",
    "value": "self_attn.w_v",
    "mix": "self_attn.fc",
    "attention_norm": "self_attn.layer_norm",
    "up": "pos_ffn.w_1",
    "down": "pos_ffn.w_2",
    "mlp_norm": "pos_ffn.layer_norm",
}


def official_name(name: str) -> str:
    """Of one of the network's parameters."""
    module, _, kind = name.rpartition(".")
    if layer := re.fullmatch(r"layers\.(\d+)\.(\w+)", module):
        return f"{_TRANSFORMER}.layer_stack.{layer[1]}.{_IN_LAYER[layer[2]]}.{kind}"
    return f"{_MODULES[module]}.{kind}"


def network_of(state: Mapping[str, Tensor]) -> Network:
    """From one model's entries. Its sizes are theirs, and entries that follow from formulas are not read."""
    width, text_width = state[official_name("embed_text.weight")].shape
    layers, heads = sum(name.endswith(".w_q.weight") for name in state), NetworkConfig.heads
    head_width = len(state[official_name("layers.0.query.weight")]) // heads
    network = Network(NetworkConfig(width, layers, heads, head_width, text_width))
    own = {name: state[official_name(name)].squeeze(-1) for name, _ in network.named_parameters()}
    network.load_state_dict(network.state_dict() | own)
    return network.eval()


def read_model(checkpoint: Any, path: Path, sources: Sources) -> tuple[Network, int]:
    """The moving average of the weights, which is what the release samples with, and their training steps."""
    with laid_out_as(path, "a CHOIS checkpoint"):
        averaged = {name: value for name, value in checkpoint["ema"].items() if name.startswith(AVERAGED)}
        network = network_of({name.removeprefix(AVERAGED): value for name, value in averaged.items()})
        if not all(value.isfinite().all() for value in network.parameters()):
            raise ValueError("some weights are not finite.")
        steps = int(checkpoint["step"])
    file = sources.need(MIN_MAX, CHOIS_DATA)
    ranges = sources.unpickled(file)
    with laid_out_as(file, "the min-max file"):
        positions, joints = (
            torch.tensor(np.array([ranges[f"{name}_{end}"] for end in ("min", "max")], float))
            for name in ("obj_com_pos", "global_jpos")
        )
        network.scale.set(positions.reshape(2, 3), joints.reshape(2, -1, 3))
        if not (network.scale.high > network.scale.low).all():
            raise ValueError("a greatest value is not above the least.")
    return network, steps
