"""The guidance as it was released, with its weights."""

from collections.abc import Collection
from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from ...body import skeleton as sk
from ...interaction.features import from_6d
from .layout import Channels, MinMax

PALM_SLACK_M, TOE_HEIGHT_M, RATE = 0.02, 0.02, 1000.0
CONTACT_LABEL = 0.95
MOST_VERTICES = 30_000


@dataclass(frozen=True)
class Guidance:
    scale: MinMax
    offsets: Float[Tensor, "24 3"]
    vertices: Float[Tensor, "n 3"]
    """As they stood for the basis point set."""
    terms: Collection[str]

    def errors(self, window: Channels) -> dict[str, Tensor]:
        """Each term with its weight."""
        joints, turn = window.posed_joints(self.offsets), from_6d(window.turn[:, :2].flatten(1)).mT
        vertices = self.vertices[:: len(self.vertices) // MOST_VERTICES + 1]
        palms, held = joints[:, sk.BODY_JOINTS :], (window.contacts[:, :2] > CONTACT_LABEL).float()
        own = (palms - window.position[:, None]) @ turn
        gaps = (own - vertices[torch.cdist(own.detach().flatten(0, 1), vertices).argmin(dim=1)].view_as(own)).norm(
            dim=-1
        )
        bearings = held[..., None] * normalize((palms - window.position.detach()[:, None]) @ turn.detach(), dim=-1)
        sliding = (1 - bearings.mean(dim=0).square().sum(dim=-1)).sum()
        return {
            "hands": 1e4 * ((held * gaps - PALM_SLACK_M).relu().mean() + sliding),
            "feet": 3e5 * (joints[:, sk.TOES[0] : sk.TOES[1] + 1, 2].amin(dim=1) - TOE_HEIGHT_M).square().mean(),
            "floor": 1e6 * (-(turn[:, 2] @ vertices.T + window.position[:, 2:])).relu().mean(),
        }

    @torch.enable_grad()
    def __call__(self, clean: Float[Tensor, "frames channels"], variance: float) -> Float[Tensor, "frames channels"]:
        clean = clean.detach().requires_grad_()
        errors = self.errors(Channels.unpack(self.scale.undo(clean)))
        if not (chosen := [error for name, error in errors.items() if name in self.terms]):
            return clean.detach()
        return clean.detach() - RATE * variance * torch.autograd.grad(chosen, clean)[0]
