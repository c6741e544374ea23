"""The ways in which a person could sit or lie on an instance, with room for their body all the way down."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product, takewhile

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.seating import LYING_FRAME, PELVIS_ABOVE_M, Seating
from ..core.world import WorldState
from ..geometry.cloud import Cloud
from ..geometry.shape import Shape
from ..geometry.transforms import X, Y, Z, about, from_stance, turn_xy
from ..scenes.fronts import facade_of
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Instance, Scene
from ..scenes.seats import MOST_LEAN, MOST_SLIDE_M, Perch, SeatTop, farthest_back_m, perches, sitting_depths
from .drawing_in import can_draw_in
from .finishing import DECIMALS, rounded_stance
from .search.person import Person

LARGEST_HELD_M = 0.22, 0.5
"""The radius and the height of the largest thing with which someone sits down."""
LAP_WIDTH_M = 0.27
"""The most that the radii of two things add up to."""
STANDING_GAP_M = 0.18
"""From the seat's edge to the ankles. Like the tables below, it is for someone of the usual height."""
FORWARD_M, FARTHEST_FORWARD_M = (0.0, 0.04, 0.08, 0.12), 0.06
"""How much nearer to the edge someone may sit on a shallow seat. The feet come nearer too, by the second at most."""
SEATED = np.array(
    [
        *[(0.0, 0.06, 0.17, 0.115), (-0.03, 0.05, 0.33, 0.13), (-0.03, 0.11, 0.5, 0.12), (0.0, 0.0, 0.74, 0.13)],
        *[(0.02, 0.19, 0.32, 0.05), (0.2, 0.12, 0.17, 0.08), (0.37, 0.11, 0.11, 0.05)],
        *[(0.3, 0.1, 0.52, 0.12), (0.53, 0.0, 0.62, 0.13), (0.2, 0.0, 0.9, 0.13), (0.45, 0.0, 1.0, 0.13)],
    ]
)
"""Spheres round the body as it sits and on its way there: ahead of the pelvis, to each side, above the seat, radius."""
LEANING = np.array(
    [(-0.03, 0.05, 0.09, 0.11), (-0.03, 0.06, 0.2, 0.115), (-0.03, 0.08, 0.3, 0.115), (0.0, 0.1, 0.38, 0.11)]
)
BESIDE_LEANING = np.array([(-0.03, 0.08, 0.04, 0.11), (-0.04, 0.21, 0.14, 0.06), (0.07, 0.0, 0.6, 0.115)])
"""The back, and then buttocks, elbows and head, of someone who leans. Heights are from the pelvis."""
UNDER_SEATED = np.array([(0.0, 0.0), (-0.09, 0.0)])
TOUCHES_M, SLIDE_STEP_M, LEAN_STEP_DEG = 0.025, 0.02, 2.0
LYING = np.array(
    [
        *[(ahead, aside, 0.2, 0.1) for ahead in np.arange(-0.45, 0.2, 0.13) for aside in (0.0, 0.2)],
        *[(ahead, 0.28, 0.16, 0.07) for ahead in np.arange(-0.3, 0.35, 0.12)],
        *[(ahead, 0.1, 0.17, 0.08) for ahead in np.arange(0.3, 0.93, 0.12)],
        *[(-0.66, 0.0, 0.29, 0.11), (-0.45, 0.1, 0.45, 0.15), (-0.2, 0.1, 0.65, 0.15), (0.3, 0.1, 0.45, 0.12)],
    ]
)
"""Likewise, with the feet ahead. What is lower than these is the bed itself, which `UNDER_LYING` tests."""
SWINGING, SWING_STAGES = np.array([(0.6, 0.08, 0.2, 0.08), (0.76, 0.08, 0.2, 0.07)]), (82, 88, 94)
"""Likewise round the shins and the feet, at those stages of their swing on to a bed."""
UNDER_LYING = np.array([(ahead, aside) for ahead in (-0.66, -0.36, -0.15, 0.05, 0.5, 0.84) for aside in (-0.17, 0.17)])
CROWN = np.array([-0.81, 0.0])
PILLOW_M, BEDDING_M = 0.17, 0.06
"""How much higher than the hips a bed may have the head, and how uneven the rest of a bed may be."""
FARTHER_M = (0.25, 0.17, 0.1, 0.05)
"""How far someone may shift back from the edge as they bring their legs up."""


