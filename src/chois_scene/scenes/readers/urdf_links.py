"""A URDF's doors and drawers as instances of their own, each with its joint, its front and its label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.joints import Joint
from ...geometry.parts import box_of, vertices_of
from ...geometry.transforms import Y, Z, turn_xy, unit
from ..labels import kind_of
from ..links import leaf_direction
from ..scene import Instance
from .habitat_assets import PlacedMesh, moved
from .urdf import MovingLink

ASKEW = np.sin(np.radians(3))
"""A hinge is upright, and a slide level, within this."""
THIN_M = 0.1
"""What slides is a door if it is no thicker than this across its way, and else a drawer."""
SAME_LEVEL_M = 0.05


def with_links(
    thing: Instance, pieces: list[PlacedMesh], links: Sequence[MovingLink], pose: Float[Array, "4 4"]
) -> dict[Instance, list[PlacedMesh]]:
    """The thing and its links without their parts, each with its pieces at `pose`, where y is up.

    A link that would tip, as a lid does, stays a part of the thing. A thing that is all one link is a door.
    """
    joints = {link: joint for link in links if (joint := _joint(link, pose))}
    taken = {piece for link in joints for piece in link.pieces}
    base = [piece for piece in pieces if piece not in taken]
    if not base and len(joints) == 1:
        return {replace(thing, joint=next(iter(joints.values()))): moved(pose, pieces)}
    if not base:
        return {thing: moved(pose, pieces)}
    placed = {thing: moved(pose, base)}
    for link, joint in joints.items():
        own = replace(thing, name=f"{thing.name}_{link.name}", joint=replace(joint, parent=thing.name), pivot=None)
        placed[own] = moved(pose, link.pieces)
    return placed


def _joint(link: MovingLink, pose: Float[Array, "4 4"]) -> Joint | None:
    """It opens towards the limit that is farther from zero."""
    frame, limit = pose @ link.frame, max(link.limits, key=abs)
    way = frame[:3, :3] @ unit(link.axis) * limit
    rise = unit(way)[1]
    if not way.any() or (abs(rise) if link.slides else np.sqrt(max(1 - rise**2, 0.0))) > ASKEW:
        return None
    if link.slides:
        return Joint(True, frame[:3, 3], unit(way * (1 - Y)), float(np.linalg.norm(way)))
    return Joint(False, frame[:3, 3], np.sign(rise * np.linalg.det(frame[:3, :3])) * Y, abs(limit))


def labelled_by_place(instances: list[Instance]) -> list[Instance]:
    """In the world frame: each link with its front, and a label such as `chest top drawer`."""
    by_name = {one.name: one for one in instances}
    links = [_facing(one, one.joint, by_name.get(one.joint.parent or "")) for one in instances if one.joint]
    for link in links:
        assert link.joint
        if link.joint.parent:
            siblings = [one for one in links if one.joint and one.joint.parent == link.joint.parent]
            whole = by_name[link.joint.parent].label
            words = kind_of(whole) if " of " in whole else whole, _level(link, siblings), link.label
            link = replace(link, label=" ".join(filter(None, words)))
        by_name[link.name] = link
    return list(by_name.values())


def _facing(link: Instance, joint: Joint, parent: Instance | None) -> Instance:
    """With its front, and for a part of furniture the label `door` or `drawer`."""
    if not joint.slides:
        front, noun = leaf_direction(link) + np.sign(joint.axis[2]) * np.pi / 2, "door"
    elif np.ptp(vertices_of(link.parts) @ (across := np.cross(Z, joint.axis))) > THIN_M:
        front, noun = np.arctan2(joint.axis[1], joint.axis[0]), "drawer"
    else:
        outward = np.sign((link.bounds - (parent or link).bounds).mean(axis=0) @ across) or 1.0
        front, noun = np.arctan2(outward * across[1], outward * across[0]), "door"
    return replace(link, front=float(front), label=noun if parent else link.label)


def _level(link: Instance, siblings: list[Instance]) -> str:
    """`top`, `middle` or `bottom` among those of its kind in its column. Empty if it is alone there."""

    def span(one: Instance) -> Float[Array, "2"]:
        return box_of(turn_xy(vertices_of(one.parts), -(link.front or 0.0)))[:, 1]

    column = [one for one in siblings if one.label == link.label and span(one)[0] < span(link).mean() < span(one)[1]]
    rises = np.array([one.bounds[:, 2].mean() for one in column]) - link.bounds[:, 2].mean()
    above, below = bool((rises > SAME_LEVEL_M).any()), bool((rises < -SAME_LEVEL_M).any())
    return {(False, True): "top", (True, True): "middle", (True, False): "bottom"}.get((above, below), "")
