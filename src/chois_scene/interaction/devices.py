"""Where the model runs, and how it runs quickly there."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ..errors import InputError


def usual_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def checked_device(name: str | None) -> torch.device:
    name = name or usual_device()
    try:
        return torch.ones(1, device=name).cpu().new_empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts when it was built without CUDA
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0]} Try cpu.") from error


def has_bfloat16(device: torch.device) -> bool:
    """Without hardware for it, bfloat16 is emulated and far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def one_thread() -> Iterator[None]:
    """For small tensors. More threads gain little on them, and on a busy machine mostly wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
