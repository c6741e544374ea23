"""The paper's three guidance terms, the product's own, and the step that lowers them in sampling."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from ..body import skeleton as sk
from ..core.seating import feet_up
from ..core.timeline import Timeline
from ..geometry.shape import thin
from ..geometry.transforms import Z, about, to_stance
from .back_rest import BackRest
from .carrying_arm import CarryingArm
from .clearance import Clearance
from .denoiser import Standardiser
from .estimate import BodyPushes, ObjectPushes, Points, PosedEstimate, Pushes, rotated
from .features import EFFECTORS, FeatureChannels, Planned
from .footing import Footing
from .proximity import ProximityQuery, proximity_query
from .resting import seat_places_and_shares
from .rig import BodyPoints, Rig
from .shared_load import SharedLoad
from .sight import Sight
from .surroundings import Surroundings

CONTACT_LABEL = 0.5
"""A hand is pulled to the object where the model's label of contact is above this, as `Motion.hand_contact` has it."""
PULLED_WITHIN_M = 0.8
"""From farther off, the label is the model's mistake, and the pull would drag the whole body across the room."""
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

    def pose(self, estimate: PosedEstimate) -> tuple[Float[Tensor, "frames 3 3"], Float[Tensor, "frames 3"]]:
        return estimate.object_tilt @ self.planned_rotation, self.planned_position + estimate.channels.object_shift.T


@dataclass(frozen=True)
class GuidanceContext:
    """What the terms need to know of a window, in the frames of the person's planned stances."""

    rig: Rig
    palms: BodyPoints
    effectors: BodyPoints
    toes: BodyPoints
    pelvis: BodyPoints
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
    _blurs: dict[float, Tensor] = field(default_factory=dict)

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
            palms=BodyPoints.of(sk.WRISTS, like, skeleton.palms),
            effectors=BodyPoints.of(EFFECTORS, like),
            toes=BodyPoints.of(sk.TOES, like),
            pelvis=BodyPoints.of([sk.PELVIS], like),
            toe_height_m=skeleton.toe_height_m,
            feet_down=new(~feet_up(timeline)[frames]),
            seat=(new(to_stance(stance, places[frames] - planned.ground)), new(down[frames])) if down.any() else None,
            facing=new(about(Z, stance[:, 2])),
            standing=new((stance * [1, 1, 0] + planned.ground).T.copy()).T,
            object=thing,
            clearance=Clearance.of(around, timeline, frames, like) if around else None,
            sight=Sight.of(timeline, frames, like),
            footing=Footing.of(timeline, skeleton, frames, like),
            arm=CarryingArm.of(timeline, skeleton, frames, like),
            back_rest=BackRest.of(timeline, frames, like),
            shared=SharedLoad.of(timeline, frames, like),
        )

    def blur(self, sigma_frames: float) -> Float[Tensor, "frames frames"]:
        """Each column sums to one. Tiny weights are dropped, since a CPU is very slow on denormal numbers."""
        if sigma_frames not in self._blurs:
            frames = torch.arange(len(self.facing), dtype=self.facing.dtype, device=self.facing.device)
            weights = (-0.5 * ((frames[:, None] - frames) / sigma_frames) ** 2).clamp(min=-30).softmax(dim=0)
            self._blurs[sigma_frames] = weights * (weights > 1e-6)
        return self._blurs[sigma_frames]

    def in_world(self, points: Points) -> Float[Tensor, "frames points 3"]:
        return rotated(self.facing, points).add_(self.standing[:, None])

    def to_footholds(self, estimate: PosedEstimate, footing: Footing) -> Points:
        soles = self.in_world(estimate.places(footing.soles))
        return footing.pushes(soles, estimate.channels.foot_contact.T) @ self.facing


