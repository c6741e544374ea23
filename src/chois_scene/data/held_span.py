"""One hold of a timeline, cut out frame by frame for the code that builds a demonstration of it."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..body.skeleton import Skeleton
from ..core.grasps import Grasp, Hold
from ..core.phases import handling_phases
from ..core.timeline import Timeline
from ..geometry.shape import Shape
from ..geometry.transforms import upright


@dataclass(frozen=True)
class HeldSpan:
    """From the walk up to the object to the step away. Frames count from its own start."""

    person: Float[Array, "frames 3"]
    object: Float[Array, "frames 4"]
    phase: Int[Array, "frames"]
    shape: Shape
    grasp: Grasp
    contact_frames: tuple[int, int]

    def __len__(self) -> int:
        return len(self.phase)

    @property
    def hold(self) -> Hold:
        return self.grasp.hold

    @property
    def object_poses(self) -> Float[Array, "frames 4 4"]:
        return upright(self.object)

    def object_from_wrists(self, skeleton: Skeleton) -> Float[Array, "2 4 4"]:
        """For both hands, even if only one is used."""
        both = replace(self.grasp, hold=replace(self.hold, hands="both"))
        return np.array([contact.target_from_wrist(skeleton) for contact in both.contacts("", 0, 0)])


def held_spans(timeline: Timeline) -> list[tuple[slice, HeldSpan]]:
    phases, spans = handling_phases(timeline), []
    for one in timeline.handlings:
        span, frames = one.span, (one.contact.first - one.span.start, one.contact.last - one.span.start)
        tracks = timeline.root[span], timeline.paths[one.entity][span], phases[span]
        spans.append((span, HeldSpan(*tracks, timeline.entities[one.entity].shape, one.grasp, frames)))
    return spans
