"""What guidance needs on uneven ground: the footholds of a window, and the way from each foot to them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import skeleton as sk
from ..body.footsteps import LEAD_IN_M, RUN_UP_M, SampledGait, near_unevenness
from ..body.treading import Treads, clearing
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Timeline
from ..geometry.terrain import HeightMap, Terrain
from .rig import BodyPoints


@dataclass(frozen=True)
class Footing:
    treads: Treads
    with_lead_in: Treads
    terrain: Terrain
    skeleton: sk.Skeleton
    soles: BodyPoints
    """Heel and toe of the left foot and of the right."""
    level: Float[Tensor, "frames"]
    """1 where the ground round the person is level."""

    @classmethod
    def of(
        cls, timeline: Timeline, skeleton: sk.Skeleton, frames: slice, like: Tensor, gait: SampledGait | None = None
    ) -> "Footing | None":
        if not isinstance(terrain := timeline.terrain, HeightMap):
            return None
        if not near_unevenness(timeline.root, terrain, LEAD_IN_M)[frames].any():
            return None
        uneven, size = near_unevenness(timeline.root, terrain, RUN_UP_M)[frames], skeleton.height_m / USUAL_HEIGHT_M
        treads, longer = (
            Treads.along(timeline.root, terrain, size, lead_in, gait)[frames] for lead_in in (False, True)
        )
        offsets = np.stack([skeleton.heels, np.zeros((2, 3))], axis=1).reshape(4, 3)
        soles = BodyPoints.of(np.column_stack([sk.ANKLES, sk.TOES]).ravel(), like, offsets)
        return cls(treads, longer, terrain, skeleton, soles, like.new_tensor(~uneven))

    @property
    def early(self) -> "Footing":
        """For the denoising steps in which the gait is settled. The later ones join it to the free walk."""
        return replace(self, treads=self.with_lead_in)

    def contact(self, sampled: Float[Tensor, "frames 2"]) -> Float[Tensor, "frames 2"]:
        planned = sampled.new_tensor(self.treads.down | self.treads.swinging)
        return torch.lerp(sampled, sampled.new_tensor(self.treads.down), planned)

    def pushes(self, soles: Float[Tensor, "frames 4 3"], contact: Float[Tensor, "frames 2"]) -> Tensor:
        """The terrain is on the CPU, so a GPU waits for this."""
        points, down = (
            soles.cpu().numpy().reshape(-1, 2, 2, 3),
            self.treads.contact(contact.cpu().numpy() > 0.5),
        )
        pushes = self.treads.pushes(points, self.skeleton)
        pushes += self.treads.pacing(points + pushes, self.skeleton)[:, :, None]
        pushes += clearing(points + pushes, down | self.treads.hurdling, self.terrain, self.skeleton, passes=2)[
            :, :, None
        ]
        return soles.new_tensor(pushes.reshape(-1, 4, 3))
