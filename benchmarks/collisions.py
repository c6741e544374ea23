"""Whether a plan touches its scene, by none of the planner's means: no grid, footprint or point set of its own.

The person is an upright column of radius 12 cm, with shoulders 36 cm wide, on the planned path. The object is 400
random points of its surface. In every frame, each point's move is cast as a ray at the scene's triangles by trimesh.
In a scene of points, coming within 1 cm of one counts as touching it. Where the plan steps over something, the
column begins 28 cm up.
"""

import numpy as np
import trimesh
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh.ray.ray_pyembree import RayMeshIntersector

from chois_scene.core.plan import PlannedStep
from chois_scene.scenes.scene import Instance, Scene

ANGLES, HEIGHTS = np.mgrid[0 : 2 * np.pi : 12j, 0.12:1.7:16j].reshape(2, -1)
COLUMN = np.column_stack(
    [0.12 * np.cos(ANGLES), np.where(abs(HEIGHTS - 1.2) < 0.25, 0.18, 0.12) * np.sin(ANGLES), HEIGHTS]
)
STEPS_OVER_M = 0.28


class Judge:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._floor_m = 0.12 if scene.scanned else 0.04

    def faults(self, planned: PlannedStep) -> list[str]:
        moved = self._scene[planned.step.object]
        poses, (x, y, heading) = planned.timeline.tracks[moved.name], planned.timeline.root.T
        turns = np.array([trimesh.transformations.rotation_matrix(angle, [0, 0, 1])[:3, :3] for angle in heading])
        person = COLUMN @ turns.mT + np.column_stack([x, y, 0 * x])[:, None]
        if planned.timeline.terrain.height(person).max() > self._floor_m:
            person = person[:, HEIGHTS > STEPS_OVER_M]

        own = _surface(moved)
        own = own[own[:, 2] > own[:, 2].min() + 0.01] - poses[0, :3, 3]
        thing = own @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        under_way = np.minimum(*(np.linalg.norm(thing[1:] - thing[end], axis=2).mean(axis=1) for end in (0, -1))) > 0.05
        others = [one for one in self._scene.storey if one is not moved]
        person_from_object = (person - poses[:, None, :3, 3]) @ poses[:, :3, :3] + poses[0, :3, 3]
        found = {
            "PERSON TOUCHES SCENE": self._touches(others, person).any(),
            "OBJECT TOUCHES SCENE": (self._touches(others, thing) & under_way).any(),
            "PERSON TOUCHES OBJECT": self._touches([moved], person_from_object).any(),
        }
        return [fault for fault, happens in found.items() if happens]

    def _touches(self, instances: list[Instance], tracks: Array) -> Array:
        starts, moves = tracks[:-1].reshape(-1, 3), np.diff(tracks, axis=0).reshape(-1, 3)
        lengths, touched = np.linalg.norm(moves, axis=1), np.zeros(len(starts), bool)
        parts = [part for instance in instances for part in instance.parts]
        if meshes := [(part.vertices, part.faces) for part in parts if isinstance(part, trimesh.Trimesh)]:
            mesh = trimesh.Trimesh(*trimesh.util.append_faces(*zip(*meshes)), process=False)
            rays = np.flatnonzero(lengths > 1e-4)
            where, ray, _ = RayMeshIntersector(mesh).intersects_location(starts[rays], moves[rays], multiple_hits=False)
            where, ray = where.reshape(-1, 3), rays[ray]
            touched[
                ray[(np.linalg.norm(where - starts[ray], axis=1) <= lengths[ray]) & (where[:, 2] > self._floor_m)]
            ] = 1
        clouds = [
            part.vertices for one in instances if one.scanned and one.kind not in ("floor", "rug") for part in one.parts
        ]
        if clouds:
            points = np.concatenate(clouds)
            touched |= np.isfinite(
                cKDTree(points[points[:, 2] > self._floor_m]).query(starts, distance_upper_bound=0.01)[0]
            )
        return touched.reshape(len(tracks) - 1, -1).any(axis=1)


def _surface(instance: Instance) -> Array:
    if instance.scanned:
        return np.random.default_rng(0).permutation(np.concatenate([part.vertices for part in instance.parts]))[:400]
    mesh = trimesh.Trimesh(*trimesh.util.append_faces(*zip(*((p.vertices, p.faces) for p in instance.parts))))
    return trimesh.sample.sample_surface(mesh, 400, seed=0)[0]
