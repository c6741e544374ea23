"""Model files: safetensors, with a format version and the network's kind and size in the header."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from ..errors import InputError
from ..paths import replacing
from .animators import Animator, Compact
from .denoiser import Denoiser, DenoiserConfig
from .devices import checked_device, within_memory
from .model_files import BUNDLED, version_of

FORMAT = 3
"""Format 1 is a compact model of layout 1, format 2 has a `kind`, and in format 3 the `config` names its `layout`."""


@dataclass(frozen=True)
class ModelKind:
    network: Callable[[dict[str, Any]], nn.Module]
    """From the `config` in a file's header."""
    animator: Callable[[Any, torch.device], Animator]
    """From that network, with its weights."""


@dataclass(frozen=True)
class Model:
    denoiser: nn.Module
    animator: Animator
    trained_steps: int
    version: str
    """The start of the file's SHA-256."""
    device: str


def _compact(denoiser: Denoiser, device: torch.device) -> Compact:
    return Compact(denoiser.packed_for_cpu() if device.type == "cpu" else denoiser)


COMPACT = ModelKind(lambda config: Denoiser(DenoiserConfig(**{"layout": 1} | config)), _compact)


def save_model(network: Any, trained_steps: int, path: Path) -> None:
    """A compact model's weights are stored at half precision. Any other network has a `kind`, and is stored in full."""
    tensors = {name: value.cpu() for name, value in network.state_dict().items()}
    header = {"format": FORMAT, "config": asdict(network.config), "trained_steps": trained_steps}
    if isinstance(network, Denoiser):
        tensors |= {name: tensors[name].half() for name, _ in network.named_parameters()}
    else:
        header |= {"format": 2, "kind": network.kind}
    with replacing(path) as partial:
        partial.write_bytes(save(tensors, {"chois_scene": json.dumps(header)}))


def load_model(
    path: Path | None = None, device: str | None = "cpu", other_kinds: Mapping[str, ModelKind] | None = None
) -> Model:
    """With None for the device, CUDA if there is any. `paper.model.loading` adds the published kind."""
    path = path or BUNDLED
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {})["chois_scene"])
            if header["format"] not in range(1, FORMAT + 1):
                raise InputError(
                    f"{path} has model format {header['format']}; this release reads up to {FORMAT}. Upgrade."
                )
            kind = (other_kinds or {})[header["kind"]] if "kind" in header else COMPACT
            network = kind.network(header["config"])
            network.load_state_dict({name: file.get_tensor(name) for name in list(file.keys())})
    except (OSError, SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        advice = " Convert an official checkpoint with `chois-scene import` first." if path.suffix == ".pt" else ""
        raise InputError(
            f"{path} is not a model written by `chois-scene train` or `import`: {error}.{advice}"
        ) from error
    version, place = version_of(path), checked_device(device)
    with within_memory():
        network.to(place).eval()
    return Model(network, kind.animator(network, place), header["trained_steps"], version, str(place))
