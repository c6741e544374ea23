"""The `phase` of each frame, as runs and plans store it. It is only a label, derived from a timeline."""

from enum import IntEnum

import numpy as np
from jaxtyping import Int
from numpy import ndarray as Array

from .timeline import Timeline


class Phase(IntEnum):
    """Those above `LEAVE` are named for a skill, whose segments they label."""

    APPROACH = 0
    REACH = 1
    LIFT = 2
    MOVE = 3
    LOWER = 4
    RELEASE = 5
    LEAVE = 6
    WAIT = 7
    SIT = 8
    LIE = 9
    STAND = 10
    LOOK = 11
    OPEN = 12
    CLOSE = 13


def handling_phases(timeline: Timeline) -> Int[Array, "frames"]:
    """From `APPROACH` to `LEAVE` for each hold, by its contacts and constraints. With no hold, all is `APPROACH`."""
    frames, phases = np.arange(len(timeline)), np.full(len(timeline), Phase.APPROACH)
    for handling in timeline.handlings:
        contact = handling.contact
        reach, withdrawn = contact.first - contact.reach_frames, contact.last + contact.withdraw_frames
        changes = np.maximum.accumulate([reach, contact.first, *handling.transit, contact.last, withdrawn])
        phases[handling.span] = np.searchsorted(changes, frames[handling.span], side="right")
    return phases


def phases_of(timeline: Timeline) -> Int[Array, "frames"]:
    phases = handling_phases(timeline)
    for segment in timeline.segments:
        if (own := Phase.__members__.get(segment.skill.upper(), Phase.LEAVE)) > Phase.LEAVE:
            let_go = (segment.first_frame + one.last - 1 for one in segment.contacts if one.withdraw_frames)
            phases[segment.first_frame : max([segment.last_frame, *let_go]) + 1] = own
    return phases
