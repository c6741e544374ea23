"""Where to stand for a small thing at rest, and the way by which hand and thing get in and out, tested in 3D."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import TypeVar

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.arms import BONE_M, RADII_M, SHARES, arm_points
from ...body.body import bundled_body
from ...body.collision import collision_spheres
from ...body.posture import HEAD_RADIUS_M, Posture
from ...body.reaching import elbow_direction, reach_m
from ...core.clearing import LET_GO_M, Legs
from ...core.grasps import Grasp
from ...geometry.cloud import Cloud
from ...geometry.shape import thin
from ...geometry.transforms import X, Y, Z, about, frame, from_stance, lengths, placed, rigid, turn_xy, unit
from ...scenes.sweeps import swept_through
from .carrier import Carrier
from .verification import LEAVING_REST_M
from .workspace import Load


@dataclass(frozen=True)
class AccessRules:
    """Lengths in metres, for someone of the usual height. Costs are in seconds of detour."""

    step: float = 0.06
    easy_reach: float = 0.5
    stretch_cost_per_m: float = 8.0
    asides: tuple[float, ...] = (0.15, 0.03, 0.28)
    """How far to its own side a single palm may work, the handiest first."""
    aside_cost: float = 0.7
    lifts: tuple[float, ...] = (0.04, 0.015, 0.08, 0.13, 0.19, 0.26, 0.33, 0.4)
    nearest_drawn: float = 0.27
    """A palm is drawn no nearer to the body's axis than this."""
    give: float = 0.004
    spare: float = 0.025
    """Once it is drawn out, a thing keeps this far from everything."""
    past_the_edge: float = 0.05
    """What has to be drawn out is drawn this much farther if it can be, so that the fingers clear the edge."""
    roomy: float = 0.05
    most_wrist_bend_deg: float = 85.0
    shoulder_aside: float = 0.186
    turned: float = 0.04
    """A single hand reaches this much farther, since the chest turns."""


RULES = AccessRules()
FINGERTIPS = np.array([[0.165, -0.015, 0.028], [0.175, -0.015, 0.0], [0.135, -0.015, -0.04]])
"""Of an open left hand, from its wrist."""
TRUNK_RADII_M = np.array([HEAD_RADIUS_M + 0.02, 0.09, 0.09, 0.13, 0.14, 0.08, 0.08])
WAY_SAMPLES, TIGHT_WAIT = 14, 4
Way = TypeVar("Way")


def offsets_for(grasp: Grasp, height_m: float) -> Iterator[tuple[float, Float[Array, "2"]]]:
    """Where a thing with its origin at that height may rest before the person, each with its cost."""
    palm, size, out = grasp.as_faced(grasp.palms).mean(axis=0), grasp.hold.size, sk.OUTWARD @ grasp.used
    nearest, farthest = reach_m(height_m + palm[2], size, not out)
    aheads = np.arange(farthest, max(nearest, grasp.transit[0] + palm[0]) - 1e-6, -RULES.step * size)[::-1]
    for ahead_m, (rank, aside_m) in product(aheads, enumerate(RULES.asides if out else (0.0,))):
        cost = RULES.stretch_cost_per_m * abs(ahead_m / size - RULES.easy_reach) + RULES.aside_cost * bool(rank)
        yield cost, np.array([ahead_m, size * out * aside_m]) - palm[:2]


