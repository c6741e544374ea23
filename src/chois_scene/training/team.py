"""The processes that train together under `torchrun`, and each one's share of a batch's random draws."""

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

PATIENCE = timedelta(hours=12)
"""The others wait while the first process prepares the data."""


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the first process writes."""
        return self.rank == 0

    def share_of(self, batch: int) -> slice:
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
    def leader_first(self) -> Iterator[None]:
        if not self.leads:
            distributed.barrier()
        yield
        if self.leads and self.size > 1:
            distributed.barrier()


@contextmanager
def joined(device: str | None) -> Iterator[Team]:
    """Under `torchrun`, `cuda` means each process's own GPU."""
    if not distributed.is_torchelastic_launched():
        yield Team(checked_device(device))
        return
    device = device or usual_device(int(os.environ["LOCAL_WORLD_SIZE"]))
    own = checked_device(f"cuda:{os.environ['LOCAL_RANK']}" if device == "cuda" else device)
    if own.type == "cuda":
        torch.cuda.set_device(own)
    distributed.init_process_group(distributed.get_default_backend_for_device(own), timeout=PATIENCE)
    try:
        yield Team(own, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


@dataclass(frozen=True)
class Draws:
    """Every process draws for the whole batch and keeps its own rows, so their number does not change the result."""

    generator: torch.Generator
    batch: int
    own: slice
    device: torch.device

    def choices(self, chances: Float[Tensor, "n"]) -> Int[Tensor, "own"]:
        return torch.multinomial(chances, self.batch, replacement=True, generator=self.generator)[self.own]

    def uniform(self, rows: int) -> Float[Tensor, "rows own"]:
        """On the CPU."""
        return torch.rand(rows, self.batch, generator=self.generator)[:, self.own]

    def normal_like(self, values: Float[Tensor, "own *rest"]) -> Tensor:
        return torch.randn(self.batch, *values.shape[1:], generator=self.generator)[self.own].to(self.device)

    def dropped(self, values: Float[Tensor, "own *rest"], share: float) -> Tensor:
        """Dropout. Its masks are large, so they are drawn on the device."""
        there = torch.Generator(self.device).manual_seed(int(torch.randint(2**62, (), generator=self.generator)))
        kept = torch.rand(self.batch, *values.shape[1:], generator=there, device=self.device)[self.own] >= share
        return values * kept / (1 - share)
