"""The paper's three guidance terms, the product's own, and the step that lowers them in sampling."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import torch
from jaxtyping import Float
from torch import Tensor

from ..body import skeleton as sk
from ..body.kinematics import on_bones
from ..core.seating import feet_up
from ..core.timeline import Timeline
from ..geometry.shape import thin
from ..geometry.transforms import Z, about, to_stance
from .back_rest import BackRest
from .carrying_arm import CarryingArm
from .clearance import Clearance
from .denoiser import Standardiser
from .features import EFFECTORS, Features, Planned
from .footing import Footing
from .proximity import ProximityQuery, proximity_query
from .resting import seat_places_and_shares
from .rig import Rig
from .shared_load import SharedLoad
from .sight import Sight
from .surroundings import Surroundings

CONTACT_LABEL = 0.5
"""A hand is pulled to the object where the model's label of contact is above this, as `Motion.hand_contact` has it."""
ANY_GAP_M = 10.0
"""It is pulled from however far."""
JOINING_STEPS = 2
"""In so many last denoising steps, the feet are free again before and after uneven ground."""
SMALL_M = 0.004
"""A term is not repeated for less than this."""


@dataclass(frozen=True)
class GuidedObject:
    surface: ProximityQuery
    """In its own frame, as is the underside."""
    underside: Float[Tensor, "points 3"]
    planned_rotation: Float[Tensor, "frames 3 3"]
    planned_position: Float[Tensor, "frames 3"]

    def pose(self, features: Features) -> tuple[Float[Tensor, "frames 3 3"], Float[Tensor, "frames 3"]]:
        return features.object_tilt @ self.planned_rotation, self.planned_position + features.object_shift


@dataclass(frozen=True)
class GuidanceContext:
    """What the terms need to know of a window, in the frames of the person's planned stances."""

    rig: Rig
    palms: Float[Tensor, "joints*4 2"]
    effectors: Float[Tensor, "joints*4 6"]
    toes: Float[Tensor, "joints*4 2"]
    toe_height_m: float
    feet_down: Float[Tensor, "frames"]
    seat: tuple[Float[Tensor, "frames 3"], Float[Tensor, "frames 1"]] | None
    """Where the pelvis rests, and from 0 to 1 how far it has come there."""
    facing: Float[Tensor, "frames 3 3"]
    standing: Float[Tensor, "frames 3"]
    """These two take a stance's frame, which is on the terrain, to the world's."""
    object: GuidedObject | None
    clearance: Clearance | None
    sight: Sight | None
    footing: Footing | None = None
    arm: CarryingArm | None = None
    back_rest: BackRest | None = None
    shared: SharedLoad | None = None

    @classmethod
    def of(
        cls, timeline: Timeline, skeleton: sk.Skeleton, frames: slice, like: Tensor, around: Surroundings | None = None
    ) -> "GuidanceContext":
        """Everything goes to the device of `like` here, so that nothing need go there within a denoising step."""
        planned, new, thing = Planned.of(timeline, frames), like.new_tensor, None
        stance, (places, down) = planned.stances, seat_places_and_shares(timeline)
        for name, entity in timeline.entities.items():
            pose = timeline.paths[name][frames]
            thing = GuidedObject(
                surface=proximity_query(entity.shape.cloud, like),
                underside=new(thin(entity.shape.underside, 0.02)),
                planned_rotation=new(about(Z, pose[:, 3] - stance[:, 2])),
                planned_position=new(to_stance(stance, pose[:, :3] - planned.ground)),
            )
        return cls(
            rig=Rig.of(skeleton, like),
            palms=new(on_bones(sk.WRISTS, skeleton.palms)),
            effectors=new(on_bones(EFFECTORS)),
            toes=new(on_bones(sk.TOES)),
            toe_height_m=skeleton.toe_height_m,
            feet_down=new(~feet_up(timeline)[frames]),
            seat=(new(to_stance(stance, places[frames] - planned.ground)), new(down[frames])) if down.any() else None,
            facing=new(about(Z, stance[:, 2])),
            standing=new(stance * [1, 1, 0] + planned.ground),
            object=thing,
            clearance=Clearance.of(around, timeline, frames, like) if around else None,
            sight=Sight.of(timeline, frames, like),
            footing=Footing.of(timeline, skeleton, frames, like),
            arm=CarryingArm.of(timeline, skeleton, frames, like),
            back_rest=BackRest.of(timeline, frames, like),
            shared=SharedLoad.of(timeline, frames, like),
        )

    def on_body(self, features: Features, points: Float[Tensor, "joints*4 n"]) -> Float[Tensor, "frames n 3"]:
        return (self.rig.bones(features) @ points).mT


