"""Model files of either kind: the bundled one, or the published one."""

import torch

from ...interaction import weights
from ...interaction.animators import Compact
from ...paths import PathLike, user_path
from .animator import Published
from .network import Network, NetworkConfig
from .requirements import check_runnable


def load_model(path: PathLike | None = None, device: str | None = "cpu") -> weights.Model:
    """With None for the path, the bundled weights. With None for the device, CUDA if there is any."""
    check_runnable(path)
    return read_model(path, device)


def read_model(path: PathLike | None, device: str | None = "cpu") -> weights.Model:
    """Also one that only other machines have the extras to run."""
    published = weights.ModelKind(lambda config: Network(NetworkConfig(**config)), _animator)
    return weights.load_model(None if path is None else user_path(path), device, {Network.kind: published})


def _animator(network: Network, device: torch.device) -> Published:
    walker = weights.load_model(None, str(device)).animator
    assert isinstance(walker, Compact)
    return Published(network, walker)