def hand_contact(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    """Each palm that is in contact and the nearest point of the object are pushed together."""
    if context.object is None:
        return None
    palms = estimate.places(context.palms)
    if context.shared:
        return _on_body(context.palms, context.shared.pushes(palms))
    rotation, position = context.object.pose(estimate)
    levers, in_contact = palms - position[:, None], estimate.channels.hand_contact.T > CONTACT_LABEL
    away, gaps = context.object.surface.away(levers @ rotation, PULLED_WITHIN_M * in_contact)
    outwards = gaps[..., None] * away @ rotation.mT
    return replace(_on_body(context.palms, -outwards), on_object=ObjectPushes(levers, outwards))


def feet_on_floor(estimate: PosedEstimate, context: GuidanceContext) -> Pushes:
    """The lower toe is pushed to its height when standing."""
    heights, level = estimate.places(context.toes)[..., 2:], context.footing.level if context.footing else 1.0
    lowest, side = heights.min(dim=1, keepdim=True)
    rises = (level * context.feet_down)[:, None, None] * (context.toe_height_m - lowest)
    return _on_body(context.toes, pad(torch.zeros_like(heights).scatter(1, side, rises), (2, 0)))


def feet_on_footholds(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    """On uneven ground, the feet are pushed to their footholds, and out of steps."""
    footing = context.footing
    return _on_body(footing.soles, context.to_footholds(estimate, footing)) if footing else None


def hips_on_seat(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    """The pelvis is pushed to its place on a seat. The correction fades in on the way there."""
    if context.seat is None:
        return None
    places, down = context.seat
    frames = torch.arange(len(down), device=down.device)
    nearest = ((frames[:, None] - frames).abs() + len(down) * (down.T < 1)).argmin(dim=1)
    pushes = down * (down[nearest] == 1) * (places - estimate.channels.pelvis.T)[nearest]
    return _on_body(context.pelvis, pushes[:, None])


def back_on_rest(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    return context.back_rest.pushes(estimate) if context.back_rest else None


def facing_sight(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    return context.sight.pushes(estimate) if context.sight else None


def off_hand_up(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    return context.arm.pushes(estimate) if context.arm else None


def object_above_floor(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    """The object's lowest point is pushed up out of the floor."""
    if context.object is None:
        return None
    (rotation, position), underside = context.object.pose(estimate), context.object.underside
    heights, lowest = (rotation[:, 2] @ underside.T).min(dim=-1)
    depths, levers = (-heights - position[:, 2]).clamp(min=0), underside[lowest][:, None] @ rotation.mT
    return Pushes(depths.square(), on_object=ObjectPushes(levers, pad(depths[:, None, None], (2, 0))))


def clear_of_scene(estimate: PosedEstimate, context: GuidanceContext) -> Pushes | None:
    """The body's spheres are pushed out of the scene and the object, and the object out of the scene."""
    if (clearance := context.clearance) is None:
        return None
    pose, on_object = None, None
    if context.object:
        rotation, position = context.object.pose(estimate)
        pose = context.facing @ rotation, context.in_world(position[:, None])[:, 0]
        if len(clearance.probes):
            probe_pushes = clearance.probe_pushes(clearance.probes @ pose[0].mT + pose[1][:, None])
            on_object = ObjectPushes(clearance.probes @ rotation.mT, probe_pushes @ context.facing)
    centres, shoulders = (context.in_world(estimate.places(one)) for one in (clearance.spheres, clearance.shoulders))
    pushes = clearance.body_pushes(centres, shoulders, pose, estimate.channels.foot_contact.T > 0.5)
    # A bed is under all of someone who lies, so that no push leads away from it. The clean-up lays them on it.
    pushes = rotated(context.feet_down[:, None, None] * context.facing.mT, pushes)
    pelvis_share = 1 - context.seat[1][:, 0] if context.seat else 1.0  # the limbs give way, and the hips stay seated
    errors = _squared(pushes) + (_squared(on_object.pushes) if on_object else 0.0)
    return Pushes(errors, BodyPushes(clearance.spheres, pushes, pelvis_share=pelvis_share), on_object)


def _on_body(points: BodyPoints, pushes: Points) -> Pushes:
    return Pushes(_squared(pushes), BodyPushes(points, pushes))


def _squared(pushes: Points) -> Float[Tensor, "frames"]:
    return pushes.square().sum(dim=(1, 2))


@dataclass(frozen=True)
class Term:
    pushes: Callable[[PosedEstimate, GuidanceContext], Pushes | None]
    """None if it has nothing to do in this window."""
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
    acting = [term for name, term in TERMS.items() if name in terms and steps_left < term.steps]
    if context.footing and steps_left >= JOINING_STEPS:
        context = replace(context, footing=context.footing.early)
    given = estimate = PosedEstimate(standardiser.undo(clean).T.contiguous(), context.rig)
    variances = standardiser.spread[:, None].square()
    for term in acting:
        for repeat in range(term.repeats if steps_left else term.last_repeats):
            if (pushes := term.pushes(estimate, context)) is None:
                break
            needed = pushes.errors.max() > SMALL_M**2 * bool(repeat)
            if clean.is_cpu and not needed:  # to ask a GPU would stall it
                break
            descent = estimate.descent(pushes)
            way = variances * descent
            steps = needed * pushes.errors / (way * descent).sum(dim=0).clamp(min=2.5e-15)
            blur = context.blur(term.smoothing_frames)
            estimate = PosedEstimate(torch.addmm(estimate.values, steps * way, blur), context.rig)
    if estimate is given:
        return clean
    # A GPU takes steps of length zero where a CPU takes none.
    moved = standardiser((_with_effectors(estimate, context) if steps_left else estimate.values).T)
    return torch.where((estimate.values != given.values).any(), moved, clean)


def _with_effectors(estimate: PosedEstimate, context: GuidanceContext) -> Float[Tensor, "features frames"]:
    """Left where they were, the effectors would lead the next step back to the pose before guidance."""
    effectors, values = estimate.places(context.effectors), estimate.orthonormalised()
    channels = FeatureChannels.of(values, dim=0)
    if footing := context.footing:  # and they lead the legs the rest of the way to the footholds
        effectors[:, :4] += context.to_footholds(estimate, footing).unflatten(1, (2, 2)).transpose(1, 2).flatten(1, 2)
        channels.foot_contact.copy_(footing.contact(channels.foot_contact.T).T)
    channels.effectors.copy_(effectors.flatten(1).T)
    return values
