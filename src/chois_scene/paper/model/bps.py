"""The published basis point set."""

from functools import cache

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ...interaction.adapter import BASIS_POINTS

SEED = 13


@cache
def basis() -> Float[Tensor, "1024 3"]:
    """The release's `bps.pt`, bit for bit."""
    random = np.random.RandomState(SEED)
    normals, shares = random.standard_normal((BASIS_POINTS, 3)), random.uniform(size=(BASIS_POINTS, 1))
    return torch.tensor(normals / np.linalg.norm(normals, axis=1, keepdims=True) * shares ** (1 / 3)).float()


def nearest_vertices(vertices: Float[Tensor, "n 3"]) -> Float[Tensor, "1024 3"]:
    """To each basis point, of centred vertices. It needs no tree, so it runs wherever the vertices are."""
    return vertices[torch.cdist(basis().to(vertices), vertices).argmin(dim=1)]


def basis_point_set(vertices: Float[Tensor, "n 3"]) -> Float[Tensor, "1024 3"]:
    return nearest_vertices(vertices) - basis().to(vertices)
