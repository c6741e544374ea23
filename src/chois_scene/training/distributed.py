"""The processes that train together under `torchrun`, and each one's shard of a batch's random numbers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from jaxtyping import Float, Int
from torch import Tensor, distributed

from ..errors import InputError
from ..interaction.devices import checked_device, usual_device

BARRIER_TIMEOUT = timedelta(hours=12)
"""The others wait while the main process prepares the data."""


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process, of rank 0, writes files."""
        return self.rank == 0

    def shard(self, batch: int) -> slice:
        if batch % self.size:
            raise InputError(
                f"A batch of {batch} cannot be shared evenly by {self.size} processes. Choose another --batch."
            )
        return slice(self.rank * batch // self.size, (self.rank + 1) * batch // self.size)

    def mean(self, value: Tensor) -> float:
        value = value.detach().clone()
        if self.size > 1:
            distributed.all_reduce(value)
        return value.item() / self.size

    @contextmanager
    def main_first(self) -> Iterator[None]:
        if not self.is_main:
            distributed.barrier()
        yield
        if self.is_main and self.size > 1:
            distributed.barrier()


@contextmanager
def process_group(device: str | None) -> Iterator[ProcessGroup]:
    """Under `torchrun`, `cuda` means each process's own GPU."""
    if not distributed.is_torchelastic_launched():
        yield ProcessGroup(checked_device(device))
        return
    device = device or usual_device(int(os.environ["LOCAL_WORLD_SIZE"]))
    own = checked_device(f"cuda:{os.environ['LOCAL_RANK']}" if device == "cuda" else device)
    if own.type == "cuda":
        torch.cuda.set_device(own)
    distributed.init_process_group(distributed.get_default_backend_for_device(own), timeout=BARRIER_TIMEOUT)
    try:
        yield ProcessGroup(own, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


@dataclass(frozen=True)
class BatchRng:
    """Every process draws for the whole batch and keeps its `shard`: so their number does not change the result."""

    generator: torch.Generator
    batch: int
    shard: slice
    device: torch.device

    def choices(self, weights: Float[Tensor, "n"]) -> Int[Tensor, "shard"]:
        return torch.multinomial(weights, self.batch, replacement=True, generator=self.generator)[self.shard]

    def uniform(self, rows: int) -> Float[Tensor, "rows shard"]:
        """On the CPU."""
        return torch.rand(rows, self.batch, generator=self.generator)[:, self.shard]

    def normal_like(self, values: Float[Tensor, "shard *rest"]) -> Tensor:
        return torch.randn(self.batch, *values.shape[1:], generator=self.generator)[self.shard].to(self.device)

    def dropout(self, values: Float[Tensor, "shard *rest"], rate: float) -> Tensor:
        """The masks are large, so they are drawn on the device."""
        there = torch.Generator(self.device).manual_seed(int(torch.randint(2**62, (), generator=self.generator)))
        kept = torch.rand(self.batch, *values.shape[1:], generator=there, device=self.device)[self.shard] >= rate
        return values * kept / (1 - rate)