@dataclass(frozen=True)
class Access:
    """Of one grasp to the load, among the scene's points that are near."""

    load: Load
    grasp: Grasp
    surface: Cloud

    def hand_fits(self, pose: Float[Array, "4"]) -> bool:
        """Whether the hands have room on the thing there, closed and just let go, whatever the stance."""
        stance = np.append(pose[:2], pose[3] + self.grasp.heading)
        origins = np.array([[0.0, 0.0, pose[2]]])
        return all(self._hands_clear(stance, origins, off) for off in (0.0, LET_GO_M))

    def clearing(self, pose: Float[Array, "4"], offset: Float[Array, "2"]) -> Float[Array, "2"] | None:
        """The least lift and draw with which nothing is touched, for the thing at `offset` before the person."""
        grasp, rest = self.grasp, np.append(offset, pose[2])
        heading = pose[3] + grasp.heading
        stance = np.append(pose[:2] - turn_xy(offset, heading), heading)
        if not self._body_clear(stance, rest[None], at_rest=True):
            return None
        ahead_m, _, height_m = rest + self._palms.mean(axis=0)
        most_m = max(ahead_m - grasp.hold.size * RULES.nearest_drawn, 0.0)
        usual_m = float(np.clip(offset[0] - grasp.transit[0], 0.0, most_m))
        for lift_m in RULES.lifts:
            rise = rest + np.outer(np.linspace(0, lift_m, 2 + int(lift_m / 0.04)), Z)
            within = ahead_m <= reach_m(height_m + lift_m, grasp.hold.size, grasp.hold.hands == "both")[1] + 0.035
            if not (within and self._thing_clear(stance, rise) and self._hands_clear(stance, rise[1:], LET_GO_M / 2)):
                if lift_m == RULES.lifts[0]:
                    continue
                break
            draws = np.unique([0.15 * usual_m, 0.55 * usual_m, usual_m, most_m])
            for draw_m in (one for one in draws if self._way_clear(stance, rest, np.array([lift_m, one]))):
                farther = np.array([lift_m, min(draw_m + RULES.past_the_edge * (draw_m > draws[0]), most_m)])
                return farther if self._way_clear(stance, rest, farther) else np.array([lift_m, draw_m])
        return None

    def is_roomy(self, pose: Float[Array, "4"], offset: Float[Array, "2"]) -> bool:
        """Whether the body has room to spare there, since the model's posture is not quite the planned one."""
        heading = pose[3] + self.grasp.heading
        stance, rest = np.append(pose[:2] - turn_xy(offset, heading), heading), np.append(offset, pose[2])
        return self._body_clear(stance, np.array([rest, rest - [0.1, 0, -0.04]]), spare_m=RULES.roomy)

    def _way_clear(self, stance: Array, rest: Array, clearing: Array) -> bool:
        legs, shares = Legs.of(clearing, self.grasp.transit - rest), np.linspace(0, 1, 2 * WAY_SAMPLES)
        way = rest + legs.at(shares)
        out = way[shares * legs.seconds > legs.ends[:2].max()][::2]
        if not self._thing_clear(stance, way):
            return False
        if self.surface.touches(from_stance(stance, out[:, None] + self._probes), RULES.spare).any():
            return False
        empty = rest + Legs.of(clearing).at(shares[::4])
        clear = self._hands_clear(stance, way[::2], 0.0) and self._hands_clear(stance, empty, LET_GO_M)
        return clear and self._body_clear(stance, way[2::3])

    def _thing_clear(self, stance: Array, origins: Float[Array, "n 3"]) -> bool:
        poses = rigid(about(Z, stance[2]), from_stance(stance, origins))
        crossed = swept_through(self.load.workspace.obstacles, poses, self._probes, self.surface.touches)
        return not (crossed & (lengths(origins[1:] - origins[0]) > 0.75 * LEAVING_REST_M)).any()

    def _hands_clear(self, stance: Array, origins: Float[Array, "n 3"], off_m: float) -> bool:
        """With the thing's origin at these places before the person, and the palms that far off it."""
        points, radii = self._hands
        normals = self.grasp.as_faced(self.grasp.normals)[self.grasp.used, None]
        points = from_stance(stance, origins[:, None, None] + points - off_m * normals)
        if self.surface.touches(points, radii - RULES.give).any() or points[..., 2].min() < 0.01:
            return False
        return not self.load.workspace.obstacles.between(points[..., :1, :], points[..., 1:, :]).any()

    def trunk_fits(self, stances: Float[Array, "n 3"], origin: Float[Array, "3"]) -> Bool[Array, "n"]:
        """At which stances the body can bend to the thing at that place before it. It is a quick first test."""
        centres, radii = self._trunk(origin[None])
        return ~np.any(self.surface.touches(from_stance(stances[:, None], centres), radii), axis=1)

    def _trunk(self, origins: Float[Array, "n 3"]) -> tuple[Float[Array, "n spheres 3"], Float[Array, "spheres"]]:
        """In the postures that put the thing at these places: head, shoulders, trunk, knees and any off hand."""
        size, turned = self.grasp.hold.size, RULES.turned * (not self.grasp.used.all())
        postures = [Posture.reaching(x - turned, z, size) for x, _, z in origins + self._palms.mean(axis=0)]
        heads, chests, hips = (
            np.insert([getattr(one, part) for one in postures], 1, 0.0, axis=1)[:, None]
            for part in ("head", "shoulders", "pelvis")
        )
        sides = size * sk.OUTWARD[:, None] * Y
        knees = size * (np.interp(hips[..., 2:] / size, (0.6, 0.92), (0.22, 0.06)) * X + 0.46 * Z) + 0.13 * sides
        parts = heads, chests + RULES.shoulder_aside * sides, chests, (chests + hips) / 2, knees
        centres, radii, person = np.concatenate(parts, axis=1), size * TRUNK_RADII_M, self.load.person
        if not isinstance(person, Carrier):
            return centres, radii
        off_hand = person.off_hand_spheres(chests[:, 0])
        return np.concatenate([centres, off_hand[0]], axis=1), np.append(radii, off_hand[1])

    def _body_clear(
        self, stance: Array, origins: Float[Array, "n 3"], at_rest: bool = False, spare_m: float = 0.0
    ) -> bool:
        """The trunk and the working arms, with the thing at these places."""
        size, used, out = self.grasp.hold.size, self.grasp.used, sk.OUTWARD[self.grasp.used]
        trunk, radii = self._trunk(origins)
        if self.surface.touches(from_stance(stance, trunk), radii + spare_m).any():
            return False
        if (lengths(origins[:, None] + self._probes - trunk[:, :1]) < size * HEAD_RADIUS_M).any():
            return False
        off_hand = slice(len(TRUNK_RADII_M), None)
        if (lengths(origins[:, None, None] + self._probes[:, None] - trunk[:, None, off_hand]) < radii[off_hand]).any():
            return False

        shoulders, wrists = trunk[:, 1:3][:, used], origins[:, None] + self._hands[0][:, 0]
        spans = wrists - shoulders
        aside = elbow_direction(spans, Y, out, self.grasp.normals[used], self.grasp.fingers[used])
        aside = unit(aside - np.sum(aside * unit(spans), axis=-1, keepdims=True) * unit(spans))
        bend_m = np.sqrt(((size * BONE_M) ** 2 - (lengths(spans) / 2) ** 2).clip(0))
        elbows = shoulders + spans / 2 + bend_m[..., None] * aside
        straightness = np.sum(unit(wrists - elbows) * self.grasp.as_faced(self.grasp.fingers)[used], axis=-1)
        if at_rest and straightness.min() < np.cos(np.radians(RULES.most_wrist_bend_deg)):
            return False
        arms = from_stance(stance, arm_points(shoulders, elbows, wrists))
        if self.surface.touches(arms, size * RADII_M - RULES.give + spare_m * (2 - SHARES).clip(0, 0.6) / 0.6).any():
            return False
        return not self.load.workspace.obstacles.between(arms[..., :-1, :], arms[..., 1:, :]).any()

    @cached_property
    def _palms(self) -> Float[Array, "2 3"]:
        return self.grasp.as_faced(self.grasp.palms)

    @cached_property
    def _probes(self) -> Float[Array, "n 3"]:
        return self.grasp.as_faced(self.load.shape.probes)

    @cached_property
    def _hands(self) -> tuple[Float[Array, "hands points 3"], Float[Array, "points"]]:
        """Spheres about the thing's origin, in the person's axes. The first is the wrist."""
        grasp, (centres, radii), hands = self.grasp, _left_hand(), []
        for side in np.flatnonzero(grasp.used):
            normal, fingers = grasp.as_faced(np.array([grasp.normals[side], grasp.fingers[side]]))
            axes = frame(fingers, -normal) * [1, 1, sk.OUTWARD[side]]
            hands.append(self._palms[side] + grasp.hold.size * centres @ axes.T)
        return np.array(hands), grasp.hold.size * radii


def roomy_first(ways: Iterable[tuple[bool, Way]]) -> Iterator[Way]:
    """Of ways that each say whether they are roomy. A tight one waits until a few more have been found."""
    tight = list[Way]()
    for roomy, way in ways:
        if roomy:
            yield way
        else:
            tight.append(way)
            if len(tight) > TIGHT_WAIT:
                yield tight.pop(0)
    yield from tight


def sinks_in(load: Load, surface: Cloud, pose: Float[Array, "4"]) -> bool:
    """Whether the thing would rest there touching anything but its support."""
    points = thin(load.shape.points, 0.02)
    return bool(surface.touches(placed(points[points[:, 2] > 0.03 - load.shape.rest_height_m], pose), 0.012).any())


@cache
def _left_hand() -> tuple[Float[Array, "points 3"], Float[Array, "points"]]:
    """The usual body's collision spheres and fingertips, from the middle of the palm."""
    body = bundled_body()
    spheres = collision_spheres(body)
    own = spheres.bones == sk.WRISTS[0]
    centres = np.vstack([np.zeros(3), spheres.offsets[own], FINGERTIPS]) - body.skeleton.palms[0]
    return centres, np.concatenate([[0.028], spheres.radii[own], np.full(len(FINGERTIPS), 0.01)])
