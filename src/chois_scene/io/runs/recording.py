"""The arrays of a whole take, filled in step by step."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...core.motion import Motion
from ...core.plan import Plan
from ...geometry.transforms import rigid, to_quaternion_track, with_steady_signs
from ...scenes.scene import Scene
from .stored import Tracks


@dataclass(frozen=True)
class Recording:
    plan: Plan
    scene: Scene
    skeleton: sk.Skeleton
    joints: Float[Array, "frames joints 3"]
    rotations: Float[Array, "frames joints 4"]
    object_poses: Float[Array, "frames objects 4 4"]
    hand_contact: Bool[Array, "frames 2"]
    foot_contact: Bool[Array, "frames 2"]
    phase: Int[Array, "frames"]

    @classmethod
    def blank(cls, plan: Plan, scene: Scene, skeleton: sk.Skeleton, joints: int) -> "Recording":
        """With every object where it first stands."""
        frames = plan.first_frames[-1] + plan.steps[-1].frames
        first = rigid(np.eye(3), np.reshape([scene[name].position for name in plan.moved], (-1, 3)))
        return cls(
            plan,
            scene,
            skeleton,
            joints=np.zeros((frames, joints, 3), np.float32),
            rotations=np.zeros((frames, joints, 4), np.float32),
            object_poses=np.tile(first.astype(np.float32), (frames, 1, 1, 1)),
            hand_contact=np.zeros((frames, 2), bool),
            foot_contact=np.zeros((frames, 2), bool),
            phase=np.zeros(frames, int),
        )

    def following(self, plan: Plan) -> "Recording":
        """For a plan that differs only in steps that are still to be written."""
        frames = np.minimum(np.arange(plan.first_frames[-1] + plan.steps[-1].frames), len(self.phase) - 1)
        arrays: dict[str, Any] = {name: own[frames] for name, own in vars(self).items() if isinstance(own, Array)}
        return replace(self, plan=plan, **arrays)

    def write(self, step: int, first: int, motion: Motion) -> None:
        """A step's motion, from the frame `first`. What comes before the step's own first frame is only the body's."""
        frames, own = slice(first, first + len(motion)), self.plan.first_frames[step]
        self.joints[frames], self.foot_contact[frames] = motion.poses.joints, motion.foot_contact
        self.rotations[frames] = to_quaternion_track(motion.poses.rotations)
        self.hand_contact[own : frames.stop] = motion.hand_contact[own - first :]
        self.phase[own : frames.stop] = motion.phase[own - first :]
        if name := self.plan.steps[step].step.object:
            track = self.object_poses[:, self.plan.moved.index(name)]
            track[own : frames.stop], track[frames.stop :] = motion.object_poses[own - first :], motion.object_poses[-1]

    def tracks(self) -> Tracks:
        step = np.searchsorted(self.plan.first_frames, np.arange(len(self.phase)), side="right") - 1
        handled = np.array(
            [self.plan.moved.index(one.step.object) if one.step.object else -1 for one in self.plan.steps]
        )
        return Tracks(
            fps=sk.FPS,
            joint_names=np.array(sk.JOINT_NAMES),
            parents=np.array(sk.PARENTS),
            rest_offsets=self.skeleton.offsets.astype(np.float32),
            joints=self.joints,
            rotations=with_steady_signs(self.rotations),
            object_names=np.array(self.plan.moved, str),
            object_poses=self.object_poses,
            hand_contact=self.hand_contact,
            foot_contact=self.foot_contact,
            step=step,
            phase=self.phase,
            held_object=np.where(self.hand_contact.any(axis=1), handled[step], -1),
            world_from_scene=self.scene.world_from_scene,
        )
