"""The paper's three guidance terms, and the step that lowers them inside sampling."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor

from ..motion import skeleton as sk
from ..motion.rotations import Z, about, to_stance
from ..motion.schedule import Schedule
from ..motion.shape import Shape, thin
from .denoiser import Standardiser
from .features import Features

CONTACT_LABEL = 0.95
"""A hand is pulled to the object where the model is surer than this that it touches."""
SMOOTHING_FRAMES = 1.5
"""Each correction is blurred over time by this much, since a term knows only its own frame."""


@dataclass(frozen=True)
class Stage:
    """What the terms need to know of a window, in the frames of the person's planned stances."""

    skeleton: sk.Skeleton
    shape: Shape
    underside: Float[Tensor, "points 3"]
    planned_rotation: Float[Tensor, "frames 3 3"]
    planned_position: Float[Tensor, "frames 3"]

    @classmethod
    def of(cls, schedule: Schedule, skeleton: sk.Skeleton, frames: slice, like: Tensor) -> "Stage":
        stance, pose = schedule.person[frames], schedule.object[frames]
        parts = (
            thin(schedule.shape.underside, 0.02),
            about(Z, pose[:, 3] - stance[:, 2]),
            to_stance(stance, pose[:, :3]),
        )
        return cls(skeleton, schedule.shape, *map(like.new_tensor, parts))

    def object_pose(self, features: Features) -> tuple[Float[Tensor, "frames 3 3"], Float[Tensor, "frames 3"]]:
        return features.object_tilt @ self.planned_rotation, self.planned_position + features.object_shift


def hand_contact(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The squared distance from each palm that is in contact to the nearest point of the object."""
    rotation, position = stage.object_pose(features)
    palms = (features.joints_and_palms(stage.skeleton)[1] - position[:, None]) @ rotation
    nearest = stage.shape.points[stage.shape.tree.query(palms.detach().cpu().numpy())[1]]
    return ((palms - palms.new_tensor(nearest)).square().sum(dim=-1) * (features.hand_contact > CONTACT_LABEL)).sum(-1)


def feet_on_floor(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The lower toe's squared distance from its height when standing."""
    toes = features.joints_and_palms(stage.skeleton)[0][:, sk.TOES, 2]
    return (toes.amin(dim=-1) - stage.skeleton.toe_height_m).square()


def object_above_floor(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The squared depth of the object's lowest point below the floor."""
    rotation, position = stage.object_pose(features)
    return ((rotation[:, 2] @ stage.underside.T).amin(dim=-1) + position[:, 2]).clamp(max=0).square()


TERMS: dict[str, Callable[[Features, Stage], Tensor]] = {
    "hands": hand_contact,
    "feet": feet_on_floor,
    "floor": object_above_floor,
}


@torch.enable_grad()
def guided(
    clean: Float[Tensor, "frames features"], standardiser: Standardiser, stage: Stage, terms: Collection[str]
) -> Float[Tensor, "frames features"]:
    """A standardised estimate, moved down each term's gradient.

    The paper tunes a weight for each term. Here each frame takes the step that would just cancel its error if the
    kinematics were linear (Polyak's), so there is no weight, and channels give way in proportion to their spread.
    """
    frames = torch.arange(len(clean)).to(clean)
    blur = (-0.5 * ((frames[:, None] - frames) / SMOOTHING_FRAMES) ** 2).softmax(dim=1)
    for term in (TERMS[name] for name in TERMS if name in terms):
        clean = clean.detach().requires_grad_()
        errors = term(Features.unpack(standardiser.undo(clean)), stage)
        (gradient,) = torch.autograd.grad(errors.sum(), clean)
        steps = 2 * errors / gradient.square().sum(dim=-1).clamp(min=1e-14)
        clean = clean - blur @ (steps[:, None] * gradient)
    return clean.detach()
