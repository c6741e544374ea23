"""What a worker does with one job. It keeps the model and the last few scenes for the next."""

import json
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ..errors import ImpossibleError, InputError
from ..io.destination import Destination
from ..io.runs.index import HEADER, RUNS, Entry
from ..io.runs.stored import PLAN, RECORD, write_json
from ..options import GenerationConfig, Options
from ..paper.baseline import method_named
from ..pipeline.animation import Animation
from ..pipeline.bodies import check_height
from ..pipeline.request import PlannedRequest, Request
from ..pipeline.run import animate, plan
from ..pipeline.timing import Timings
from ..pipeline.writing import write_run
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from ..version import __version__
from .gpus import own_device
from .jobs import Job, Recipe
from .wording import sentence_for

if TYPE_CHECKING:
    from ..interaction.weights import Model

SCENES_KEPT = 3
_one_at_a_time = threading.Lock()


class UnfitWorkerError(InputError):
    """No fault of the job's, and every job would meet it: the batch stops, and records nothing."""


@dataclass(frozen=True)
class Sitting:
    """One call of a command on a batch folder, as its workers know it."""

    folder: Path
    recipe: Recipe
    versions: dict[str, str | None]
    device: str | None
    token: str
    """New for each sitting, so that the workers of a lasting cluster read the files again."""


def do_job(job: Job, sitting: Sitting) -> Entry:
    """How the job ended. Raises only `UnfitWorkerError`."""
    with _one_at_a_time:
        _check_worker(sitting)
        began = perf_counter()
        try:
            entry = _published(job, sitting) or _made(job, sitting)
        except UnfitWorkerError:
            raise
        except InputError as error:
            entry = replace(job.entry, outcome="refused", reason=str(error))
        except ImpossibleError as error:
            entry = replace(job.entry, outcome="impossible", reason=str(error))
        except Exception as error:
            entry = replace(job.entry, outcome="error", reason=f"{type(error).__name__}: {error}")
        return replace(entry, seconds=entry.seconds or round(perf_counter() - began, 3))


def _check_worker(sitting: Sitting) -> None:
    if __version__ != sitting.versions["product"]:
        raise UnfitWorkerError(f"A worker has chois-scene {__version__}. Install {sitting.versions['product']} there.")
    if not (sitting.folder / HEADER).is_file():
        raise UnfitWorkerError(f"A worker cannot see {sitting.folder}. Put it on storage that every machine shares.")


def _made(job: Job, sitting: Sitting) -> Entry:
    timings, recipe = Timings(), sitting.recipe
    with timings.of("planning"):
        prepared = _prepared(job, sitting.token)
    check_height(recipe.body, prepared.plan.height_m)
    folder = sitting.folder / RUNS / job.entry.job
    try:
        if recipe.plan_only:
            with Destination(folder, PLAN).staging() as staging:
                write_json(staging / PLAN, prepared.to_json(folder))
        else:
            device = sitting.device or own_device()
            with timings.of("loading"):
                model = _model(recipe.model, device, sitting.versions["model"])
            making = GenerationConfig(
                recipe.model,
                device,
                recipe.guidance,
                recipe.cleanup,
                recipe.pictures,
                recipe.body,
                recipe.denoising_steps,
            )
            with timings.of("motion"):
                animation = animate(Animation(prepared, model, making))
            write_run(animation, Destination(folder, RECORD), timings)
    except InputError as error:  # a full disk, unless a worker of an earlier sitting has just finished this job
        if not _published(job, sitting):
            raise UnfitWorkerError(str(error)) from error
    entry = _published(job, sitting)
    assert entry
    names = (name for planned in prepared.plan.steps for name in (planned.step.object, *planned.step.landmarks))
    return replace(entry, seconds=0.0, classes={name: prepared.scene[name].label for name in names if name})


def _prepared(job: Job, token: str) -> PlannedRequest:
    if job.plan:
        from ..io.plans.saved import SavedPlan  # only a plan file needs pydantic

        saved = SavedPlan.read(job.plan)
        return plan(Request("", _scene_for(saved.scene, saved.options, token), saved.options, saved=saved))
    assert job.options
    scene = _scene_for(job.entry.scene, job.options, token)
    request = Request(job.entry.instruction, scene, job.options, method_named(job.options.method))
    if not job.invented:
        return plan(request)
    prepared = plan(replace(request, steps=job.invented, quick=True))
    sentence, exact = sentence_for(job.invented, prepared.scene, Random(job.options.seed))
    return replace(prepared, instruction=sentence, parser={"name": "populate", "ambiguous": not exact})


def _published(job: Job, sitting: Sitting) -> Entry | None:
    """The entry of a job whose folder is there. It may be from a worker that outlived its sitting."""
    folder = f"{RUNS}/{job.entry.job}"
    path = sitting.folder / folder / (PLAN if sitting.recipe.plan_only else RECORD)
    if not path.is_file():
        return None
    record = json.loads(path.read_bytes())
    if not job.plan and not _is_of(job, record):
        raise UnfitWorkerError(f"{path.parent} holds another task than job {job.entry.job} now has. Delete it.")
    failed = [check for check in record.get("checks", []) if not check["passed"]]
    return replace(
        job.entry,
        instruction=record["instruction"],
        outcome="planned" if sitting.recipe.plan_only else "failed_check" if failed else "passed",
        reason=", ".join(f"{one['name']} is {one['value']:.1f} (limit {one['limit']:g})" for one in failed) or None,
        folder=folder,
        seconds=round(sum(record.get("timings", {}).values()), 3),
        ambiguous=record["parser"].get("ambiguous", job.entry.ambiguous),
        classes=job.entry.classes or {one["name"]: one["class"] for one in record.get("objects", [])},
    )


def _is_of(job: Job, record: dict[str, Any]) -> bool:
    assert job.options
    same_words = bool(job.invented) or record["instruction"] == job.entry.instruction
    same_options = all(record["options"].get(name) == value for name, value in job.options.to_json().items())
    return same_words and same_options and record["seed"] == job.options.seed


def _scene_for(source: str, options: Options, token: str) -> Scene:
    scene = _scene(source, json.dumps(options.reading, sort_keys=True, default=str), token)
    if isinstance(scene, str):
        raise InputError(scene)
    return scene


@lru_cache(maxsize=SCENES_KEPT)
def _scene(source: str, reading: str, token: str) -> Scene | str:
    """The scene, or why it cannot be read."""
    try:
        return load_scene(source, **json.loads(reading))
    except InputError as error:
        return str(error)


@lru_cache(maxsize=1)
def _model(path: str | None, device: str, version: str) -> "Model":
    from ..paper.model.loading import load_model

    model = load_model(path, device)
    if model.version != version:
        raise InputError(f"The weights have changed from {version} to {model.version} while the batch ran.")
    return model