def hand_contact(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    """The squared distance from each palm that is in contact to the nearest point of the object."""
    if context.object is None:
        return _no_error(features)
    if context.shared:
        palms = context.on_body(features, context.palms)
        return _still_to_go(palms, context.shared.pushes(palms.detach()))
    rotation, position = context.object.pose(features)
    palms = (context.on_body(features, context.palms) - position[:, None]) @ rotation
    away, gaps = context.object.surface.away(palms.detach(), ANY_GAP_M * (features.hand_contact > CONTACT_LABEL))
    return (palms - palms.detach() + gaps[..., None] * away).square().sum(dim=(1, 2))


def feet_on_floor(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    """The lower toe's squared distance from its height when standing."""
    heights = context.on_body(features, context.toes)[..., 2].amin(dim=-1)
    level = context.footing.level if context.footing else 1.0
    return level * context.feet_down * (heights - context.toe_height_m).square()


def feet_on_footholds(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    """On uneven ground, the squared distances of the feet from their footholds, and their depths in steps."""
    if (footing := context.footing) is None:
        return _no_error(features)
    soles = context.on_body(features, footing.soles) @ context.facing.mT + context.standing[:, None]
    return _still_to_go(soles, footing.pushes(soles.detach(), features.foot_contact))


def hips_on_seat(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    """The pelvis's squared distance from its place on a seat. The correction fades in on the way there."""
    if context.seat is None:
        return _no_error(features)
    places, down = context.seat
    frames = torch.arange(len(down), device=down.device)
    nearest = ((frames[:, None] - frames).abs() + len(down) * (down.T < 1)).argmin(dim=1)
    pushes = down * (down[nearest] == 1) * (places - features.pelvis.detach())[nearest]
    return _still_to_go(features.pelvis[:, None], pushes[:, None])


def back_on_rest(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    return context.back_rest.error(features, context.rig) if context.back_rest else _no_error(features)


def facing_sight(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    return context.sight.error(features, context.rig) if context.sight else _no_error(features)


def off_hand_up(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    return context.arm.error(features, context.rig) if context.arm else _no_error(features)


def object_above_floor(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    """The squared depth of the object's lowest point below the floor."""
    if context.object is None:
        return _no_error(features)
    rotation, position = context.object.pose(features)
    return ((rotation[:, 2] @ context.object.underside.T).amin(dim=-1) + position[:, 2]).clamp(max=0).square()


def clear_of_scene(features: Features, context: GuidanceContext) -> Float[Tensor, "frames"]:
    """The squared depths of the body's spheres in the scene and in the object, and of the object in the scene."""
    if (clearance := context.clearance) is None:
        return _no_error(features)
    if context.seat:  # the limbs give way, and the hips stay on the seat
        features = replace(features, pelvis=torch.lerp(features.pelvis, features.pelvis.detach(), context.seat[1]))
    bones, origins, pose = context.facing @ context.rig.bones(features), context.standing[:, None], None
    centres, errors = (bones @ clearance.spheres).mT, _no_error(features)
    if context.object:
        rotation, position = context.object.pose(features)
        pose = context.facing @ rotation, (context.facing @ position[..., None])[..., 0] + context.standing
        probes = clearance.probes @ pose[0].mT + pose[1][:, None]
        errors = _still_to_go(probes, clearance.probe_pushes(probes.detach()))
    with torch.no_grad():
        shoulders = (bones @ clearance.shoulders).mT + origins
        pushes = clearance.body_pushes(centres + origins, shoulders, pose, features.foot_contact > 0.5)
    # A bed is under all of someone who lies, so that no push leads away from it. The clean-up lays them on it.
    return context.feet_down * _still_to_go(centres, pushes) + errors


def _no_error(features: Features) -> Float[Tensor, "frames"]:
    return features.pelvis.new_zeros(len(features.pelvis))


def _still_to_go(points: Float[Tensor, "frames n 3"], pushes: Float[Tensor, "frames n 3"]) -> Float[Tensor, "frames"]:
    """The pushes' squared lengths, which shrink as the points move along them."""
    return (pushes * (pushes - 2 * (points - points.detach()))).sum(dim=(1, 2))


@dataclass(frozen=True)
class Term:
    error: Callable[[Features, GuidanceContext], Tensor]
    steps: int = 2
    """It acts in so many of the last denoising steps."""
    smoothing_frames: float = 1.5
    """Each correction is blurred over time by this much, since a term knows only its own frame."""
    last_repeats: int = 1
    """The most times that it acts after the last step."""
    repeats: int = 1
    """And after any other."""


TERMS = {
    "seat": Term(hips_on_seat, steps=4, smoothing_frames=2.5),
    "lean": Term(back_on_rest, steps=4, smoothing_frames=2.5),
    "gaze": Term(facing_sight, smoothing_frames=2.5, last_repeats=3),
    "off_hand": Term(off_hand_up, steps=3, smoothing_frames=2.5, last_repeats=3),
    "scene": Term(clear_of_scene, smoothing_frames=2.5, last_repeats=6),
    "hands": Term(hand_contact, last_repeats=4),
    "feet": Term(feet_on_floor),
    "floor": Term(object_above_floor),
    "footholds": Term(feet_on_footholds, steps=1000, smoothing_frames=1.2, last_repeats=8, repeats=3),
}


@torch.enable_grad()
def guided(
    clean: Float[Tensor, "frames features"],
    steps_left: int,
    standardiser: Standardiser,
    context: GuidanceContext,
    terms: Collection[str],
) -> Float[Tensor, "frames features"]:
    """A standardised estimate, moved down each term's gradient.

    The paper tunes a weight for each term. Here each frame takes the step that would just cancel its error if the
    kinematics were linear (Polyak's), so there is no weight, and channels give way in proportion to their spread.
    """
    if context.footing and steps_left >= JOINING_STEPS:
        context = replace(context, footing=context.footing.early)
    given, features = clean, None
    for term in (term for name, term in TERMS.items() if name in terms and steps_left < term.steps):
        for repeat in range(term.repeats if steps_left else term.last_repeats):
            if features is None:  # they last until a term has moved the estimate
                values = clean.detach().requires_grad_()
                features = Features.unpack(standardiser.undo(values))
            errors = term.error(features, context)
            needed = errors.max() > SMALL_M**2 * bool(repeat)
            if not errors.requires_grad or (clean.is_cpu and not needed):  # to ask a GPU would stall it
                break
            (gradient,) = torch.autograd.grad(errors.sum(), values)
            steps = 2 * needed * errors.detach() / gradient.square().sum(dim=-1).clamp(min=1e-14)
            clean, features = clean - _blurred(steps[:, None] * gradient, term.smoothing_frames), None
    if clean is given or not steps_left:
        return clean
    # A GPU takes steps of length zero where a CPU takes none.
    return torch.where((clean != given).any(), _with_effectors(clean, standardiser, context), clean)


def _blurred(track: Float[Tensor, "frames n"], sigma_frames: float) -> Float[Tensor, "frames n"]:
    """The clamp keeps out denormal numbers, on which a CPU is very slow."""
    frames = torch.arange(len(track), dtype=track.dtype, device=track.device)
    return (-0.5 * ((frames[:, None] - frames) / sigma_frames) ** 2).clamp(min=-30).softmax(dim=1) @ track


def _with_effectors(clean: Tensor, standardiser: Standardiser, context: GuidanceContext) -> Tensor:
    """Left where they were, the effectors would lead the next step back to the pose before guidance."""
    features = Features.unpack(standardiser.undo(clean))
    effectors = context.on_body(features, context.effectors)
    if footing := context.footing:  # and they lead the legs the rest of the way to the footholds
        soles = context.on_body(features, footing.soles) @ context.facing.mT + context.standing[:, None]
        effectors[:, :4] += (footing.pushes(soles.detach(), features.foot_contact) @ context.facing)[:, [0, 2, 1, 3]]
        features = replace(features, foot_contact=footing.contact(features.foot_contact))
    return standardiser(replace(features, effectors=effectors).pack())
