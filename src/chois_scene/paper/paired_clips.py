"""A captured handling of one object."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import median_filter
from trimesh import PointCloud, Trimesh

from ..body import skeleton as sk
from ..body.body import bundled_body
from ..body.footing import planted_feet
from ..body.kinematics import Poses
from ..core.motion import Motion
from ..geometry.sampling import surface_points
from ..geometry.shape import SPACING_M, Shape
from ..geometry.transforms import from_quaternion, rigid, transform
from .task import GIVEN_FRAMES, KNUCKLES, TASK_FRAMES, USUAL_TRANS2JOINT, WindowTask, paper_joints

FEWEST_VERTICES = 2000
"""A mesh with fewer is modelled, not scanned: points over its surface stand for its vertices."""
TOUCH_M = 0.05


@dataclass(frozen=True, eq=False)
class Prop:
    """An object. Its shapes are centred on the mean of its vertices, and keep the file's axes."""

    name: str
    part: Trimesh | PointCloud

    def mirrored(self) -> "Prop":
        return Prop(self.name, self.part.copy().apply_transform(np.diag([-1.0, 1, 1, 1])))

    @cached_property
    def _surface(self) -> Float[Array, "n 3"]:
        return surface_points([self.part], SPACING_M)

    @cached_property
    def _vertices(self) -> Float[Array, "n 3"]:
        vertices = np.asarray(self.part.vertices)
        return self._surface if isinstance(self.part, Trimesh) and len(vertices) < FEWEST_VERTICES else vertices

    @cached_property
    def centroid(self) -> Float[Array, "3"]:
        return self._vertices.mean(axis=0)

    @cached_property
    def vertices(self) -> Shape:
        return Shape(self._vertices - self.centroid)

    @cached_property
    def shape(self) -> Shape:
        return Shape(self._surface - self.centroid)


@dataclass(frozen=True, eq=False)
class Clip:
    """The arrays of a clip's file: `docs/paper.md` describes them."""

    name: str
    prop: Prop
    caption: str
    pelvis: Float[Array, "frames 3"]
    rotations: Float[Array, "frames 22 4"]
    rest_offsets: Float[Array, "24 3"]
    object_poses: Float[Array, "frames 4 4"]
    contacts: Bool[Array, "frames 4"] | None = None
    tokens: str | None = None
    betas: Float[Array, "betas"] | None = None
    gender: str | None = None
    trans2joint: Float[Array, "3"] | None = None

    def __len__(self) -> int:
        return len(self.pelvis)

    @cached_property
    def skeleton(self) -> sk.Skeleton:
        """With the bundled body's fingers. It stands with its toes as high as the lower is in the first frame."""
        usual = bundled_body().skeleton
        offsets = np.vstack([np.zeros(3), self.rest_offsets[1 : sk.BODY_JOINTS], usual.offsets[sk.BODY_JOINTS :]])
        was, now = (one.rest_joints[[sk.HEAD, sk.TOES[0]], 1] @ [1, -1] for one in (usual, sk.Skeleton(offsets, 1.0)))
        offsets[sk.BODY_JOINTS :] *= now / was
        offsets[sk.FINGER_JOINTS[..., 0]] += (self.rest_offsets[sk.BODY_JOINTS :] - offsets[KNUCKLES])[:, None]
        hanging = sk.Skeleton(offsets, usual.height_m * now / was)
        toes = Poses(hanging, self.pelvis[:1], from_quaternion(self.rotations[:1])).joints[0, sk.TOES, 2]
        return replace(hanging, offsets=np.vstack([[0, toes.min() - hanging.toe_height_m, 0], offsets[1:]]))

    @property
    def centring(self) -> tuple[float, ...]:
        return USUAL_TRANS2JOINT if self.trans2joint is None else tuple(self.trans2joint.tolist())

    def poses(self, frames: slice) -> Poses:
        return Poses(self.skeleton, self.pelvis[frames].astype(float), from_quaternion(self.rotations[frames]))

    def centred_poses(self, frames: slice) -> Float[Array, "frames 4 4"]:
        """World from the frame of the object's shapes."""
        return self.object_poses[frames] @ rigid(np.eye(3), self.prop.centroid)

    @cached_property
    def touches(self) -> Bool[Array, "frames 4"]:
        """The `contacts`, or else where palms and toes are near a vertex."""
        if self.contacts is not None:
            return self.contacts > 0.5
        whole = slice(None)
        ends = paper_joints(self.poses(whole))[:, [-2, -1, *sk.TOES]]
        own = transform(np.linalg.inv(self.centred_poses(whole)), ends)
        near = self.prop.vertices.cloud.touches(own, TOUCH_M)
        return median_filter(near, size=(7, 1), mode="nearest")

    def window(self, start: int) -> tuple[WindowTask, Motion]:
        """The paper's task from a frame on, and what the person did."""
        frames = slice(start, start + TASK_FRAMES)
        poses, object_poses = self.poses(frames), self.centred_poses(frames)
        turn = object_poses[0, :3, :3]
        shape, vertices = (Shape(one.points @ turn.T) for one in (self.prop.shape, self.prop.vertices))
        waypoints = object_poses[list(GIVEN_FRAMES), :3, 3]
        waypoints[1:-1, 2] = waypoints[0, 2]
        task = WindowTask(self.caption, shape, vertices, waypoints, self.skeleton, poses[:1], self.centring)
        contacts = self.touches[frames, :2], planted_feet(poses.joints)
        return task, Motion(poses, {task.entity: object_poses @ rigid(turn.T, np.zeros(3))}, *contacts)

    def mirrored(self, prop: Prop) -> "Clip":
        """Across x = 0, as the `prop` is from this clip's own."""
        flip, rows = np.diag([-1.0, 1, 1, 1]), sk.MIRRORED[: sk.BODY_JOINTS]
        return replace(
            self,
            prop=prop,
            pelvis=self.pelvis * [-1, 1, 1],
            rotations=self.rotations[:, rows] * [1, -1, -1, 1],
            rest_offsets=self.rest_offsets[[*rows, -1, -2]] * [-1, 1, 1],
            object_poses=flip @ self.object_poses @ flip,
            contacts=self.touches[:, [1, 0, 3, 2]],
        )
