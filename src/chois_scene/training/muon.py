"""Muon (Jordan et al., 2024): momentum whose singular values are all brought near 1 before each step.

torch's own works in bfloat16 alone, which takes ten times as long on a processor that has to emulate it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

QUINTIC = (3.4445, -4.775, 2.0315)
ITERATIONS = 4


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, half: bool) -> None:
        super().__init__(matrices, {"lr": 1e-3, "momentum": 0.95, "weight_decay": weight_decay})
        self._dtype = torch.bfloat16 if half else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            mean.lerp_(matrix.grad, 1 - group["momentum"])
            direction = orthogonalised(matrix.grad.lerp(mean, group["momentum"]).to(self._dtype))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5)


def orthogonalised(matrix: Float[Tensor, "rows columns"]) -> Float[Tensor, "rows columns"]:
    """By Newton-Schulz iteration, which keeps the singular vectors."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    (a, b, c), matrix = QUINTIC, matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
