"""One run: parse, ground and plan; sample, clean up and check; write."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Unpack

from ..metrics.checks import DRAFT_LIMITS, apply_limits
from ..motion.body import Body, bundled_body
from ..motion.motion import Motion
from ..motion.plan import Plan, PlannedStep
from ..paths import PathLike, user_path
from ..progress import Report, silent
from ..render.preview import draw_preview
from ..runs.destination import Destination, unused_folder
from ..runs.gltf import animation_glb
from ..runs.ply import object_ply
from ..runs.stored import FORMAT, RECORD, Run, load_run, tracks_of, write_json, write_tracks
from ..scenes.scene import Scene
from ..version import __version__
from .options import Making, Numbers, Options, Reading
from .prepare import Prepared, prepare

if TYPE_CHECKING:
    from ..interaction.weights import Model


def run(
    instruction: str,
    *,
    scene: PathLike | Scene = "apartment",
    out: PathLike | None = None,
    seed: int = 0,
    add: PathLike | Sequence[PathLike] = (),
    start: Numbers | None = None,
    goal: Numbers | None = None,
    planner: str = "grid",
    llm: str | None = None,
    speed: float | None = None,
    model: PathLike | None = None,
    device: str = "cpu",
    overwrite: bool = False,
    progress: Report = silent,
    **reading: Unpack[Reading],
) -> Run:
    """Animate an instruction, and write the run folder: `out`, or else a new one under `runs/`.

    The options are as on the command line; `scene` may also be a loaded one, and `start` and `goal` numbers.
    Further ones go to `load_scene`.
    Raises `InputError` or `ImpossibleError`. A run that fails a check is written too, and its `passed` is false.
    """
    chosen = None if out is None else Destination(user_path(out), RECORD, overwrite)
    options, timings = Options.checked(seed, add, start, goal, planner, reading, llm, speed), dict[str, float]()
    with timed(timings, "planning"):
        prepared = prepare(instruction, scene, options, progress)
    with timed(timings, "loading"):
        progress("Loading the model", 0, 1)
        from ..interaction.weights import load_model  # torch loads slowly, so only once there is something to sample

        loaded = load_model(None if model is None else user_path(model), device)
    destination = chosen or Destination(unused_folder(Path("runs"), prepared.instruction), RECORD)
    return perform(
        prepared, loaded, Making(None if model is None else str(model), device), destination, timings, progress
    )


def perform(
    prepared: Prepared,
    model: "Model",
    making: Making,
    destination: Destination,
    timings: dict[str, float],
    progress: Report = silent,
) -> Run:
    """Sample, clean up, check and write a prepared plan. `timings` holds those of the stages before."""
    from .takes import Takes

    (step,), body, scene = prepared.plan.steps, bundled_body(), prepared.scene
    with timed(timings, "motion"):
        take, takes = Takes(model.denoiser, body.skeleton, scene, step).best(prepared.options.seed, progress)

    progress("Drawing and writing", 0, 1)
    with destination.staging() as folder:
        with timed(timings, "writing"):
            _write_motion(folder, scene, step, body, take.motion)
            draw_preview(prepared.instruction, scene, step, body, take.motion).save(folder / "preview.png")
        checks = apply_limits(take.after_cleanup, DRAFT_LIMITS)
        record = {
            **prepared.to_json(),
            "format": FORMAT,
            "options": prepared.options.to_json() | asdict(making),
            "versions": {"product": __version__, "model": model.version},
            **_about_task(prepared.plan, scene),
            "takes": takes,
            "checks": [asdict(check) | {"passed": check.passed} for check in checks],
            "metrics": {"after_sampling": take.after_sampling, "after_cleanup": take.after_cleanup},
            "timings": timings,
        }
        write_json(folder / RECORD, record)
    return load_run(destination.folder)


def _write_motion(folder: Path, scene: Scene, step: PlannedStep, body: Body, motion: Motion) -> None:
    object_poses = {name: motion.object_poses for name in [step.step.object] if name}
    write_tracks(folder, tracks_of(motion, object_poses, scene.world_from_scene))
    for number, name in enumerate(object_poses):
        (folder / "objects").mkdir(exist_ok=True)
        (folder / "objects" / f"{number}.ply").write_bytes(object_ply(scene[name]))
    (folder / "animation.glb").write_bytes(animation_glb(scene, body, motion.poses, object_poses))


def _about_task(plan: Plan, scene: Scene) -> dict[str, Any]:
    moved = [scene[step.step.object] for step in plan.steps if step.step.object]
    return {
        "scene_sha256": scene.sha256,
        "objects": [
            {"name": one.name, "class": one.label, "source_id": one.source_id, "file": f"objects/{number}.ply"}
            for number, one in enumerate(moved)
        ],
        "captions": [leg.caption for step in plan.steps for leg in step.legs],
    }


@contextmanager
def timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    began = perf_counter()
    yield
    timings[f"{stage}_s"] = round(perf_counter() - began, 3)
