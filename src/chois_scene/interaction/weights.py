"""Model files: safetensors, with a format version and the network's kind and size in the header."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..errors import InputError
from ..paper.model.animator import Published
from ..paper.model.network import Network, NetworkConfig
from ..paths import replacing
from .animators import Animator, Compact
from .denoiser import Denoiser, DenoiserConfig
from .devices import checked_device, has_bfloat16, within_memory

FORMAT = 2
"""Format 1 has no `kind`. Compact models are still written in it, so that every release reads them."""
BUNDLED = Path(__file__).with_name("bundled.safetensors")


@dataclass(frozen=True)
class Model:
    denoiser: Denoiser | Network
    animator: Animator
    trained_steps: int
    version: str
    """The start of the file's SHA-256."""
    device: str


def save_model(denoiser: Denoiser | Network, trained_steps: int, path: Path) -> None:
    """A compact model's weights are stored at half precision, and everything else in full."""
    tensors = {name: value.cpu() for name, value in denoiser.state_dict().items()}
    header = {"format": 1, "config": asdict(denoiser.config), "trained_steps": trained_steps}
    if isinstance(denoiser, Network):
        header |= {"format": FORMAT, "kind": "published"}
    else:
        tensors |= {name: tensors[name].half() for name, _ in denoiser.named_parameters()}
    with replacing(path) as partial:
        partial.write_bytes(save(tensors, {"chois_scene": json.dumps(header)}))


def load_model(path: Path | None = None, device: str | None = "cpu") -> Model:
    """With None for the device, CUDA if there is any."""
    path = path or BUNDLED
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {})["chois_scene"])
            if header["format"] not in (1, FORMAT):
                raise InputError(
                    f"{path} has model format {header['format']}; this release reads up to {FORMAT}. Upgrade."
                )
            published, config = header.get("kind") == "published", header["config"]
            denoiser = Network(NetworkConfig(**config)) if published else Denoiser(DenoiserConfig(**config))
            denoiser.load_state_dict({name: file.get_tensor(name) for name in list(file.keys())})
    except (OSError, SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        advice = " Convert an official checkpoint with `chois-scene import` first." * (path.suffix == ".pt")
        raise InputError(
            f"{path} is not a model written by `chois-scene train` or `import`: {error}.{advice}"
        ) from error
    version = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    place = checked_device(device)
    with within_memory():
        denoiser.to(place).eval()
    return Model(denoiser, _animator(denoiser, place), header["trained_steps"], version, str(place))


def _animator(denoiser: Denoiser | Network, device: torch.device) -> Animator:
    if isinstance(denoiser, Denoiser):
        return Compact(denoiser.halved() if device.type == "cpu" and has_bfloat16(device) else denoiser)
    walker = load_model(None, str(device)).animator
    assert isinstance(walker, Compact)
    return Published(denoiser, walker)
