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
from ..pipeline.animate import perform, timed
from ..pipeline.bodies import check_height
from ..pipeline.prepare import Prepared, options_of_plan, prepare, prepare_plan
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from ..version import __version__
from .gpus import own_device
from .jobs import Job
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
    generation: GenerationConfig
    plan_only: bool
    versions: dict[str, str | None]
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
    timings, generation = dict[str, float](), sitting.generation
    with timed(timings, "planning"):
        prepared = _prepared(job, sitting.token)
    check_height(generation.body, prepared.plan.height_m)
    folder = sitting.folder / RUNS / job.entry.job
    try:
        if sitting.plan_only:
            with Destination(folder, PLAN).staging() as staging:
                write_json(staging / PLAN, prepared.to_json(folder))
        else:
            generation = replace(generation, device=generation.device or own_device())
            with timed(timings, "loading"):
                model = _model(generation.model, generation.device, sitting.versions["model"])
            perform(prepared, model, generation, Destination(folder, RECORD), timings)
    except InputError as error:  # a full disk, unless a worker of an earlier sitting has just finished this job
        if not _published(job, sitting):
            raise UnfitWorkerError(str(error)) from error
    entry = _published(job, sitting)
    assert entry
    names = (name for planned in prepared.plan.steps for name in (planned.step.object, *planned.step.landmarks))
    return replace(entry, seconds=0.0, classes={name: prepared.scene[name].label for name in names if name})


def _prepared(job: Job, token: str) -> Prepared:
    if job.plan:
        source, options = options_of_plan(job.plan)
        return prepare_plan(job.plan, _scene_for(source, options, token), options)
    assert job.options
    scene = _scene_for(job.entry.scene, job.options, token)
    if not job.invented:
        return prepare(job.entry.instruction, scene, job.options)
    prepared = prepare(job.entry.instruction, scene, job.options, steps=job.invented, quick=True)
    sentence, exact = sentence_for(job.invented, prepared.scene, Random(job.options.seed))
    return replace(prepared, instruction=sentence, parser={"name": "populate", "ambiguous": not exact})


def _published(job: Job, sitting: Sitting) -> Entry | None:
    """The entry of a job whose folder is there. It may be from a worker that outlived its sitting."""
    folder = f"{RUNS}/{job.entry.job}"
    path = sitting.folder / folder / (PLAN if sitting.plan_only else RECORD)
    if not path.is_file():
        return None
    record = json.loads(path.read_bytes())
    if not job.plan and not _is_of(job, record):
        raise UnfitWorkerError(f"{path.parent} holds another task than job {job.entry.job} now has. Delete it.")
    failed = [check for check in record.get("checks", []) if not check["passed"]]
    return replace(
        job.entry,
        instruction=record["instruction"],
        outcome="planned" if sitting.plan_only else "failed_check" if failed else "passed",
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
    from ..interaction.weights import load_model

    model = load_model(None if path is None else Path(path), device)
    if model.version != version:
        raise InputError(f"The weights have changed from {version} to {model.version} while the batch ran.")
    return model
