"""Which grip to take on an object, and where the object then is before the person."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from heapq import heappop, heappush

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body.arms import GIVE_M, arm_depths, arm_points, hanging_elbows, swung_points
from ..body.posture import HEAD_RADIUS_M, Posture
from ..body.skeleton import OUTWARD, SIDES
from ..core.grasps import FARTHEST_GRIP_M, HOLDS, Grasp, Hold, tilt_pivot, tilted
from ..core.load_bearing import LEAFY, Burden, Purchase, bearing, firm_up_to
from ..geometry.shape import SPACING_M, Shape, tightest_rectangle
from ..geometry.transforms import X, Z, lengths, turn_xy, unit
from ..scenes.caches import Recent, weak_cache
from .grips import Aspect, PalmPair, best_on_sides, grips_on
from .symmetry import Symmetry


@dataclass(frozen=True)
class GraspRules:
    """Lengths in metres. A cost of 0.1 is that of hands 10 cm from their handiest height."""

    one_hand_aside: float = 0.13
    """How far to its own side a single hand works."""
    one_hand_lifts_m3: float = 0.32
    """The largest box round what one hand lifts: a chair, or a floor lamp."""
    nearest_grip: float = 0.32
    toe_room: float = 0.34
    """From the pelvis to an object that is being picked up: room for toes, and for knees that bend."""
    body_half_width: float = 0.3
    head_room: float = 0.025
    chest_room: float = 0.1
    """Round the point between the shoulders."""
    least_lift: float = 0.085
    tilt_sweep: float = 0.1
    """A tall object tilts less, so that no part of it moves farther than this; twice as far if it is pulled,
    and a quarter as far if it is held from below, close to the chest."""
    far_edge_rise: float = 0.085
    """The most that a pulled object's far edge leaves the floor."""
    front_heights: tuple[float, ...] = (0.5, 0.68, 0.85, 1.25, 1.4)
    front_room: tuple[float, ...] = (0.31, 0.2, 0.2, 0.26)
    """How far ahead of the pelvis thighs, belly, chest and head need to be clear; the shins' room is the hold's."""
    belly_shares: tuple[float, ...] = (0.3, 1.0, 0.7, 0.0)
    """How much of a stout person's belly each of those needs besides."""
    shoulder_aside: float = 0.186
    shoulder_height: float = 1.33
    straight_arms_below: float = 1.0
    """Nobody whose shoulders are lower than this bends farther than it takes to reach."""
    bent_reach: float = 0.53
    """From shoulder to palm, with the elbow bent enough to go round a corner."""
    palm_from_wrist: tuple[float, float] = (0.083, 0.024)
    """Along the fingers, and the way that the palm faces."""
    lowest_carry: float = 0.8
    curling_slope: float = 1.0
    """Fingers that curl under an edge point down by at least this, in radians."""
    most_effort: float = 0.9
    """The rest of the hands' strength is for the object's sway."""
    effort_cost: float = 0.5
    flat_cost: float = 0.4
    """For lifting or pulling by friction alone."""
    arm_costs: tuple[tuple[float, ...], tuple[float, ...]] = (0.0, 0.015, 0.03), (0.0, 0.25, 1.5)
    """Depths of an arm in the object, with the elbow where that is least, and their costs. The last cuts the bone."""
    deepest_arm: float = 0.02
    """A grip is no use if an arm would stay deeper than this."""
    taking_costs: tuple[tuple[float, ...], tuple[float, ...]] = (0.0, 0.015, 0.02), (0.0, 0.15, 2.0)
    """The same for a depth that lasts only while taking hold. From the last on, a motion seldom keeps its limit."""
    lever_cost_per_m: float = 2.0
    """For hands that lift this far before or behind the centre of mass."""
    easy_reach: tuple[float, float] = (0.6, 0.42)
    stretch_cost_per_m: tuple[float, float] = (1.0, 2.0)
    """For palms that are farther ahead than that: when taking hold, and when carrying."""
    steps_back: float = 0.45
    """How much farther off the person may stand, to keep the head clear of what is above a low grip."""


RULES = GraspRules()
UPPER_ROOMS_M = np.array([HEAD_RADIUS_M + RULES.head_room, RULES.chest_room])
FRONT_M = 0.03
"""In a layer 1 cm thick, no point that is this far behind another comes nearer to the body than that one."""
SIDES_KEPT = 20


