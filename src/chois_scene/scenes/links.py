"""Doors and drawers in a scene: how far each is open, what it sweeps, and what goes with it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..core.joints import Joint
from ..geometry.parts import box_of, vertices_of
from ..geometry.shape import thin, tightest_rectangle
from ..geometry.transforms import placed, transform, turn_xy, upright, wrap
from .caches import weak_cache
from .labels import FLOORS
from .obstacles import Obstacles
from .scene import Instance, Moved, Scene
from .support import supports_in

SHUT = 0.01, np.radians(3)
"""A link is shut within this of zero: on a slide, and on a hinge."""
USUAL_TURN = np.radians(90), np.radians(105)
"""How far a person opens a door in a doorway, and one of furniture."""
DRAWN_SHARE, MOST_DRAWN_M = 0.75, 0.36
"""A drawer comes out by this share of its depth, and no farther than this."""
WIDE_SHARE = 0.7
"""A link is wide open at this share of its usual opening."""
EDGE_M, BY_HINGE_M = 0.03, 0.12
"""So much of a link may be in its frame: at its edges, and beside its hinge."""
SWEEP_SAMPLES, SWEEP_MARGIN_M = 31, 0.05


def joint_of(link: Instance) -> Joint:
    """With the value that it has now."""
    first = link.first if isinstance(link, Moved) else link
    assert first.joint
    if first is link:
        return first.joint
    return replace(first.joint, value=first.joint.value + first.joint.change(first.pose, link.pose))


def is_shut(link: Instance) -> bool:
    joint = joint_of(link)
    return bool(abs(joint.value) <= SHUT[not joint.slides])


def is_wide_open(link: Instance) -> bool:
    return joint_of(link).value >= WIDE_SHARE * usual_opening(link)


def usual_opening(link: Instance) -> float:
    joint = joint_of(link)
    if not joint.slides:
        return min(joint.limit, float(USUAL_TURN[bool(joint.parent)]))
    depth_m = float(np.ptp(vertices_of(link.parts) @ joint.axis))
    return min(joint.limit, DRAWN_SHARE * depth_m, MOST_DRAWN_M if link.kind == "drawer" else np.inf)


def links_of(scene: Scene, thing: Instance) -> list[Instance]:
    """The thing itself if it has a joint, or else its doors and drawers."""
    return [thing] if thing.joint else [one for one in scene.instances if one.joint and one.joint.parent == thing.name]


def room_doors(scene: Scene) -> list[Instance]:
    """The leaves in doorways."""
    return [one for one in scene.storey if one.joint and not one.joint.parent]


def leaf_direction(leaf: Instance) -> float:
    """From its hinge to its free edge."""
    assert leaf.joint
    points = vertices_of(leaf.parts)
    x, y = (leaf.bounds.mean(axis=0) - leaf.joint.origin)[:2]
    sides = face_direction(points) + np.arange(4) * np.pi / 2
    return float(sides[np.abs(wrap(sides - np.arctan2(y, x))).argmin()])


def face_direction(points: Float[Array, "n 3"]) -> float:
    """Along a side of a slab, seen from above. Only its top edge counts, since handles stand out lower down."""
    edge = points[points[:, 2] > points[:, 2].max() - EDGE_M]
    coarse = tightest_rectangle(edge if len(edge) > 3 else points)[0]
    angles = coarse + np.radians(np.linspace(-1, 1, 21))
    return float(angles[np.ptp(turn_xy(edge[None, :, :2], -angles[:, None]), axis=1).prod(axis=1).argmin()])


def poses_at(link: Instance, values: Float[Array, "n"]) -> Float[Array, "n 4"]:
    joint = joint_of(link)
    return joint.poses(link.pose, values - joint.value)


def own_front(link: Instance) -> float:
    """The direction of its front, in its own frame."""
    return (link.first if isinstance(link, Moved) else link).front or 0.0


def inner_probes(link: Instance) -> Float[Array, "n 3"]:
    """Points in its own frame that must never pass through anything."""
    joint, probes = joint_of(link), link.shape.probes
    faced = turn_xy(probes, -own_front(link))[:, 1:]
    low, high = box_of(faced)
    inner = ((faced > low + EDGE_M) & (faced < high - EDGE_M)).all(axis=1)
    if not joint.slides:
        inner &= np.linalg.norm((placed(probes, link.pose) - joint.origin)[:, :2], axis=1) > BY_HINGE_M
    return thin(probes[inner], 0.06) if inner.any() else np.zeros((1, 3))


def in_its_way(scene: Scene, link: Instance) -> list[Instance]:
    """What it could meet. Its own furniture is made to fit it, and what it holds goes with it."""
    parent, riders = joint_of(link).parent, riders_of(scene, link)
    reach_m = 2 * link.shape.radius_m + (usual_opening(link) if joint_of(link).slides else 0.0)

    def counts(one: Instance) -> bool:
        near = (one.bounds[0] < link.bounds[1] + reach_m).all() and (one.bounds[1] > link.bounds[0] - reach_m).all()
        sibling = parent and one.joint and one.joint.parent == parent and (is_shut(one) or link.kind == "door")
        return bool(near and one is not link and one.name != parent and not sibling and one not in riders)

    return [one for one in scene.storey if counts(one) and one.kind not in FLOORS]


def blocked_frames(scene: Scene, link: Instance, track: Float[Array, "n 4 4"]) -> Bool[Array, "n-1"]:
    """For each pose but the first: whether the link passed through something to get there."""
    if not (others := in_its_way(scene, link)):
        return np.zeros(len(track) - 1, bool)
    return Obstacles(scene, among=others).crossed(transform(track, inner_probes(link)))


def farthest_towards(scene: Scene, link: Instance, wanted: float) -> float:
    """The joint's value at which the link would have to stop, a little short of what it meets."""
    values = np.linspace(joint_of(link).value, wanted, SWEEP_SAMPLES)
    blocked = blocked_frames(scene, link, upright(poses_at(link, values)))
    return float(values[max(int(blocked.argmax()) - 1, 0)]) if blocked.any() else wanted


