"""A thing that has been laid on its side. Planning, the model and the checks take that for its upright pose.

Only stored tracks are of its own frame, as it first stood.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import X, about, rigid, turn_xy
from .motion import Motion
from .timeline import Timeline


def laid_from_own(tip: float | None) -> Float[Array, "4 4"]:
    """A quarter turn about the level axis in the direction `tip`, if there is one."""
    return np.eye(4) if tip is None else rigid(about(turn_xy(X, tip), np.pi / 2), np.zeros(3))


def in_own_frames(motion: Motion, timeline: Timeline, back: bool = False) -> Motion:
    """With tracks as they are stored, from those of the timeline's entities; or `back`."""
    entities, tracks = timeline.all_entities, dict(motion.tracks)
    for name in tracks.keys() & entities.keys():
        turn = laid_from_own(entities[name].tip)
        tracks[name] = tracks[name] @ (turn.T if back else turn)
    return replace(motion, tracks=tracks)
