"""`evaluate` on paired data: each held-out clip's first window is sampled, and set beside its capture."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from trimesh import Trimesh

from ..errors import InputError
from ..evaluation.paper_columns import COLUMNS, markdown_of
from ..evaluation.penetration import hands_in_object
from ..evaluation.solids import Solid
from ..evaluation.text import spreadsheet_text
from ..evaluation.windows import (
    RETRIEVAL_BATCH,
    Window,
    against_capture,
    contact_scores,
    frechet_distance,
    own_measures,
    r_precision,
)
from ..interaction.chaining import Sampling
from ..interaction.published.layout import canonical_frame
from ..interaction.weights import Model, load_model
from ..motion import skeleton as sk
from ..motion.body import Body, bundled_body
from ..motion.kinematics import Poses
from ..motion.motion import Motion
from ..motion.rotations import rigid, transform
from ..motion.smplx_body import load_body
from ..motion.window_task import TASK_FRAMES, WindowTask, paper_joints
from ..paired.clips import Clip, Prop
from ..paired.evaluator import Evaluator
from ..paired.folder import PairedData
from ..paths import user_path
from ..planning.adding import build, parse_addition
from ..progress import Report
from ..runs.destination import Destination
from ..runs.stored import write_json
from ..scenes.parts import triangles_of
from ..version import __version__
from .options import checked_seed
from .windows import sample_task, sampling_without

FORMAT = 1
FIGURES, TABLE = "tables.json", "tables.md"
CAPTURES, ALWAYS, SAMPLED, CLEANED = "captures", "always in contact", "sampled", "cleaned up"
Rows = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Trial:
    """What is evaluated, and with what."""

    model: Model
    sampling: Sampling
    seed: int = 0
    evaluator: Evaluator | None = None
    bodies: Path | None = None
    """A folder of SMPL-X models."""
    swaps: Sequence[str] = ()
    """Each is an object of the data, and an unseen one to take its place, as `--add` spells it."""

    @classmethod
    def checked(
        cls,
        model: Path | None,
        evaluator: Path | None,
        bodies: Path | None,
        swaps: Sequence[str],
        without: list[str],
        steps: int | None,
        seed: int | None,
        device: str | None,
    ) -> "Trial":
        return cls(
            load_model(model and user_path(model), device),
            sampling_without(without, steps),
            checked_seed(seed or 0),
            None if evaluator is None else Evaluator.load(user_path(evaluator)),
            bodies and user_path(bodies),
            swaps,
        )


def evaluate_paired(
    folders: Sequence[Path], out: Path, overwrite: bool, trial: Trial, progress: Report
) -> dict[str, Any]:
    """Writes the report's folder, and returns the content of its `tables.json`."""
    if len(folders) > 1:
        raise InputError("Paired data is evaluated by itself. Give its folder alone.")
    data, destination = PairedData.read(user_path(folders[0])), Destination(user_path(out), FIGURES, overwrite)
    clips = _tested(data)
    cases = list(_swaps(clips, trial.swaps)) or [(clip, None) for clip in clips]
    measured, embedded = list[tuple[dict[str, str], Rows]](), defaultdict[str, list[np.ndarray]](list)
    for number, (clip, unseen) in enumerate(cases):
        progress("Sampling the held-out clips", number, len(cases))
        (task, true), seed = clip.window(0), (trial.seed + zlib.crc32(clip.name.encode())) % 2**64
        moment = np.random.default_rng(seed).integers(TASK_FRAMES)  # as released, though it tells of the future
        task = _swapped(task, unseen) if unseen else replace(task, reference=true.object_poses[moment, :3, :3])
        made = sample_task(trial.model.animator, task, seed, trial.sampling)
        motions = {SAMPLED: made.motion, CLEANED: made.cleaned}
        labels = {"clip": clip.name, "object": (unseen or clip.prop).name}
        measured.append((labels, _rows(clip, unseen, task, {CAPTURES: true, **motions}, trial.bodies)))
        if trial.evaluator:
            for name, motion in motions.items():
                embedded[name].append(_embedding(trial.evaluator, motion.poses, clip))
    if trial.evaluator:
        embedded[CAPTURES] = [_embedding(trial.evaluator, clip.poses(slice(TASK_FRAMES)), clip) for clip in clips]

    learned, left_out = _learned_scores(trial.evaluator, [clip for clip, _ in cases], embedded)
    rows = {name: _means([rows[name] for _, rows in measured]) | learned.get(name, {}) for name in measured[0][1]}
    notes = [*left_out, *_notes(cases, trial)]
    options = {"seed": trial.seed, "guidance": trial.sampling.guidance, "denoising_steps": trial.sampling.steps}
    terms = ", ".join(trial.sampling.guidance) or "none"
    kind = "windows with unseen objects" if trial.swaps else "windows"
    title = f"Means of {len(cases)} {kind}. Model {trial.model.version}; guidance: {terms}."
    figures = {
        "format": FORMAT,
        "versions": {"product": __version__, "model": trial.model.version},
        "data": str(data.folder),
        "windows": len(cases),
        "options": options | {"swap": list(trial.swaps)},
        "rows": rows,
        "notes": notes,
    }
    with destination.staging() as folder:
        (folder / TABLE).write_text(markdown_of(title, rows, notes), encoding="utf-8")
        _write_csv(folder / "clips.csv", measured)
        write_json(folder / FIGURES, figures)
    return figures