@dataclass(frozen=True, eq=False)
class _Side(Aspect):
    """An object in the axes of someone who faces it with one heading."""

    shape: Shape
    heading: float

    @cached_property
    def underside(self) -> Float[Array, "m 3"]:
        return turn_xy(self.shape.underside, -self.heading)

    @cached_property
    def near_foot(self) -> Float[Array, "3"]:
        return tilt_pivot(HOLDS["pull"], self.underside, np.zeros((2, 3)))

    def pivot(self, hold: Hold, grip: PalmPair) -> Float[Array, "3"]:
        return grip.palms.mean(axis=0) if hold.lifts else self.near_foot

    def strip(self, y: float, half_width_m: float) -> Float[Array, "m 3"]:
        """Without most of the points that have others well before them, since the body meets those first."""
        if np.abs(self.bounds[:, 1] - y).max() < half_width_m:
            return self._front
        return _front_of(self.points.T.compress(np.abs(self.points[:, 1] - y) < half_width_m, axis=1).T)

    @cached_property
    def _front(self) -> Float[Array, "m 3"]:
        return _front_of(self.points)

    def clears_head(
        self, origins: Float[Array, "n 3"], grip: Array, size: float, pivot: Array, tilt: float
    ) -> Bool[Array, "n"]:
        """As `clears_head`, with the object's origin at those places before the person. The rest are from there."""
        upper = np.array([_upper_body(origin + grip, size) - origin for origin in origins]).reshape(-1, 2, 3)
        upper = turn_xy(tilted(upper, pivot, -tilt) if tilt else upper, self.heading)
        return ~np.any(self.shape.coarse.touches(upper, UPPER_ROOMS_M), axis=1)


def _front_of(points: Float[Array, "n 3"]) -> Float[Array, "m 3"]:
    x, _, z = points.T
    layers = ((z - z.min()) / SPACING_M).astype(int)
    nearest = np.full(layers.max() + 1, np.inf)
    np.minimum.at(nearest, layers, x)
    return points.T.compress(x < nearest.take(layers) + FRONT_M, axis=1).T


@lru_cache(maxsize=SIDES_KEPT)
def _side(shape: Shape, heading: float) -> _Side:
    """Its points are column by column in memory, since nearly every question is about one axis."""
    return _Side(np.asfortranarray(turn_xy(shape.points, -heading)), shape, heading)


@weak_cache()
def approach_headings(shape: Shape) -> Float[Array, "n"]:
    """Headings square to the sides of the object's tightest rectangle, and the diagonals too if it is round."""
    angle, is_round = tightest_rectangle(shape.points)
    count = 8 if is_round else 4
    return angle + np.arange(count) * 2 * np.pi / count


