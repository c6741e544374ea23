"""The measures that have no limit: the paper's, and the jumps at seams."""

from collections import defaultdict

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.body import Body
from ..checks import penetration
from ..checks.in_scene import IN_TRANSIT_M
from ..geometry.transforms import transform
from ..io.runs.records import Record
from ..io.runs.stored_motion import PALMS
from ..paper import long_term_measures as paper
from .probes import Measures
from .steps import StepMotion

MOVING_M_S = 0.05
SEAM_FRAMES = 2
"""A jump is looked for this far to either side of a seam."""


def foot_measures(joints: Float[Array, "frames joints 3"]) -> Measures:
    floor = paper.floor_height(joints[:, sk.TOES])
    return {"hfeet_cm": 100 * floor, "fs_cm": 100 * paper.foot_sliding(joints, floor)}


def waypoint_measures(parts: list[StepMotion]) -> Measures:
    found = defaultdict[str, list[float]](list)
    for part in (one for one in parts if one.step.object):
        step, positions = part.step, part.motion.object_poses[:, :3, 3]
        targets = step.positions("object")
        start, last, level = paper.waypoint_misses(positions, [one.frame or 0 for one in step.waypoints], targets)
        from_rest = np.linalg.norm(targets[1:, None] - targets[[0, -1]], axis=2).min(axis=1)
        found["ts_cm"].append(start)
        found["te_cm"].append(last)
        found["txy_cm"].extend(level)
        found["txy_moving_cm"].extend(level[from_rest > IN_TRANSIT_M])
    return {name: 100 * float(np.mean(values)) for name, values in found.items() if values}


def hand_measures(body: Body | None, parts: list[StepMotion]) -> Measures:
    """Over the frames of the steps that have an object."""
    contact, moving, depths = [], [], []
    for part in parts:
        if not part.thing:
            continue
        poses, joints, shape = part.motion.object_poses, part.motion.poses.joints, part.thing.shape
        contact.append(paper.in_contact(joints[:, PALMS[joints.shape[1]]], poses, shape.cloud))
        steps = np.linalg.norm(np.diff(transform(poses, shape.sample(50)), axis=0), axis=2).mean(axis=1)
        moving.append(np.append(False, steps * sk.FPS > MOVING_M_S))
        if body and part.thing.solid:
            found = penetration.hands_in_object(part.motion.poses, poses, part.thing.solid, body)
            depths.append(np.column_stack([100 * found, moving[-1]]))
    measures: Measures = {}
    if contact:
        touching, moves = np.concatenate(contact), np.concatenate(moving)
        measures |= {"contact": touching.mean()} | ({"contact_moving": touching[moves].mean()} if moves.any() else {})
    if depths:
        mean, deepest, moved = np.concatenate(depths).T
        measures |= {"phand_cm": mean.mean(), "hand_depth_cm": deepest.max()}
        measures |= {"phand_moving_cm": mean[moved > 0].mean()} if moved.any() else {}
    return measures


def seam_measures(record: Record, joints: Float[Array, "frames joints 3"]) -> Measures:
    """How far a joint departs from steady movement near a seam, and near any other frame."""
    seams = {*(record.seams or ()), *(span.start for span in record.spans[1:])}
    if not (inner := sorted(seam for seam in seams if 0 < seam < len(joints) - 1)):
        return {}
    jumps = np.pad(np.linalg.norm(np.diff(joints[:, : sk.BODY_JOINTS], 2, axis=0), axis=2).max(axis=1), 1)
    jumps = 100 * maximum_filter1d(jumps, 2 * SEAM_FRAMES + 1)
    away = np.abs(np.arange(len(jumps))[:, None] - inner).min(axis=1) > 2 * SEAM_FRAMES
    return {"seam_jump_cm": jumps[inner].mean()} | ({"elsewhere_jump_cm": jumps[away].mean()} if away.any() else {})