def _tested(data: PairedData) -> list[Clip]:
    clips = [clip for clip in data.clips(data.held_out) if len(clip) >= TASK_FRAMES]
    if not clips:
        raise InputError(
            f"{data.folder} holds out no clip of {TASK_FRAMES} frames or more. List some in its data.json."
        )
    return clips


def _swaps(clips: Sequence[Clip], swaps: Sequence[str]) -> Iterator[tuple[Clip, Prop | None]]:
    for addition in map(parse_addition, swaps):
        if addition.name not in (names := sorted({clip.prop.name for clip in clips})):
            raise InputError(f"--swap takes OBJECT=FILE, for one of {', '.join(names)}; not for {addition.name!r}.")
        corners = triangles_of(build(addition).parts).reshape(-1, 3)
        unseen = Prop(Path(addition.object).stem, Trimesh(corners, np.arange(len(corners)).reshape(-1, 3)))
        yield from ((clip, unseen) for clip in clips if clip.prop.name == addition.name)


def _swapped(task: WindowTask, unseen: Prop) -> WindowTask:
    """Upright, on the same support, and with its waypoints as much higher as its middle is."""
    rise = unseen.shape.rest_height_m - task.shape.rest_height_m
    return replace(
        task, shape=unseen.shape, vertices=unseen.vertices, waypoints=task.waypoints + np.array([0, 0, rise])
    )


def _rows(
    clip: Clip, unseen: Prop | None, task: WindowTask, motions: Mapping[str, Motion], bodies: Path | None
) -> Rows:
    true, tree, rows = Window.of(motions[CAPTURES]), task.vertices.tree, Rows()
    turn = np.eye(3) if unseen else clip.object_poses[0, :3, :3]
    for name, motion in motions.items():
        if unseen and name == CAPTURES:
            continue
        made = Window.of(motion)
        rows[name] = own_measures(made, task.waypoints, tree) | ({} if unseen else against_capture(made, true, tree))
        rows[name] |= _hand_depths(motion, clip, unseen or clip.prop, turn, bodies)
    if not unseen:
        rows[ALWAYS] = contact_scores(np.ones(TASK_FRAMES, bool), true.contact(tree)) | {"C%": 1.0}
    return {name: {key: COLUMNS[key] * float(row[key]) for key in COLUMNS if key in row} for name, row in rows.items()}


def _hand_depths(motion: Motion, clip: Clip, prop: Prop, turn: np.ndarray, bodies: Path | None) -> dict[str, float]:
    """With flat fingers. As released, the hand is turned by the object's canonical rotation, not by its inverse."""
    if not (solid := _solid(prop)):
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
def _solid(prop: Prop) -> Solid | None:
    return Solid([prop.part.copy().apply_translation(-prop.centroid)]) if isinstance(prop.part, Trimesh) else None


def _body(clip: Clip, bodies: Path | None) -> Body:
    if bodies is None:
        return bundled_body()
    body = load_body(
        bodies / f"SMPLX_{(clip.gender or 'neutral').upper()}.npz", None if clip.betas is None else clip.betas.tolist()
    )
    return replace(body, skeleton=replace(body.skeleton, height_m=clip.skeleton.height_m))  # so that it is not scaled


def _embedding(evaluator: Evaluator, poses: Poses, clip: Clip) -> np.ndarray:
    joints = transform(canonical_frame(clip.poses(slice(1)), clip.centring), paper_joints(poses))
    return evaluator.of_motion(torch.tensor(joints).float()).double().numpy()


def _learned_scores(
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
    return {name: scores[name] | {"Rprec": r_precision(texts, own)} for name, own in paired.items()}, []


def _notes(cases: Sequence[tuple[Clip, Prop | None]], trial: Trial) -> Iterator[str]:
    if bare := sum(not _solid(unseen or clip.prop) for clip, unseen in cases):
        yield f"Phand leaves out {bare} of the {len(cases)} windows, whose objects are points with no inside."
    if trial.bodies is None:
        yield "Phand is of the bundled body's hands. For SMPL-X's, give the models' folder with --bodies."


def _means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: float(np.mean(values)) for key in COLUMNS if (values := [row[key] for row in rows if key in row])}


def _write_csv(path: Path, measured: Sequence[tuple[Mapping[str, str], Rows]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(
            file, ["clip", "object", "row", *(name for name in COLUMNS if name not in ("FID", "Rprec"))]
        )
        writer.writeheader()
        for labels, rows in measured:
            texts = {key: spreadsheet_text(text) for key, text in labels.items()}
            writer.writerows({**texts, "row": name, **row} for name, row in rows.items())