def find_grasps(
    shape: Shape,
    hold: Hold,
    support_heights: tuple[float, float] = (0.0, 0.0),
    askew: bool = False,
    burden: Burden | None = None,
    handiest: bool = False,
) -> list[tuple[float, Grasp]]:
    """The best grasp from each side that offers one, with its awkwardness, least awkward first.

    `support_heights` are those of the surfaces that the object is taken from and set on.
    With `askew`, the headings are those between the usual ones, for where there is no room to stand square.
    """

    known, load = _known_grasps(shape), burden and (burden.mass_kg, burden.kind, burden.centre)
    headings, symmetry, key = approach_headings(shape), _symmetry(shape), (hold, support_heights, askew, load, handiest)

    def search() -> list[tuple[float, Grasp]]:
        """Sides are searched until one of those that are alike has a grasp, since their points differ a little."""
        sides = [side for side in range(16) if bool(side % (16 // len(headings))) == askew]
        found, angles = list[tuple[float, Grasp]](), headings[0] + np.arange(16) * np.pi / 8
        for first in range(apart := 16 // symmetry.folds):
            alike = angles[[side for side in sides if side % apart == first]].tolist()
            searched = (grasp_from(shape, hold, one, support_heights, burden, handiest) for one in alike)
            if best := next(filter(None, searched), None):
                found += [(best[0], symmetry.turned(best[1], one)) for one in alike]
        return sorted(found, key=lambda pair: pair[0])

    return known.get(key, search)


@weak_cache()
def _symmetry(shape: Shape) -> Symmetry:
    return Symmetry.of(shape, approach_headings(shape)[0])


@weak_cache()
def _known_grasps(shape: Shape) -> Recent[list[tuple[float, Grasp]]]:
    return Recent(64)


def grasp_from(
    shape: Shape,
    hold: Hold,
    heading: float,
    support_heights: tuple[float, float],
    burden: Burden | None = None,
    handiest: bool = False,
) -> tuple[float, Grasp] | None:
    """With no `burden`, the grip that is handiest to reach. With one, only a grip that bears it.

    That is the surest, and never on leaves; or the `handiest`, for where there is no room for that.
    """
    side = _side(shape, heading)
    sides_m = np.ptp(side.bounds, axis=0)
    if sides_m[:2].max() > hold.largest_side:
        return None
    if hold.hands != "both" and hold.lifts and sides_m.prod() > RULES.one_hand_lifts_m3:
        return None
    low = hold.grip_heights[0] - min(support_heights) - shape.rest_height_m
    high = hold.grip_heights[1] - max(support_heights) - shape.rest_height_m
    if burden and burden.kind in LEAFY and not handiest:
        high = min(high, firm_up_to(shape))
    grips = sorted(grips_on(side, hold, low, high, underneath=burden is not None), key=lambda grip: grip.cost)
    if burden is None:
        placed = ((grip.cost, _placed(side, hold, grip, 0.0)) for grip in grips)
        return next(((cost + 0.5 * grasp.transit[0], grasp) for cost, grasp in placed if grasp), None)

    # Each test only adds to a grip's cost, so the cheapest grip so far takes the next test, until one has passed all.
    lever, borne = RULES.lever_cost_per_m * hold.lifts * (not handiest), dict[int, float]()
    queue: list[tuple[float, int, int, Grasp | None]] = sorted(
        (grip.cost + lever * abs(grip.palms[:, 0].mean()), k, 0, None) for k, grip in enumerate(grips)
    )
    while queue:
        cost, k, tests_done, grasp = heappop(queue)
        if not tests_done:
            if (strain := _strain(burden, hold, heading, grips[k])) is not None:
                borne[k] = cost if handiest else cost + strain
                heappush(queue, (borne[k], k, 1, None))
        elif not grasp:
            if grasp := _placed(side, hold, grips[k], RULES.steps_back):
                heappush(queue, (cost + _stretch(grasp), k, 2, grasp))
        elif tests_done == 3:
            return cost + 0.5 * grasp.transit[0], grasp
        elif stands := list(_stands(shape, grasp, support_heights[0])):
            awkwardness, grasp = min(stands, key=lambda pair: pair[0])
            heappush(queue, (borne[k] + awkwardness, k, 3, grasp))
    return None


def _strain(burden: Burden, hold: Hold, heading: float, grip: PalmPair) -> float | None:
    """What the grip's effort costs, or None if it would not bear the load."""
    way = None if hold.lifts else turn_xy(-X if hold.gait.backs_up else X, heading)
    height_m = hold.carry_height or grip.palms[:, 2].mean() + burden.shape.rest_height_m
    vectors = np.array([grip.palms - grip.slide_m * Z, grip.normals, _fingers(grip, np.array([height_m / hold.size]))])
    palms, normals, fingers = turn_xy(vectors[:, : 2 if hold.hands == "both" else 1], heading)
    borne = bearing(burden, palms, normals, fingers, way)
    slips = hold.name != "push" and Purchase.FLAT in borne.purchases and grip.normals[0, 2] <= 0
    return RULES.effort_cost * borne.effort + RULES.flat_cost * slips if borne.effort <= RULES.most_effort else None


def _stands(shape: Shape, grasp: Grasp, support_m: float) -> Iterator[tuple[float, Grasp]]:
    """From ever farther off, until the arms clear a lifted object; each with what the arms' depth and reach cost."""
    riding_m = arm_depth_m(shape, grasp, grasp.transit, grasp.palms - grasp.slide_m * Z)
    if riding_m > RULES.deepest_arm:
        return
    for back_m in np.arange(0, min(RULES.steps_back, grasp.spare_reach_m) * grasp.hold.lifts + 0.001, 0.06):
        farther = replace(grasp, stand_off=grasp.stand_off + [back_m, 0])
        taking_m = arm_depth_m(shape, grasp, np.append(farther.stand_off, support_m + shape.rest_height_m), grasp.palms)
        arms = max(np.interp(taking_m, *RULES.taking_costs), np.interp(riding_m, *RULES.arm_costs))
        yield float(arms) + _stretch(farther) + back_m, farther
        if taking_m <= riding_m:
            return


def _stretch(grasp: Grasp) -> float:
    """What it costs to have the palms far ahead, when taking hold and when carrying."""
    ahead_m = grasp.as_faced(grasp.palms)[:, 0].mean() + np.array([grasp.stand_off[0], grasp.transit[0]])
    beyond_m = (ahead_m - grasp.hold.size * np.array(RULES.easy_reach)).clip(0)
    return float(beyond_m @ np.multiply(RULES.stretch_cost_per_m, [1, grasp.hold.lifts]))


def _placed(side: _Side, hold: Hold, grip: PalmPair, back_m: float) -> Grasp | None:
    placed = (_place(side, hold, grip, tilt, back_m) for tilt in _tilts(side, hold, grip))
    return next(filter(None, placed), None)


def _fingers(grip: PalmPair, heights_m: Float[Array, "n"]) -> Float[Array, "2 3"]:
    """They continue the forearm: its mean slope with the palms at those heights."""
    slope = np.interp(heights_m, [0.3, 0.75, 1.15], [1.05, 0.7, 0.0]).mean()
    slope = max(slope, RULES.curling_slope) if grip.curls_under else slope
    forearm = np.cos(slope) * X - np.sin(slope) * Z
    return unit(forearm - (grip.normals @ forearm)[:, None] * grip.normals)


def _tilts(side: _Side, hold: Hold, grip: PalmPair) -> list[float]:
    """In radians, the best first. What is pulled tilts less where it would be out of reach, or meet the head."""
    reach = np.abs(side.bounds - side.pivot(hold, grip)).max(axis=0)
    usual, swept = (
        np.radians(hold.tilt_deg),
        (RULES.tilt_sweep / 4 if grip.curls_under else RULES.tilt_sweep) / reach[2],
    )
    if not hold.gait.backs_up:
        return [min(usual, swept)]
    most = min(usual, 2 * swept, RULES.far_edge_rise / reach[0])
    return [most, most / 2, 0.0]


def _lift_m(side: _Side, hold: Hold, grip: PalmPair) -> float:
    """Held from below, an object rides as high as by its handiest grip, or as it takes for bent arms to reach."""
    if hold.carry_height is None:
        return 0.0
    (x, _, z), size, height_m = grip.palms.mean(axis=0), hold.size, hold.carry_height
    if grip.curls_under:
        ahead_m = max(size * RULES.front_room[-1] + x - side.bounds[0, 0], size * RULES.nearest_grip)
        aside_m = np.ptp(grip.palms[:, 1]) / 2 - size * RULES.shoulder_aside
        drop_m = np.sqrt(max((size * RULES.bent_reach) ** 2 - ahead_m**2 - aside_m**2, 0.0))
        usual_m = height_m - best_on_sides(side.bounds, hold) + z - grip.slide_m
        height_m = min(max(usual_m, size * RULES.shoulder_height - drop_m), max(height_m, usual_m))
        height_m = float(np.clip(height_m, size * RULES.lowest_carry, size * 1.2)) + grip.slide_m
    return max(height_m - z - side.shape.rest_height_m, RULES.least_lift)


def _place(side: _Side, hold: Hold, grip: PalmPair, tilt: float, back_m: float) -> Grasp | None:
    """The grasp with the object as near as the body allows, if the hands then still reach."""
    shape, heading, centre, size = side.shape, side.heading, grip.palms.mean(axis=0), hold.size
    if hold.hands != "both":  # from here on, the point before the middle of the body
        centre[1] -= size * RULES.one_hand_aside * OUTWARD[SIDES.index(hold.hands)]
    grip_height, lift = centre[2] + shape.rest_height_m, _lift_m(side, hold, grip)
    pivot, ahead = side.pivot(hold, grip), side.strip(centre[1], RULES.body_half_width)
    distance = size * RULES.nearest_grip - centre[0]
    for x, _, z in (ahead.T, tilted(ahead, pivot, tilt).T):
        distance = max((room_ahead(hold, z + shape.rest_height_m + lift) - x).max(), distance)
    nearest = max(distance, size * RULES.toe_room - ahead[:, 0].min()) if hold.lifts else distance
    stand_offs = nearest + np.arange(0, back_m + 0.01, 0.04)
    stand_offs = stand_offs[stand_offs + centre[0] <= size * FARTHEST_GRIP_M]
    origins = stand_offs[:, None] * X + [0, -centre[1], shape.rest_height_m]
    for some in (origins[:1], origins[1:]):
        if len(clear := some[side.clears_head(some, centre, size, pivot, 0.0)]):
            break
    else:
        return None
    if hold.gait.backs_up and not side.clears_head(clear[:1], centre, size, pivot, tilt)[0]:
        return None
    stand_off = clear[0, 0]
    return Grasp(
        hold=hold,
        heading=float(heading),
        palms=turn_xy(grip.palms, heading),
        normals=turn_xy(grip.normals, heading),
        fingers=turn_xy(_fingers(grip, np.array([grip_height, grip_height + lift]) / size), heading),
        stand_off=np.array([stand_off, -centre[1]]),
        transit=np.array([distance if hold.lifts else stand_off, -centre[1], shape.rest_height_m + lift]),
        tilt=float(tilt),
        slide_m=grip.slide_m,
    )


def room_ahead(hold: Hold, heights: Float[Array, "n"]) -> Float[Array, "n"]:
    """How far ahead of the pelvis an object must stay at each height."""
    rooms = hold.size * np.array(RULES.front_room) + hold.belly_m * np.array(RULES.belly_shares)
    return np.interp(heights / hold.size, RULES.front_heights, (hold.leg_room, *rooms))


def clears_head(points: Float[Array, "n 3"], grip: Float[Array, "3"], size: float) -> bool:
    """Whether points in the person's frame leave room for them to bend to the `grip`.

    The shoulders count too, since a head that is wholly inside something is near none of its surface.
    """
    upper, rooms_m = _upper_body(grip, size), UPPER_ROOMS_M
    near = (points[:, 2] > (upper[:, 2] - rooms_m).min()) & (points[:, 0] < (upper[:, 0] + rooms_m).max())
    gaps_m = lengths(points[near] - upper[:, None]).min(axis=1, initial=np.inf)
    return bool((gaps_m >= rooms_m).all())


def _upper_body(grip: Float[Array, "3"], size: float) -> Float[Array, "2 3"]:
    """The middles of the head and the shoulders."""
    posture = Posture.reaching(grip[0], grip[2], size)
    return np.array([[x, 0.0, z] for x, z in (posture.head, posture.shoulders)])


def arm_depth_m(
    shape: Shape, grasp: Grasp, origin: Float[Array, "3"], palms: Float[Array, "2 3"], tilt: float = 0.0
) -> float:
    """With the object at that place before the person, in the usual posture and with the elbows out as needed."""
    size, (ahead_m, _, height_m) = grasp.hold.size, origin + grasp.as_faced(palms).mean(axis=0)
    x, z = Posture.reaching(ahead_m, height_m, size).shoulders
    shoulders = np.column_stack([[x, x], size * RULES.shoulder_aside * OUTWARD, [z, z]]) - origin
    shoulders = tilted(shoulders, grasp.as_faced(palms).mean(axis=0), -tilt)
    wrists = grasp.as_faced(palms - size * np.tensordot(RULES.palm_from_wrist, [grasp.fingers, grasp.normals], 1))
    stoops = z < size * RULES.straight_arms_below
    elbows = (shoulders + wrists) / 2 if stoops else hanging_elbows(shoulders, wrists, size)
    depths_m = arm_depths(turn_xy(arm_points(shoulders, elbows, wrists), grasp.heading), shape.coarse).max(axis=1)
    if not stoops and depths_m[grasp.used].max() > GIVE_M:
        arms = turn_xy(swung_points(shoulders, elbows, wrists), grasp.heading)
        depths_m = arm_depths(arms, shape.coarse).max(axis=2).min(axis=0)
    return max(float(depths_m[grasp.used].max()) - GIVE_M, 0.0)
