"""How long the parts of a hold on a small thing take: its way in and out is gone standing still."""

from dataclasses import dataclass

import numpy as np

from ..body.skeleton import FPS
from ..core.clearing import Legs, guided_frames
from ..core.grasps import Grasp
from .tempo import Tempo, Transfer

SHORTEST_LIFT_S = 0.55


@dataclass(frozen=True)
class HandTempo(Tempo):
    @classmethod
    def of(cls, tempo: Tempo) -> "HandTempo":
        return cls(**vars(tempo))

    def transfer(self, grasp: Grasp, mass_kg: float, height_m: float, move: np.ndarray, end: int) -> Transfer:
        assert grasp.clearing is not None
        usual, legs = super().transfer(grasp, mass_kg, height_m, move, end), Legs.of(grasp.clearing[end], move)
        guided, far_m = guided_frames(grasp, end), max(-move[0], move[2] / 2, -move[2] / 2, 0.0)
        lift = round(FPS * max(legs.seconds, SHORTEST_LIFT_S) * np.exp(0.07 * self.durations[3 * end + 2]))
        wait = max(lift * legs.ends[:2].max() / legs.seconds, lift * usual.wait / usual.lift)
        reach = round(0.8 * usual.reach + 14 * far_m) + guided
        standing = max(usual.standing, round(0.7 * guided + 14 * far_m))
        return Transfer(reach, standing, usual.grip + 4, lift, min(round(wait), lift))
