"""What the scene term needs: which parts of the body and the object are too near something, and their way out."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation
from torch import Tensor
from torch.linalg import vecdot
from torch.nn.functional import normalize, pad

from ..body import skeleton as sk
from ..core.constraints import EffectorPose
from ..core.contacts import PALMS
from ..core.timeline import Timeline
from ..geometry.cloud import Cloud
from ..geometry.shape import thin
from ..geometry.transforms import transform
from .estimate import rotated
from .proximity import ProximityQuery, proximity_query
from .rig import BodyPoints
from .surroundings import Surroundings

BODY_GAP_M, OBJECT_GAP_M = 0.012, 0.025
"""What is kept free, where the plan allows. The object's is wider, since only some of its points are tested."""
PROBE_SPACING_M, LOOK_M, PATCH_M = 0.07, 0.14, 0.08
"""An object's point minds what is within the second of its planned place, as if that were a disc of the third."""
BEHIND_M = 0.25
"""How deep an arm can be in something and still find the way out."""
DRAWING_BACK = 2.0
"""An arm that is under or behind something goes towards its shoulder by this many times its depth."""
TOUCH_FRAMES = 7
"""A hand may touch the object this long before and after its contact."""
FOREARM_GAP_M = -0.01
"""Forearms lie along the object."""


