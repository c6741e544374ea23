"""`evaluate` on paired data: each held-out clip's first window is sampled, and set beside its capture."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from trimesh import Trimesh
from trimesh.triangles import to_kwargs

from ...errors import InputError
from ...geometry.parts import triangles_of
from ...interaction.sampling import Sampling
from ...interaction.weights import Model
from ...io.destination import Destination
from ...io.runs.stored import write_json
from ...io.text import spreadsheet_text, write_sheet
from ...paths import user_path
from ...progress import Report
from ...scenes.additions import build, parse_addition
from ...version import __version__
from ..paired_clips import Clip, Prop
from ..paired_folder import HEADER, PairedData
from ..task import TASK_FRAMES, WindowTask
from ..task_sampling import sample_task
from .columns import COLUMNS, markdown_of
from .evaluator import Evaluator
from .scores import CAPTURES, CLEANED, SAMPLED, Rows, embedding_of, learned_scores, solid_of, window_rows

FORMAT = 1
FIGURES, TABLE = "tables.json", "tables.md"


def evaluate_paired(
    folders: Sequence[Path],
    out: Path,
    overwrite: bool,
    progress: Report,
    model: Model,
    sampling: Sampling,
    seed: int,
    evaluator_file: Path | None,
    bodies: Path | None,
    swaps: Sequence[str],
) -> dict[str, Any]:
    """Writes the report's folder, and returns the content of its `tables.json`.

    `bodies` is a folder of SMPL-X models. Each swap is an object of the data and an unseen one, as `--add` spells it.
    """
    if len(folders) > 1:
        raise InputError("Paired data is evaluated by itself. Give its folder alone.")
    data, destination = PairedData.read(user_path(folders[0])), Destination(user_path(out), FIGURES, overwrite)
    evaluator = Evaluator.load(user_path(evaluator_file)) if evaluator_file else None
    if not (clips := data.clips(data.held_out, TASK_FRAMES)):
        raise InputError(f"{data.folder} holds out no clip of {TASK_FRAMES} frames or more. List some in its {HEADER}.")
    cases = list(_swaps(clips, swaps)) or [(clip, None) for clip in clips]
    measured, embedded = list[tuple[dict[str, str], Rows]](), defaultdict[str, list[np.ndarray]](list)
    for number, (clip, unseen) in enumerate(cases):
        progress("Sampling the held-out clips", number, len(cases))
        (task, true), own_seed = clip.window(0), (seed + zlib.crc32(clip.name.encode())) % 2**64
        moment = np.random.default_rng(own_seed).integers(TASK_FRAMES)  # as released, though it tells of the future
        task = _swapped(task, unseen) if unseen else replace(task, reference=true.object_poses[moment, :3, :3])
        made = sample_task(model.animator, task, own_seed, sampling)
        motions = {SAMPLED: made.motion, CLEANED: made.cleaned}
        labels = {"clip": clip.name, "object": (unseen or clip.prop).name}
        measured.append((labels, window_rows(clip, unseen, task, {CAPTURES: true, **motions}, bodies)))
        if evaluator:
            for name, motion in motions.items():
                embedded[name].append(embedding_of(evaluator, motion.poses, clip))
    if evaluator:
        embedded[CAPTURES] = [embedding_of(evaluator, clip.poses(slice(TASK_FRAMES)), clip) for clip in clips]

    learned, left_out = learned_scores(evaluator, [clip for clip, _ in cases], embedded)
    rows = {name: _means([rows[name] for _, rows in measured]) | learned.get(name, {}) for name in measured[0][1]}
    notes = [*left_out, *_notes(cases, bodies)]
    options = {"seed": seed, "guidance": sampling.guidance, "denoising_steps": sampling.steps}
    terms = ", ".join(sampling.guidance) or "none"
    kind = "windows with unseen objects" if swaps else "windows"
    title = f"Means of {len(cases)} {kind}. Model {model.version}; guidance: {terms}."
    figures = {
        "format": FORMAT,
        "versions": {"product": __version__, "model": model.version},
        "data": str(data.folder),
        "windows": len(cases),
        "options": options | {"swap": list(swaps)},
        "rows": rows,
        "notes": notes,
    }
    with destination.staging() as folder:
        (folder / TABLE).write_text(markdown_of(title, rows, notes), encoding="utf-8")
        _write_csv(folder / "clips.csv", measured)
        write_json(folder / FIGURES, figures)
    return figures


def _swaps(clips: Sequence[Clip], swaps: Sequence[str]) -> Iterator[tuple[Clip, Prop | None]]:
    for addition in map(parse_addition, swaps):
        if addition.name not in (names := sorted({clip.prop.name for clip in clips})):
            raise InputError(f"--swap takes OBJECT=FILE, for one of {', '.join(names)}; not for {addition.name!r}.")
        unseen = Prop(Path(addition.object).stem, Trimesh(**to_kwargs(triangles_of(build(addition).parts))))
        yield from ((clip, unseen) for clip in clips if clip.prop.name == addition.name)


def _swapped(task: WindowTask, unseen: Prop) -> WindowTask:
    """Upright, on the same support, and with its waypoints as much higher as its middle is."""
    rise = unseen.shape.rest_height_m - task.shape.rest_height_m
    return replace(
        task, shape=unseen.shape, vertices=unseen.vertices, waypoints=task.waypoints + np.array([0, 0, rise])
    )


def _notes(cases: Sequence[tuple[Clip, Prop | None]], bodies: Path | None) -> Iterator[str]:
    if bare := sum(not solid_of(unseen or clip.prop) for clip, unseen in cases):
        yield f"Phand leaves out {bare} of the {len(cases)} windows, whose objects are points with no inside."
    if bodies is None:
        yield "Phand is of the bundled body's hands. For SMPL-X's, give the models' folder with --bodies."


def _means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: float(np.mean(values)) for key in COLUMNS if (values := [row[key] for row in rows if key in row])}


def _write_csv(path: Path, measured: Sequence[tuple[Mapping[str, str], Rows]]) -> None:
    columns = ["clip", "object", "row", *(name for name in COLUMNS if name not in ("FID", "Rprec"))]
    lines = [
        {key: spreadsheet_text(text) for key, text in labels.items()} | {"row": name, **row}
        for labels, rows in measured
        for name, row in rows.items()
    ]
    write_sheet(path, columns, lines)