def fits_a_lap(shape: Shape) -> bool:
    return shape.radius_m <= LARGEST_HELD_M[0] and shape.height_m <= LARGEST_HELD_M[1]


def why_not_with(state: WorldState, scene: Scene, both_hands: bool) -> str | None:
    """Why the person cannot sit down with what they hold, or None if they can. Lying down takes `both_hands`."""
    for name in state.in_hand:
        if both_hands or not fits_a_lap(scene[name].shape):
            return f"the person is holding {name!r}{'' if both_hands else ', which is too large for a lap'}"
    if state.off_hand and state.held:
        things = (state.entities[state.held[0].entity], state.off_hand.entity)
        if sum(one.shape.radius_m for one in things) > LAP_WIDTH_M:
            return f"the person is holding {things[0].name!r} and {things[1].name!r}, which do not both fit on a lap"
    return None


class Seat:
    """An instance, as one person would use it in a scene."""

    def __init__(self, scene: Scene, instance: Instance, person: Person, alone: bool = False) -> None:
        """If it is `alone`, nothing else is taken to be in the way."""
        self.instance, self._scene, self._person = instance, scene, person
        self.perches = perches(instance, person.sitting_size)
        places = np.array([one.edge[:2] for one in self.perches]).reshape(-1, 2)
        near = [
            one for one in scene.storey if (np.abs(one.bounds.clip(*instance.bounds) - one.bounds).min(0) < 2).all()
        ]
        self._around = Cloud(Obstacles(scene, among=[instance] if alone else near).surface_near(places, 1.2).points)

    def seatings(self) -> Iterator[tuple[Perch, Seating]]:
        """At each perch that has room, as far back as there is."""
        size = self._person.size
        for perch in self.perches:
            ankles_m = sitting_depths(perch.surface_m / self._person.sitting_size)[1]
            for forward_m in FORWARD_M:
                behind_m = ankles_m - min(forward_m, FARTHEST_FORWARD_M)
                gap_m = STANDING_GAP_M + (forward_m - FARTHEST_FORWARD_M) * (forward_m > FARTHEST_FORWARD_M)
                stance = rounded_stance(perch.edge + size * gap_m * turn_xy(X, perch.edge[2]))
                lengths = (round(float(one), DECIMALS) for one in (size * behind_m, perch.surface_m))
                seating = Seating(self.instance.name, stance, next(lengths), next(lengths), self._person.height_m)
                if behind_m > gap_m and self._clear(seating, SEATED):
                    yield perch, seating
                    break

    def leaned_back(self, seating: Seating) -> Seating:
        """As deep in the seat as the legs allow, and against whatever is then behind, if a lean reaches it."""
        size, top = seating.size, SeatTop(self.instance, seating.surface_m)
        gap_m = min(np.linalg.norm(one.edge[:2] - seating.stance[:2]) for one in self.perches)
        tucked_m = max(size * STANDING_GAP_M - float(gap_m), 0.0)  # the calves are then nearer to the edge
        farthest_m = size * farthest_back_m(seating.surface_m / self._person.sitting_size) - tucked_m
        room_m = min(farthest_m - seating.behind_m, size * MOST_SLIDE_M)
        for slid_m in np.arange(0, room_m, SLIDE_STEP_M)[::-1].round(DECIMALS).tolist():
            leans = (
                replace(seating, leaning=(slid_m, lean))
                for lean in np.radians(np.arange(0, np.degrees(MOST_LEAN), LEAN_STEP_DEG))
            )
            ways = list(takewhile(self._leans_clear, leans))
            if (
                ways
                and (
                    abs(top.under(from_stance(_pelvis(ways[0]), size * UNDER_SEATED)) - seating.surface_m) < BEDDING_M
                ).all()
            ):
                rests = not self._clear(ways[-1], _leaning(ways[-1], LEANING + [0, 0, 0, TOUCHES_M]))
                return ways[-1] if rests else ways[0] if slid_m else seating
        return seating

    def lyings(self, seating: Seating) -> Iterator[tuple[float, Seating]]:
        """The ways to go on and lie down from there, each with its cost: least with the head at the head of a bed."""
        top, front = SeatTop(self.instance, seating.surface_m), facade_of(self._scene, self.instance).front
        for rank, side in product(range(len(FARTHER_M)), (-1, 1)):
            farther_m = round(seating.size * FARTHER_M[rank], DECIMALS)
            lying = replace(seating, lying=(farther_m, side * np.pi / 2))
            if self._lies_on(top, lying) and self._lies_clear(lying):
                pelvis = _pelvis(lying)
                beyond = from_stance(pelvis, np.outer(-0.8 * lying.size - np.arange(0, 1, 0.05), X[:2]))
                spare_m = 0.05 * np.isfinite(top.under(beyond)).sum()
                yield 0.3 * rank + 3 * abs(spare_m - 0.1) + 5 * (1 - np.cos(pelvis[2] - front)), lying

    def bears(self, seating: Seating) -> bool:
        """Whether a seating from elsewhere, such as a plan file, is on the seat as it now is, and has room."""
        top, upright = SeatTop(self.instance, seating.surface_m), replace(seating.upright, drawing_in=None)
        sits = abs(top.under(_pelvis(upright)) - seating.surface_m) < BEDDING_M
        sits = sits and self._clear(replace(upright, leaning=None), SEATED) and self._leans_clear(seating)
        sits = sits and (not seating.drawing_in or can_draw_in(self._scene, seating))
        return bool(sits and (not seating.lying or (self._lies_on(top, seating) and self._lies_clear(seating))))

    def _lies_clear(self, lying: Seating) -> bool:
        return self._clear(lying, LYING) and all(self._clear(lying, SWINGING, stage) for stage in SWING_STAGES)

    def _leans_clear(self, seating: Seating) -> bool:
        return not seating.leaning or self._clear(seating, _leaning(seating, np.vstack([LEANING, BESIDE_LEANING])))

    def _lies_on(self, top: SeatTop, lying: Seating) -> bool:
        rises, crown = (top.under(from_stance(_pelvis(lying), lying.size * own)) for own in (UNDER_LYING, CROWN))
        rises, pillow_m = rises - lying.surface_m, PILLOW_M if self.instance.kind == "bed" else BEDDING_M
        level = (rises > -BEDDING_M) & (rises < np.where(UNDER_LYING[:, 0] < -0.3, pillow_m, BEDDING_M))
        return bool(level.all() and crown < lying.surface_m + pillow_m)

    def _clear(self, seating: Seating, body: Float[Array, "spheres 4"], stage: int = LYING_FRAME) -> bool:
        spheres = seating.size * np.vstack([body, body * [1, -1, 1, 1]])
        centres = from_stance(seating.pelvis(np.array([stage]))[0], spheres[:, :3]) + seating.surface_m * Z
        return not self._around.touches(centres, spheres[:, 3]).any()


def _leaning(seating: Seating, body: Float[Array, "spheres 4"]) -> Float[Array, "spheres 4"]:
    assert seating.leaning
    return np.column_stack([body[:, :3] @ about(Y, -seating.leaning[1]).T + PELVIS_ABOVE_M[0] * Z, body[:, 3]])


def _pelvis(seating: Seating) -> Float[Array, "3"]:
    return seating.pelvis(np.array([LYING_FRAME]))[0]
