"""Model files: safetensors, with a format version and the network's size in the header."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..errors import InputError
from .denoiser import Denoiser, DenoiserConfig

FORMAT = 1
BUNDLED = Path(__file__).with_name("bundled.safetensors")


@dataclass(frozen=True)
class Model:
    denoiser: Denoiser
    trained_steps: int
    version: str
    """The start of the file's SHA-256."""


def save_model(denoiser: Denoiser, trained_steps: int, path: Path) -> None:
    """Weights are stored at half precision, and the standardisers in full."""
    tensors = {name: value.cpu() for name, value in denoiser.state_dict().items()}
    tensors |= {name: tensors[name].half() for name, _ in denoiser.named_parameters()}
    header = {"format": FORMAT, "config": asdict(denoiser.config), "trained_steps": trained_steps}
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(save(tensors, {"chois_scene": json.dumps(header)}))
    partial.replace(path)


def load_model(path: Path | None = None, device: str = "cpu") -> Model:
    path = path or BUNDLED
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {})["chois_scene"])
            if header["format"] != FORMAT:
                raise InputError(f"{path} has model format {header['format']}; this release reads {FORMAT}. Upgrade.")
            denoiser = Denoiser(DenoiserConfig(**header["config"]))
            denoiser.load_state_dict({name: file.get_tensor(name) for name in list(file.keys())})
    except (OSError, SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is not a model written by `chois-scene train`: {error}") from error
    version = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    return Model(denoiser.to(checked_device(device)).eval(), header["trained_steps"], version)


def checked_device(name: str) -> torch.device:
    try:
        return torch.ones(1, device=name).cpu().new_empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts when it was built without CUDA
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0]} Try cpu.") from error
