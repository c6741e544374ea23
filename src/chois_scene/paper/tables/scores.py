"""The figures of the paper's tables, for windows that have been sampled beside their captures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from trimesh import Trimesh

from ...body import skeleton as sk
from ...body.body import Body, bundled_body
from ...body.kinematics import Poses
from ...body.smplx_body import load_body
from ...checks.penetration import hands_in_object
from ...core.motion import Motion
from ...geometry.solids import Solid
from ...geometry.transforms import rigid, transform
from ..model.layout import canonical_frame
from ..paired_clips import Clip, Prop
from ..task import TASK_FRAMES, WindowTask, paper_joints
from .columns import COLUMNS
from .evaluator import Evaluator, words_in
from .window_measures import (
    RETRIEVAL_BATCH,
    Window,
    against_capture,
    contact_scores,
    frechet_distance,
    own_measures,
    r_precision,
)

CAPTURES, ALWAYS, SAMPLED, CLEANED = "captures", "always in contact", "sampled", "cleaned up"
Rows = dict[str, dict[str, float]]


def window_rows(
    clip: Clip, unseen: Prop | None, task: WindowTask, motions: Mapping[str, Motion], bodies: Path | None
) -> Rows:
    true, cloud, rows = Window.of(motions[CAPTURES]), task.vertices.cloud, Rows()
    turn = np.eye(3) if unseen else clip.object_poses[0, :3, :3]
    for name, motion in motions.items():
        if unseen and name == CAPTURES:
            continue
        made = Window.of(motion)
        rows[name] = own_measures(made, task.waypoints, cloud) | ({} if unseen else against_capture(made, true, cloud))
        rows[name] |= _hand_depths(motion, clip, unseen or clip.prop, turn, bodies)
    if not unseen:
        rows[ALWAYS] = contact_scores(np.ones(TASK_FRAMES, bool), true.contact(cloud)) | {"C%": 1.0}
    return {name: {key: COLUMNS[key] * float(row[key]) for key in COLUMNS if key in row} for name, row in rows.items()}


def _hand_depths(motion: Motion, clip: Clip, prop: Prop, turn: np.ndarray, bodies: Path | None) -> dict[str, float]:
    """With flat fingers. As released, the hand is turned by the object's canonical rotation, not by its inverse."""
    if not (solid := solid_of(prop)):
        return {}
    body, frame = _body(clip, bodies), canonical_frame(clip.poses(slice(1)), clip.centring)
    rotations = np.tile(np.eye(3), (len(motion), len(sk.JOINT_NAMES), 1, 1))
    rotations[:, : sk.BODY_JOINTS] = motion.poses.rotations[:, : sk.BODY_JOINTS]
    rotations[:, sk.PELVIS] = frame[:3, :3] @ rotations[:, sk.PELVIS]
    poses = Poses(clip.skeleton, transform(frame, motion.poses.pelvis), rotations)
    right = frame @ motion.object_poses @ rigid(turn, np.zeros(3))
    tracks = {"Phand": right, "Phand as released": rigid(right[:, :3, :3].mT, right[:, :3, 3])}
    return {name: hands_in_object(poses, track, solid, body)[:, 0].mean() for name, track in tracks.items()}


@cache
def solid_of(prop: Prop) -> Solid | None:
    return Solid([prop.part.copy().apply_translation(-prop.centroid)]) if isinstance(prop.part, Trimesh) else None


def _body(clip: Clip, bodies: Path | None) -> Body:
    if bodies is None:
        return bundled_body()
    body = load_body(
        bodies / f"SMPLX_{(clip.gender or 'neutral').upper()}.npz", None if clip.betas is None else clip.betas.tolist()
    )
    return replace(body, skeleton=replace(body.skeleton, height_m=clip.skeleton.height_m))  # so that it is not scaled


def embedding_of(evaluator: Evaluator, poses: Poses, clip: Clip) -> np.ndarray:
    joints = transform(canonical_frame(clip.poses(slice(1)), clip.centring), paper_joints(poses))
    return evaluator.of_motion(torch.tensor(joints).float()).double().numpy()


def learned_scores(
    evaluator: Evaluator | None, clips: Sequence[Clip], embedded: Mapping[str, list[np.ndarray]]
) -> tuple[Rows, list[str]]:
    """FID and R-precision, and why either is left out."""
    if evaluator is None or min(map(len, embedded.values())) < 2:
        lack = "two windows" if evaluator else "the official evaluator. Import it, and give it with --evaluator"
        return {}, [f"FID and R-precision are left out: they need {lack}."]
    sets = {name: np.array(own) for name, own in embedded.items()}
    scores = {name: {"FID": frechet_distance(own, sets[CAPTURES])} for name, own in sets.items()}
    lacks = {
        "the evaluator was imported without its word files": not evaluator.vocabulary,
        "some clips have no `tokens`": not all(clip.tokens for clip in clips),
        f"it needs {RETRIEVAL_BATCH} windows": len(clips) < RETRIEVAL_BATCH,
    }
    if any(lacks.values()):
        return scores, [f"R-precision is left out: {'; '.join(reason for reason, holds in lacks.items() if holds)}."]
    texts = np.array([evaluator.of_text(clip.tokens or "").numpy() for clip in clips])
    paired = {name: own for name, own in sets.items() if len(own) == len(texts)}  # with swaps, the captures are not
    assert evaluator.vocabulary
    notes = []
    if unknown := evaluator.vocabulary.left_out(word for clip in clips for word in words_in(clip.tokens or "")):
        notes.append(
            f"R-precision reads {len(unknown)} of the captions' words, such as {unknown[0]!r}, as unknown. "
            "To keep them, import the evaluator with these captions."
        )
    return {name: scores[name] | {"Rprec": r_precision(texts, own)} for name, own in paired.items()}, notes
