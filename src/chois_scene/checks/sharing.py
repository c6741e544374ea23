"""Measures of a thing that two people hold: each holding hand keeps to its place on it."""

import numpy as np

from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.shape import Shape
from ..geometry.transforms import Z, lengths, transform


def sharing_measures(motion: Motion, timeline: Timeline) -> list[dict[str, float]]:
    """In the worst frame. One pair of hands could hide behind the other in `unheld_pct`, which asks for any hand."""
    found = []
    for handling in timeline.handlings if timeline.part else ():
        contact, grasp = handling.contact, handling.grasp
        frames = np.arange(max(contact.first, 0), min(contact.last + 1, len(motion)))
        palms = transform(np.linalg.inv(motion.tracks[handling.entity][frames]), motion.poses.palms[frames])
        places = grasp.palms - grasp.slide_m * handling.slid(frames)[:, None, None] * Z
        found.append({"grip_slip_cm": 100 * float(lengths(palms - places)[:, grasp.used].max())})
    return found


def stored_sharing_measures(motion: Motion, shape: Shape) -> dict[str, float]:
    """With no timeline, a palm's place is where it mostly is. It may slide up or down, but not off the surface."""
    palms, slips = transform(np.linalg.inv(motion.object_poses), motion.poses.palms), [0.0]
    for hand in np.flatnonzero(motion.hand_contact.any(axis=0)):
        own = palms[motion.hand_contact[:, hand], hand]
        gaps = shape.cloud.distances(own)
        slips += [lengths(own[:, :2] - np.median(own[:, :2], axis=0)).max(), gaps.max() - np.median(gaps)]
    return {"grip_slip_cm": 100 * float(max(slips))}
