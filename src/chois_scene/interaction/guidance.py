"""The paper's three guidance terms and one for the scene, and the step that lowers them inside sampling."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from ..motion import skeleton as sk
from ..motion.rotations import Z, about, rigid, to_stance
from ..motion.schedule import Schedule
from ..motion.shape import Shape, thin
from .clearance import Clearance, Surroundings
from .denoiser import Standardiser
from .features import EFFECTORS, Features, as_numpy

CONTACT_LABEL = 0.95
"""A hand is pulled to the object where the model is surer than this that it touches."""
SMALL_M = 0.004
"""A term is not repeated for less than this."""


@dataclass(frozen=True)
class Stage:
    """What the terms need to know of a window, in the frames of the person's planned stances."""

    skeleton: sk.Skeleton
    shape: Shape
    underside: Float[Tensor, "points 3"]
    planned_rotation: Float[Tensor, "frames 3 3"]
    planned_position: Float[Tensor, "frames 3"]
    world_from_stance: Float[Tensor, "frames 4 4"]
    clearance: Clearance | None

    @classmethod
    def of(
        cls, schedule: Schedule, skeleton: sk.Skeleton, frames: slice, like: Tensor, around: Surroundings | None = None
    ) -> "Stage":
        stance, pose = schedule.person[frames], schedule.object[frames]
        underside, rotation, position, world_from_stance = map(
            like.new_tensor,
            (
                thin(schedule.shape.underside, 0.02),
                about(Z, pose[:, 3] - stance[:, 2]),
                to_stance(stance, pose[:, :3]),
                rigid(about(Z, stance[:, 2]), stance * [1, 1, 0]),
            ),
        )
        clearance = Clearance.of(around, schedule, frames) if around else None
        return cls(skeleton, schedule.shape, underside, rotation, position, world_from_stance, clearance)

    def object_pose(self, features: Features) -> tuple[Float[Tensor, "frames 3 3"], Float[Tensor, "frames 3"]]:
        return features.object_tilt @ self.planned_rotation, self.planned_position + features.object_shift

    def in_world(self, points: Float[Tensor, "frames n 3"]) -> Float[Tensor, "frames n 3"]:
        return points @ self.world_from_stance[:, :3, :3].mT + self.world_from_stance[:, None, :3, 3]


def hand_contact(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The squared distance from each palm that is in contact to the nearest point of the object."""
    rotation, position = stage.object_pose(features)
    palms = (features.joints_and_palms(stage.skeleton)[1] - position[:, None]) @ rotation
    held, nearest = features.hand_contact > CONTACT_LABEL, palms.detach().clone()
    nearest[held] = palms.new_tensor(stage.shape.points[stage.shape.tree.query(as_numpy(palms[held]))[1]])
    return (palms - nearest).square().sum(dim=(1, 2))


def feet_on_floor(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The lower toe's squared distance from its height when standing."""
    toes = features.joints_and_palms(stage.skeleton)[0][:, sk.TOES, 2]
    return (toes.amin(dim=-1) - stage.skeleton.toe_height_m).square()


def object_above_floor(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The squared depth of the object's lowest point below the floor."""
    rotation, position = stage.object_pose(features)
    return ((rotation[:, 2] @ stage.underside.T).amin(dim=-1) + position[:, 2]).clamp(max=0).square()


def clear_of_scene(features: Features, stage: Stage) -> Float[Tensor, "frames"]:
    """The squared depths of the body's spheres in the scene and in the object, and of the object in the scene."""
    if stage.clearance is None:
        return features.pelvis.new_zeros(len(features.pelvis))
    flesh, new = stage.clearance.around.flesh, features.pelvis.new_tensor
    (joints, turns), (rotation, position) = features.posed(stage.skeleton), stage.object_pose(features)
    centres = stage.in_world(joints[:, flesh.bones] + (turns[:, flesh.bones] * new(flesh.offsets)[:, None]).sum(-1))
    probes = stage.in_world(new(stage.clearance.probes) @ rotation.mT + position[:, None])
    object_poses = as_numpy(stage.world_from_stance) @ rigid(as_numpy(rotation), as_numpy(position))
    shoulders, planted = as_numpy(stage.in_world(joints[:, sk.SHOULDERS])), as_numpy(features.foot_contact) > 0.5
    body = stage.clearance.body_pushes(as_numpy(centres), shoulders, object_poses, planted)
    thing = stage.clearance.probe_pushes(as_numpy(probes))
    points, pushes = torch.cat([centres, probes], dim=1), new(np.concatenate([body, thing], axis=1))
    return ((points.detach() + pushes - points) * normalize(pushes, dim=-1)).sum(dim=-1).square().sum(dim=-1)


@dataclass(frozen=True)
class Term:
    error: Callable[[Features, Stage], Tensor]
    steps: int = 3
    """It acts in so many of the last denoising steps."""
    smoothing_frames: float = 1.5
    """Each correction is blurred over time by this much, since a term knows only its own frame."""
    last_repeats: int = 1
    """The most times that it acts after the last step."""


TERMS = {
    "scene": Term(clear_of_scene, steps=4, smoothing_frames=2.5, last_repeats=6),
    "hands": Term(hand_contact),
    "feet": Term(feet_on_floor),
    "floor": Term(object_above_floor),
}
PAPER_TERMS = ("hands", "feet", "floor")


@torch.enable_grad()
def guided(
    clean: Float[Tensor, "frames features"],
    steps_left: int,
    standardiser: Standardiser,
    stage: Stage,
    terms: Collection[str],
) -> Float[Tensor, "frames features"]:
    """A standardised estimate, moved down each term's gradient.

    The paper tunes a weight for each term. Here each frame takes the step that would just cancel its error if the
    kinematics were linear (Polyak's), so there is no weight, and channels give way in proportion to their spread.
    """
    frames, moved = torch.arange(len(clean)).to(clean), False
    for term in (term for name, term in TERMS.items() if name in terms and steps_left < term.steps):
        blur = (-0.5 * ((frames[:, None] - frames) / term.smoothing_frames) ** 2).softmax(dim=1)
        for repeat in range(1 if steps_left else term.last_repeats):
            clean = clean.detach().requires_grad_()
            errors = term.error(Features.unpack(standardiser.undo(clean)), stage)
            if errors.max() <= SMALL_M**2 * bool(repeat):
                break
            (gradient,) = torch.autograd.grad(errors.sum(), clean)
            steps = 2 * errors / gradient.square().sum(dim=-1).clamp(min=1e-14)
            clean, moved = clean - blur @ (steps[:, None] * gradient), True
    return _with_effectors(clean.detach(), standardiser, stage) if steps_left and moved else clean.detach()


def _with_effectors(clean: Tensor, standardiser: Standardiser, stage: Stage) -> Tensor:
    """Left where they were, the effectors would lead the next step back to the pose before guidance."""
    features = Features.unpack(standardiser.undo(clean))
    return standardiser(replace(features, effectors=features.posed(stage.skeleton)[0][:, EFFECTORS]).pack())