@dataclass(frozen=True)
class Clearance:
    """Of one window, on its device. All is in the world frame, and a push is the least move that would make room."""

    scene: ProximityQuery
    object: ProximityQuery | None
    spheres: BodyPoints
    """Their centres."""
    from_scene_m: Float[Tensor, "spheres"]
    from_object_m: Float[Tensor, "frames spheres"]
    """How far each centre is to keep from these. A hand that may touch the object keeps no distance."""
    touching: Bool[Tensor, "frames spheres"]
    arms: Int[Tensor, "2 n"]
    feet: Int[Tensor, "2 n"]
    """The spheres of each side. The shorter row is filled up with repeats."""
    shoulders: BodyPoints
    probes: Float[Tensor, "probes 3"]
    """Those points of the object that pass near something, in its own frame."""
    walls: Float[Tensor, "frames probes 3"]
    """Each probe keeps to its side of a plane through this point."""
    normals: Float[Tensor, "frames probes 3"]
    """Zero where nothing is near."""

    @classmethod
    def of(cls, around: Surroundings, timeline: Timeline, frames: slice, like: Tensor) -> "Clearance":
        body, new = around.spheres, like.new_tensor
        held = binary_dilation(timeline.hand_contact, np.ones((2 * TOUCH_FRAMES + 1, 1), bool))
        for way in (one for one in timeline.constraints(EffectorPose) if one.effector in PALMS):
            held[way.frames, way.effector] = True  # the clean-up keeps it to a way that is known to be clear
        touching = (held[frames, None] & (body.bones[:, None] == sk.WRISTS)).any(axis=2)
        from_object = body.radii + np.where(np.isin(body.bones, sk.ELBOWS), FOREARM_GAP_M, BODY_GAP_M)
        probes, walls, normals = _probes_and_walls(around.surface, timeline, frames)

        def spheres_of(*pairs: list[int]) -> Tensor:
            sides = [np.flatnonzero(np.isin(body.bones, bones)) for bones in zip(*pairs)]
            return new(np.array([np.resize(side, max(map(len, sides))) for side in sides]), dtype=torch.long)

        return cls(
            scene=proximity_query(around.surface, like, around.obstacles, timeline.root[frames][::5, :2]),
            object=next((proximity_query(one.shape.coarse, like) for one in timeline.entities.values()), None),
            spheres=BodyPoints.of(body.bones, like, body.offsets),
            from_scene_m=new(body.radii + BODY_GAP_M),
            from_object_m=new((from_object * ~touching).T.copy()).T,
            touching=new(touching, dtype=torch.bool),
            arms=spheres_of(sk.SHOULDERS, sk.ELBOWS, sk.WRISTS),
            feet=spheres_of(sk.ANKLES, sk.TOES),
            shoulders=BodyPoints.of(sk.SHOULDERS, like),
            probes=new(probes),
            walls=new(walls),
            normals=new(normals),
        )

    def probe_pushes(self, probes: Float[Tensor, "frames probes 3"]) -> Float[Tensor, "frames probes 3"]:
        depth = vecdot(self.walls - probes, self.normals)[..., None]
        aside = (self.walls - probes - depth * self.normals).norm(dim=-1, keepdim=True)
        return depth.clamp(min=0) * (2 - aside / PATCH_M).clamp(0, 1) * self.normals

    def body_pushes(
        self,
        centres: Float[Tensor, "frames spheres 3"],
        shoulders: Float[Tensor, "frames 2 3"],
        object_pose: tuple[Tensor, Tensor] | None,
        planted: Bool[Tensor, "frames 2"],
    ) -> Float[Tensor, "frames spheres 3"]:
        pushes = self._from_scene(centres, shoulders[:, :, None])
        if self.object and object_pose:
            rotation, position = object_pose
            away, gaps = self.object.away(rotated(rotation.mT, centres - position[:, None]), self.from_object_m)
            pushes += rotated(rotation, away * (self.from_object_m - gaps)[..., None])
        # A planted foot can only have been put down elsewhere, so its largest level push holds for all of its stance.
        feet, stance = pushes[:, self.feet], (~planted).cumsum(dim=0)
        if feet.is_cpu and not feet.any():
            return pushes
        sizes, spheres = feet[..., :2].norm(dim=-1).max(dim=2)
        largest = _level(feet.take_along_dim(spheres[..., None, None], dim=2))
        worst = torch.where((stance[:, None] == stance) & planted, sizes, -1).argmax(dim=1)
        held = largest.take_along_dim(worst[..., None, None], dim=0)
        pushes[:, self.feet] = torch.where(planted[..., None, None], held, feet)
        return pushes

    def _from_scene(self, centres: Tensor, shoulders: Float[Tensor, "frames 2 1 3"]) -> Tensor:
        # An arm is thin enough to be wholly behind a surface, where the nearest way out would lead on through it.
        arms, behind = centres[:, self.arms], torch.zeros_like(self.touching)
        behind[:, self.arms] = self.scene.between(shoulders, arms)
        away, gaps = self.scene.away(centres, torch.where(behind, BEHIND_M, self.from_scene_m))
        if away.is_cpu and not (behind.any() or away.any()):
            return away
        side = 1 - 2 * behind.to(gaps.dtype)
        away, gaps = away * side[..., None], gaps * side
        # Nor does up or down lead a hand out from under a table: it must be drawn back first.
        stuck = ((-away[..., 2]).maximum(behind) * ~self.touching)[:, self.arms, None]
        away[:, self.arms] += DRAWING_BACK * stuck * normalize(_level(shoulders - arms), dim=-1)
        return away * (self.from_scene_m - gaps)[..., None]


def _level(vectors: Float[Tensor, "*batch 3"]) -> Float[Tensor, "*batch 3"]:
    return pad(vectors[..., :2], (0, 1))


def _probes_and_walls(surface: Cloud, timeline: Timeline, frames: slice) -> tuple[Array, Array, Array]:
    """The planned track is known to be clear, so it says on which side of each surface the object belongs."""
    contact = timeline.holding[frames]
    probes, planned = np.zeros((0, 3)), np.zeros((len(contact), 0, 3))
    for name, entity in timeline.entities.items() if contact.any() else ():
        probes = thin(entity.shape.probes, PROBE_SPACING_M)
        planned = transform(timeline.tracks[name][frames], probes)
    gaps, nearest = surface.nearest(planned, LOOK_M * contact[:, None])
    kept = np.isfinite(gaps).any(axis=0)
    planned, gaps, nearest = planned[:, kept], gaps[:, kept, None], nearest[:, kept]
    normals = (planned - surface.points[nearest]) / gaps.clip(1e-9)
    return probes[kept], planned - (gaps - OBJECT_GAP_M).clip(0, LOOK_M) * normals, normals
