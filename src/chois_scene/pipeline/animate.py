"""One run: parse, ground and plan; sample, clean up and check; write."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ..body.body import Body
from ..core.motion import Motion
from ..io.destination import Destination, unused_folder
from ..io.exports.gltf import animation_glb
from ..io.exports.ply import object_ply
from ..io.runs.stored import FORMAT, RECORD, Run, Tracks, load_run, write_json, write_sampled, write_tracks
from ..options import PAPER, GenerationConfig, Options
from ..paths import PathLike, user_path
from ..progress import Report, silent
from ..render.preview import draw_preview
from ..scenes.scene import Instance, Scene
from ..version import __version__
from .bodies import performer
from .prepare import PlanLike, Prepared, prepare_either

if TYPE_CHECKING:
    from ..interaction.weights import Model
    from .performance import Kept, Performance


def animate(
    instruction: str | None,
    plan: PlanLike | None,
    scene: PathLike | Scene | None,
    options: Options,
    chosen: tuple[int | None, str | None],
    making: GenerationConfig,
    destination: Destination | None,
    progress: Report,
) -> Run:
    """From an instruction or a plan to a run folder. The first five arguments are those of `prepare_either`."""
    timings: dict[str, float] = {}
    with timed(timings, "planning"):
        prepared = prepare_either(instruction, plan, scene, options, chosen, progress)
    with timed(timings, "loading"):
        progress("Loading the model", 0, 1)
        from ..interaction.weights import load_model  # torch loads slowly, so only once there is something to sample

        loaded = load_model(None if making.model is None else user_path(making.model), making.device)
    return perform(prepared, loaded, making, destination, timings, progress)


def perform(
    prepared: Prepared,
    model: "Model",
    making: GenerationConfig,
    destination: Destination | None,
    timings: dict[str, float],
    progress: Report = silent,
    kept: "Kept | None" = None,
) -> Run:
    """Sample, clean up, check and write a prepared plan. `timings` holds those of the stages before."""
    from .performance import performed

    body = performer(making.body, prepared.plan.height_m)
    making = replace(making, cleanup=False) if prepared.options.method == PAPER else making
    with timed(timings, "motion"):
        performance = performed(prepared, model.animator, body, making, progress, kept)
    progress("Drawing and writing", 0, 1)
    return written(prepared, performance, model, making, body, destination, timings)


def written(
    prepared: Prepared,
    performance: "Performance",
    model: "Model",
    making: GenerationConfig,
    body: Body,
    destination: Destination | None,
    timings: dict[str, float],
) -> Run:
    scene, plan, prepared = prepared.scene, performance.plan, replace(prepared, plan=performance.plan)
    destination = destination or Destination(unused_folder(Path("runs"), prepared.instruction), RECORD)
    with destination.staging() as folder:
        with timed(timings, "writing"):
            write_tracks(folder, performance.finished)
            if making.cleanup:
                write_sampled(folder, performance.sampled)
            objects = _write_objects(folder, [scene[name] for name in plan.moved])
            if making.pictures:
                _write_pictures(folder, prepared, body, performance.finished)
        record = {
            **prepared.to_json(destination.folder),
            "format": FORMAT,
            "options": prepared.options.recorded(scene) | asdict(making) | {"device": model.device},
            "versions": {"product": __version__, "model": model.version},
            "scene_sha256": scene.sha256,
            "objects": objects,
            "captions": [leg.caption for step in plan.steps for leg in step.legs],
            **performance.record,
            "timings": timings,
        }
        write_json(folder / RECORD, record)
    return load_run(destination.folder)


def _write_objects(folder: Path, moved: list[Instance]) -> list[dict[str, Any]]:
    listed = []
    for number, one in enumerate(moved):
        (folder / "objects").mkdir(exist_ok=True)
        (folder / (file := f"objects/{number}.ply")).write_bytes(object_ply(one))
        listed.append({"name": one.name, "class": one.label, "source_id": one.source_id, "file": file})
    return listed


def _write_pictures(folder: Path, prepared: Prepared, body: Body, tracks: Tracks) -> None:
    plan = prepared.plan

    def motion_of(number: int) -> Motion:
        first, planned = plan.first_frames[number], plan.steps[number]
        return tracks.part(slice(first, first + planned.frames), body.skeleton, planned.step.object)

    (folder / "animation.glb").write_bytes(animation_glb(prepared.scene, body, tracks))
    draw_preview(prepared.instruction, prepared.scene, plan, body, motion_of).save(folder / "preview.png")


@contextmanager
def timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    began = perf_counter()
    yield
    timings[f"{stage}_s"] = round(timings.get(f"{stage}_s", 0.0) + perf_counter() - began, 3)
