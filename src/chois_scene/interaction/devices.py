"""Where the model runs, and how it runs quickly there."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ..errors import InputError


def usual_device(processes: int = 1) -> str:
    """CUDA, if each process can have a GPU of its own."""
    return "cuda" if torch.cuda.is_available() and torch.cuda.device_count() >= processes else "cpu"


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
    try:
        in_hardware = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        return in_hardware and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    except (AttributeError, TypeError, RuntimeError):  # these calls are private, and a later torch may drop them
        return False


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise InputError("The GPU ran out of memory. Free some, or use --device cpu.") from error


@contextmanager
def one_thread() -> Iterator[None]:
    """For small tensors. More threads gain little on them, and on a busy machine mostly wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
