"""How long the parts of a hold take. Each is drawn about what captured people take, by height and by mass.

`benchmarks/lifts.py` prints the captures' figures.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from ..body.skeleton import FPS
from ..core.grasps import Grasp
from ..core.steps import QUICKLY
from ..scenes.mass import LIFTED_KG, SLID_KG

LOW_GRIP_M = 0.25, 0.95
"""A reach is wholly a bend at the first height, and none at the second."""
PACES, IN_KEEPING = (0.8, 1.2), 0.75
"""A brisk walker also grips quickly and sets off early: the second is each draw's correlation with the pace."""
HURRYING, HURRIED = (1.2, QUICKLY), (-1.6, 0.92)
"""Between these speeds a pace becomes a hurry, with such `durations` and `overlaps`."""
SLOWING = 0.3
"""The share of their pace that someone loses under the heaviest load."""


@dataclass(frozen=True)
class Transfer:
    """Frames, in the order of taking hold. Letting go is the same backwards."""

    reach: int
    """From the hands' start to their touch."""
    standing: int
    """How long before the touch the person has arrived."""
    grip: int
    """From the touch until the object moves."""
    lift: int
    """From then until it rides before the person."""
    wait: int
    """How much of the lift passes before they walk."""


@dataclass(frozen=True)
class Tempo:
    """One draw for a step. It is the same for any object, so that only the load tells two such steps apart."""

    pace: float = 1.0
    durations: tuple[float, ...] = (0.0,) * 6
    """Standard normal: of the reach, the grip and the lift; then the same for letting go."""
    overlaps: tuple[float, ...] = (0.5,) * 4
    """From 0 to 1: of the reach with the last step, and of the lift with the first; then for letting go."""
    tilt: float = 0.5
    """From 0 to 1."""
    stagger: float = 0.0
    """From -1 to 1: how far the left hand is ahead of the right, on an object that allows it."""
    careful: bool = False
    """For a step whose motion has touched something: the person stands still for most of a reach, and all of a lift."""

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Tempo":
        brisk, own = rng.random(), np.sqrt(1 - IN_KEEPING**2)
        durations = (own * rng.normal(size=6) - IN_KEEPING * ndtri(brisk)).clip(-2, 2)
        overlaps = ndtr(own * ndtri(rng.random(4)) + IN_KEEPING * ndtri(brisk))
        pace = float(np.interp(brisk, (0, 1), PACES))
        return cls(pace, tuple(durations), tuple(overlaps), rng.random(), rng.uniform(-1, 1))

    def at_speed(self, speed: float) -> "Tempo":
        """Someone who hurries does so in everything, whatever was drawn."""
        if not (share := float(np.interp(speed, HURRYING, (0, 1)))):
            return self
        return replace(
            self,
            pace=self.pace + share * (1 - self.pace),
            durations=tuple(one + share * (HURRIED[0] - one) for one in self.durations),
            overlaps=tuple(one + share * (HURRIED[1] - one) for one in self.overlaps),
        )

    def loaded_pace(self, grasp: Grasp, mass_kg: float) -> float:
        return self.pace * (1 - SLOWING * share_of_limit(grasp, mass_kg))

    def transfer(self, grasp: Grasp, mass_kg: float, height_m: float, move: np.ndarray, end: int) -> Transfer:
        """For an object whose origin rests at `height_m`, and goes by `move` to ride. `end` is 1 for letting go."""
        reach, grip, lift = np.exp(np.multiply(self.durations[3 * end : 3 * end + 3], (0.15, 0.7, 0.15)))
        (early, eager), load = self.overlaps[2 * end : 2 * end + 2], share_of_limit(grasp, mass_kg)
        low = np.interp((height_m + grasp.palms[:, 2].mean()) / grasp.hold.size, LOW_GRIP_M, (1.0, 0.0))
        lift *= (0.55 + 0.7 * np.linalg.norm(move)) * (1 + 0.35 * load)
        if not grasp.hold.lifts:  # to tip it, the person steps back while it stands
            lift += 1.5 * max(move[0], 0.0)
        if grasp.hold.lifts and low > 0.6:
            wait = 0.05 + (0.8 if end else 0.35) * (1 - eager) + 0.15 * load
        else:  # what is drawn out from arm's length, or off a table, must come some way first
            wait = min(0.3 * (1 - eager) * grasp.hold.lifts + 3 * max(-move[0], 0.0), 0.75)
        grip *= (0.03 + 0.3 * load) * (0.8 if end else 1.0)
        reach *= 0.64 + 0.26 * low
        standing, wait = (0.7 * reach, 1.0) if self.careful else (0.14 * (1 - early) + 0.13 * low, wait)
        seconds = reach, standing, grip, lift, wait * lift
        return Transfer(*(max(round(FPS * float(part)), 1) for part in seconds))


def share_of_limit(grasp: Grasp, mass_kg: float) -> float:
    """The load as a share of the most that one person moves in this way."""
    return min(mass_kg / (LIFTED_KG if grasp.hold.lifts else SLID_KG), 1.0)
