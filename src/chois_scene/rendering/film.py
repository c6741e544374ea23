"""A run's frames as pictures: shot by shot, what moves over a backdrop that is drawn once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from jaxtyping import UInt8
from numpy import ndarray as Array

from ..body.skeleton import TOES
from ..geometry.shape import thin
from ..geometry.transforms import transform
from ..scenes.scene import Instance, Scene
from .backdrop import STUBS, Backdrop, capped
from .compositing import PROBE_SPACING_M, composite
from .cutaway import Cutaway
from .raycast import MovingSurface, Surface
from .scenery import is_drawn, scenery_of
from .shots import LOOKS, FilmConfig, Shot, shots_of, spread
from .skinning import SkinnedMesh
from .storeys import STAIRS, floors_shown, instances_shown
from .subject import FilmSubject
from .surfaces import moved
from .threads import on_threads


def film(subject: FilmSubject, config: FilmConfig, wanted: Collection[int]) -> Iterator[UInt8[Array, "rows columns 3"]]:
    """The wanted frames, in order. The camera does not depend on which they are."""
    floors = floors_shown(subject.scene, subject.poses.joints)
    for first, stop in pairwise([0, *(np.flatnonzero(np.diff(floors)) + 1).tolist(), len(floors)]):
        if own := {frame - first for frame in wanted if first <= frame < stop}:
            yield from _on_one_storey(
                subject.part(slice(first, stop), floors[first]), subject.object_poses, config, own
            )


def _on_one_storey(
    subject: FilmSubject, moved: Collection[str], config: FilmConfig, wanted: set[int]
) -> Iterator[Array]:
    still = tuple(one for one in instances_shown(subject.scene) if is_drawn(one) and one.name not in moved)
    climbs = np.ptp(subject.poses.joints[:, TOES, 2].min(axis=1)) > 0.4
    cutaway = Cutaway(still, subject.landmarks | {one.name for one in still if climbs and one.kind in STAIRS})
    furniture = _scenery(subject.scene, [one for one, out in zip(still, cutaway.walls | cutaway.fixtures) if not out])
    for shot in shots_of(subject, config, furniture, cutaway):
        if corners := {frame: corner for frame, corner in zip(shot.frames, shot.corners) if frame in wanted}:
            yield from _frames(subject, shot, cutaway, corners, config.size)


def _frames(
    subject: FilmSubject, shot: Shot, cutaway: Cutaway, corners: dict[int, Array], size: tuple[int, int]
) -> Iterator[UInt8[Array, "rows columns 3"]]:
    low, high = np.min([*corners.values()], axis=0), np.max([*corners.values()], axis=0) + size
    probes = {name: thin(subject.scene[name].shape.points, PROBE_SPACING_M) for name in subject.moving(shot.frames)}
    backdrop = Backdrop.drawn(_still_surfaces(subject, shot, cutaway, probes), shot.camera, low, high)
    meshes = [SkinnedMesh.of(body, shot.camera) for body, _ in subject.people]

    def draw(frame: int, corner: Array) -> Array:
        poses = {name: subject.object_poses[name][frame] for name in probes}
        moving = [MovingSurface(subject.things[k], pose, transform(pose, probes[k])) for k, pose in poses.items()]
        for k, one in subject.present(frame).items():
            moving.append(meshes[k].posed(one.joints[frame], one.global_rotations[frame]))
        return composite(backdrop, moving, shot.camera, corner, corner + size)

    first, *rest = corners.items()
    yield draw(*first)
    yield from on_threads(draw, rest)


def _still_surfaces(subject: FilmSubject, shot: Shot, cutaway: Cutaway, moving: Collection[str]) -> list[Surface]:
    """What stands still in a shot: that which is drawn whole, and that which is cut down."""
    looks = spread(shot.frames, LOOKS)
    pelvises = np.array([one.pelvis[frame] for frame in looks for one in subject.present(frame).values()])
    lowered = cutaway.lowered(shot.camera.eye, np.concatenate(subject.watched(looks)), pelvises)
    whole, stubs = ([one for one in cutaway.instances if (one.name in lowered) == cut] for cut in (False, True))
    poses = {name: track[shot.frames[0]] for name, track in subject.object_poses.items() if name not in moving}
    resting = [moved(subject.things[name], pose) for name, pose in poses.items()]
    surfaces = [*_scenery(subject.scene, whole), *resting]
    for cut in _scenery(subject.scene, stubs):
        surfaces.append(replace(cut if subject.scene.uneven else capped(cut), clipping=STUBS))  # a scan has no solids
    return surfaces


def _scenery(scene: Scene, instances: Sequence[Instance]) -> list[Surface]:
    """As one unclipped surface, or none."""
    return (
        [replace(scenery_of(replace(scene, instances=tuple(instances), first=scene.first or scene)), clipping=None)]
        if instances
        else []
    )
