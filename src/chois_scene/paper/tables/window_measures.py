"""The columns of the paper's Tables 1 to 3, for one window and for a set of them. Lengths are in metres."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial.distance import cdist

from ...body import skeleton as sk
from ...core.motion import Motion
from ...geometry.cloud import Cloud
from .. import long_term_measures as paper
from ..task import GIVEN_FRAMES, paper_joints

RETRIEVAL_BATCH, RETRIEVED = 32, 3


@dataclass(frozen=True)
class Window:
    joints: Float[Array, "frames 24 3"]
    root_rotations: Float[Array, "frames 3 3"]
    object_poses: Float[Array, "frames 4 4"]

    @classmethod
    def of(cls, motion: Motion) -> "Window":
        return cls(paper_joints(motion.poses), motion.poses.rotations[:, sk.PELVIS], motion.object_poses)

    def contact(self, vertices: Cloud) -> Bool[Array, "frames"]:
        return paper.in_contact(self.joints[:, sk.BODY_JOINTS :], self.object_poses, vertices)


def own_measures(made: Window, waypoints: Float[Array, "5 3"], vertices: Cloud) -> dict[str, float]:
    """Those that need no capture."""
    start, end, level = paper.waypoint_misses(made.object_poses[:, :3, 3], GIVEN_FRAMES, waypoints)
    floor = paper.floor_height(made.joints[:, sk.TOES])
    sliding, contact = paper.foot_sliding(made.joints, floor), float(made.contact(vertices).mean())
    return {"Ts": start, "Te": end, "Txy": level[:-1].mean(), "Hfeet": floor, "FS": sliding, "C%": contact}


def against_capture(made: Window, true: Window, vertices: Cloud) -> dict[str, float]:
    miss = made.joints - true.joints
    return contact_scores(made.contact(vertices), true.contact(vertices)) | {
        "MPJPE": _mean_length(miss - miss[:, :1]),
        "Troot": _mean_length(miss[:, sk.PELVIS]),
        "Tobj": _mean_length((made.object_poses - true.object_poses)[:, :3, 3]),
        "Oroot": _mean_turn(made.root_rotations, true.root_rotations),
        "Oobj": _mean_turn(made.object_poses[:, :3, :3], true.object_poses[:, :3, :3]),
    }


def contact_scores(made: Bool[Array, "frames"], true: Bool[Array, "frames"]) -> dict[str, float]:
    """Each is 0 where it is undefined."""
    both, claimed, real = (int(flags.sum()) for flags in (made & true, made, true))
    return {"Cprec": both / max(claimed, 1), "Crec": both / max(real, 1), "CF1": 2 * both / max(claimed + real, 1)}


def frechet_distance(first: Float[Array, "n width"], second: Float[Array, "m width"]) -> float:
    """Between the Gaussians that fit two sets of embeddings. It holds with fewer of them than they are wide."""
    a, b = ((one - one.mean(axis=0)) / np.sqrt(len(one) - 1) for one in (first, second))
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()  # the trace of the root of the covariances' product
    return float(np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2) + np.sum(a**2) + np.sum(b**2) - 2 * shared)


def r_precision(texts: Float[Array, "n width"], motions: Float[Array, "n width"]) -> float:
    """How often a text's motion is among its three nearest, in batches of 32 in order. The remainder is dropped."""
    found = []
    for start in range(0, len(texts) - RETRIEVAL_BATCH + 1, RETRIEVAL_BATCH):
        batch = slice(start, start + RETRIEVAL_BATCH)
        nearest = cdist(texts[batch], motions[batch]).argsort(axis=1)[:, :RETRIEVED]
        found.append((nearest == np.arange(RETRIEVAL_BATCH)[:, None]).any(axis=1))
    return float(np.mean(found))


def _mean_length(vectors: Float[Array, "... 3"]) -> float:
    return float(np.linalg.norm(vectors, axis=-1).mean())


def _mean_turn(made: Float[Array, "frames 3 3"], true: Float[Array, "frames 3 3"]) -> float:
    return float(np.linalg.norm(np.eye(3) - made @ np.linalg.inv(true), axis=(1, 2)).mean())