@weak_cache()
def sweep_of(link: Instance) -> Float[Array, "n 2"]:
    """Points that cover what it passes over, between shut and open."""
    values = np.linspace(0, max(usual_opening(link), joint_of(link).value), SWEEP_SAMPLES)
    outline = thin(link.shape.points * [1, 1, 0], 0.04)
    return thin(np.concatenate([placed(outline, pose)[:, :2] for pose in poses_at(link, values)]), 0.04)


def clear_of_sweeps(scene: Scene, poses: Float[Array, "n 4"], points: Float[Array, "m 3"]) -> Bool[Array, "n"]:
    """Where a thing with these points may stand: not where a room's door swings, nor where an open link shuts."""
    clear, outline = np.ones(len(poses), bool), thin(points * [1, 1, 0], 0.1)
    radius_m = float(np.linalg.norm(outline, axis=1).max())
    for link in (one for one in scene.storey if one.joint and not (one.joint.parent and is_shut(one))):
        sweep, (low, high) = cKDTree(sweep_of(link)), link.bounds[:, 2]
        near = sweep.query(poses[:, :2], distance_upper_bound=radius_m + SWEEP_MARGIN_M)[0] < np.inf
        near &= (poses[:, 2] + points[:, 2].max() > low) & (poses[:, 2] + points[:, 2].min() < high)
        there = poses[near, None, :2] + turn_xy(outline[None, :, :2], poses[near, 3:])
        clear[near] &= np.isinf(sweep.query(there, distance_upper_bound=SWEEP_MARGIN_M)[0]).all(axis=1)
    return clear


def riders_of(scene: Scene, link: Instance) -> list[Instance]:
    """What lies in a drawer, or on a shelf of a door, and whatever lies on that in turn."""
    if not joint_of(link).parent:
        return []
    found = [link]
    for one in found:  # grows as they are found
        loads = supports_in(scene).loads(one)
        found += [load for load, how in loads if how != "against" and not load.fixed and load not in found]
    return found[1:]


def without_riders(scene: Scene, link: Instance) -> Scene:
    """They are inside it, so they are in nobody's way that it is not."""
    if not (riders := riders_of(scene, link)):
        return scene
    return replace(
        scene, instances=tuple(one for one in scene.instances if one not in riders), first=scene.first or scene
    )
