"""What a worker does with one job. It keeps the model and the last few scenes for the next."""

import json
import os
import re
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ..body.body import Shaping
from ..body.traits import DEFAULT
from ..checks.wording import failure_in_words
from ..core.steps import USUAL_HEIGHT_M, LeftOut
from ..errors import ImpossibleError, InputError, MissingExtraError, UnsupportedTaskError
from ..io.destination import Destination
from ..io.runs.index import HEADER, RUNS, Entry
from ..io.runs.stored import PLAN, RECORD, write_json
from ..language.server import NoAnswerError, ServerError
from ..options import GenerationConfig, Options
from ..paper.baseline import method_named
from ..pipeline.animation import Animation
from ..pipeline.bodies import check_height
from ..pipeline.request import PlannedRequest, Request
from ..pipeline.run import animate, plan
from ..pipeline.timing import Timings
from ..pipeline.writing import write_run
from ..planning.blocked import UnplannableError
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from ..version import __version__
from .crowds import TooCrowdedError, with_further_people
from .executors import own_device
from .input_files import check_hashes, hashes_of, instances_key, patiently, stamp_of
from .jobs import NO_ANSWER, UNREADABLE, BatchJob
from .stuck import stuck_thing
from .wording import sentence_for

if TYPE_CHECKING:
    from ..interaction.weights import Model

SCENES_KEPT = 3
_one_at_a_time = threading.Lock()


class WorkerSetupError(InputError):
    """A fault of the worker or what it relies on, and not of the job. The batch stops, and the job is not recorded."""


class _UnreadableSceneError(InputError):
    """The fault may be the file's, or that of one that it refers to."""


@dataclass(frozen=True)
class WorkerContext:
    """What a worker is told of the batch with each job."""

    folder: Path
    generation: GenerationConfig
    plan_only: bool
    versions: dict[str, str | None]
    token: str
    """New for each command, so that the workers of a long-lived cluster read the files again."""


def do_job(job: BatchJob, context: WorkerContext) -> Entry:
    """How the job ended. Raises only `WorkerSetupError`."""
    with _one_at_a_time:
        _check_worker(context)
        began = perf_counter()
        try:
            entry = _published(job, context) or _generated_undisturbed(job, context)
        except WorkerSetupError:
            raise
        except NoAnswerError as error:
            entry = replace(job.entry, outcome="refused", reason=str(error), cause=NO_ANSWER)
        except (MissingExtraError, ServerError) as error:
            raise WorkerSetupError(str(error)) from error
        except InputError as error:
            unreadable = isinstance(error, _UnreadableSceneError) or job.lacks_files
            entry = replace(job.entry, outcome="refused", reason=str(error), cause=UNREADABLE if unreadable else None)
        except UnplannableError as error:
            cause = re.sub(r"'[^']*'", "something", error.causes[0].reason) if error.causes else None
            entry = replace(job.entry, outcome="impossible", reason=str(error), cause=cause, stuck=stuck_thing(error))
        except TooCrowdedError as error:
            entry = replace(job.entry, outcome="impossible", reason=str(error), cause=error.CAUSE)
        except ImpossibleError as error:
            entry = replace(job.entry, outcome="impossible", reason=str(error))
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            if _would_fail_every_job(error) and not job.lacks_files:
                raise WorkerSetupError(f"A worker failed ({reason}). Repair or restart it.") from error
            entry = replace(job.entry, outcome="error", reason=reason)
        return replace(entry, seconds=entry.seconds or round(perf_counter() - began, 3))


def _would_fail_every_job(error: Exception) -> bool:
    """A broken installation, disk or GPU. An `OSError` with no number is some library's complaint about a file."""
    return isinstance(error, ImportError) or bool(getattr(error, "errno", None)) or "CUDA error" in str(error)


def _check_worker(context: WorkerContext) -> None:
    if __version__ != context.versions["product"]:
        raise WorkerSetupError(f"A worker has chois-scene {__version__}. Install {context.versions['product']} there.")
    if not os.path.isfile(context.folder / HEADER):  # noqa: PTH113 (which raises nothing)
        raise WorkerSetupError(f"A worker cannot see {context.folder}. Put it on storage that every machine shares.")


def _generated_undisturbed(job: BatchJob, context: WorkerContext) -> Entry:
    """From the very files that the client saw. A job that fails while one of them goes or changes begins again."""
    watched = [*job.entry.files, *([str(job.plan)] if job.plan and not job.lacks_files else [])]

    def stamps_once_there() -> list[object]:
        stamps: list[object] = list(map(stamp_of, watched))
        check_hashes(hashes_of(watched) | job.entry.files)
        return stamps

    while True:
        try:
            stamps = patiently(stamps_once_there)
        except InputError as error:
            advice = "Put the file back, on storage that every machine shares."
            raise WorkerSetupError(f"For a worker, {error} {advice}") from error
        try:
            return _generated(job, context)
        except (InputError, OSError):
            if list(map(stamp_of, watched)) == stamps:
                raise
            _scene.cache_clear()


def _generated(job: BatchJob, context: WorkerContext) -> Entry:
    timings, generation = Timings(), context.generation
    if generation.body and job.options and job.options.traits not in (None, DEFAULT):
        raise InputError("A body from a file has its own shape and look. Leave this row's `traits` empty.")
    with timings.of("planning"):
        planned = _planned(job, context.token, generation.body)
    check_height(generation.body, planned.plan.height_m)
    folder = context.folder / RUNS / job.entry.job
    try:
        if context.plan_only:
            with Destination(folder, PLAN).staging() as staging:
                write_json(staging / PLAN, planned.to_json(folder))
        else:
            generation = replace(generation, device=generation.device or own_device())
            with timings.of("loading"):
                model = _model(generation.model, generation.device, context.versions["model"])
            with timings.of("motion"):
                animation = animate(Animation(planned, model, generation))
            write_run(animation, Destination(folder, RECORD), timings)
    except UnsupportedTaskError:
        raise
    except InputError as error:  # a full disk, unless a worker of an interrupted command has just finished this job
        if not _published(job, context):
            raise WorkerSetupError(str(error)) from error
    entry = _published(job, context)
    assert entry
    steps = (one.step for person in planned.plan.people for one in person.steps)
    names = (name for step in steps for name in (step.object, *step.landmarks))
    return replace(entry, seconds=0.0, classes={name: planned.scene[name].label for name in names if name})


def _planned(job: BatchJob, token: str, body: Shaping | None) -> PlannedRequest:
    if job.plan:
        from ..io.plans.saved import SavedPlan  # only a plan file needs pydantic

        saved = SavedPlan.read(job.plan)
        return plan(
            Request("", _scene_for(job, saved.scene, saved.options, token), saved.options, saved=saved, body=body)
        )
    assert job.options
    scene = _scene_for(job, job.entry.scene, job.options, token)
    request = Request(job.entry.instruction, scene, job.options, method_named(job.options.method), body=body)
    if not job.sampled_steps:
        return plan(request)
    planned = plan(replace(request, steps=job.sampled_steps))
    sentence, exact = sentence_for(job.sampled_steps, planned.scene, Random(job.options.seed))
    planned = replace(planned, instruction=sentence, parser={"name": "populate", "ambiguous": not exact})
    return with_further_people(planned, job.spare_tasks, job.people)


def _published(job: BatchJob, context: WorkerContext) -> Entry | None:
    """The entry of a job whose folder is there. It may be from a worker that outlived an interrupted command."""
    folder = f"{RUNS}/{job.entry.job}"
    path = context.folder / folder / (PLAN if context.plan_only else RECORD)
    if not path.is_file():
        return None
    record = json.loads(path.read_bytes())
    if not job.plan and not _is_of(job, record):
        raise WorkerSetupError(f"{path.parent} holds another task than job {job.entry.job} now has. Delete it.")
    if not _may_read(job, record.get("scene_sha256")):
        raise WorkerSetupError(f"{path.parent} was made in another version of {job.entry.scene}. Delete it.")
    failed = [check for check in record.get("checks", []) if not check["passed"]]
    faults = "; ".join(failure_in_words(one["name"], one["value"], one["limit"]) for one in failed)
    missed = [
        f"left out {LeftOut(**one)}" for own in (record, *record.get("also", ())) for one in own.get("left_out", [])
    ]
    people = record, *record.get("also", ())
    whole = "planned" if context.plan_only else "passed"
    return replace(
        job.entry,
        instruction=record["instruction"],
        outcome="failed_check" if failed else "incomplete" if missed else whole,
        reason="; ".join(filter(None, [faults, *missed])) or None,
        folder=folder,
        seconds=round(sum(record.get("timings", {}).values()), 3),
        ambiguous=record["parser"].get("ambiguous", job.entry.ambiguous),
        classes=job.entry.classes or {one["name"]: one["class"] for one in record.get("objects", [])},
        people=[{"height": one.get("height", USUAL_HEIGHT_M), **one.get("traits", {})} for one in people],
    )


def _is_of(job: BatchJob, record: dict[str, Any]) -> bool:
    assert job.options
    same_words = bool(job.sampled_steps) or record["instruction"] == job.entry.instruction
    same_options = all(record["options"].get(name) == value for name, value in job.options.to_json().items())
    return same_words and same_options and record["seed"] == job.options.seed


def _may_read(job: BatchJob, scene_sha256: str | None) -> bool:
    return job.lacks_files or scene_sha256 in (None, *job.entry.files.values())


def _scene_for(job: BatchJob, source: str, options: Options, token: str) -> Scene:
    def read() -> Scene:
        scene = _scene(source, json.dumps(options.reading, sort_keys=True, default=str), token, job.lacks_files)
        if isinstance(scene, Scene) and _may_read(job, scene.sha256) and job.instances in (None, instances_key(scene)):
            return scene
        if job.sampled_steps:
            _scene.cache_clear()
        raise _UnreadableSceneError(
            scene if isinstance(scene, str) else f"{source}, or a file that it needs, has changed."
        )

    if not job.sampled_steps:
        return read()
    try:
        return patiently(read)
    except _UnreadableSceneError as error:  # `populate` has read it, to draw the task
        raise WorkerSetupError(f"A worker cannot read a scene that this machine could. {error}") from error


@lru_cache(maxsize=SCENES_KEPT)
def _scene(source: str, reading: str, token: str, unseen: bool) -> Scene | str:
    """The scene, or why it cannot be read. What was found while files were `unseen` is kept apart."""
    try:
        return load_scene(source, **json.loads(reading))
    except MissingExtraError:
        raise
    except InputError as error:
        return str(error)


@lru_cache(maxsize=1)
def _model(path: str | None, device: str, version: str) -> "Model":
    from ..paper.model.loading import load_model

    model = load_model(path, device)
    if model.version != version:
        raise InputError(f"The weights have changed from {version} to {model.version} while the batch ran.")
    return model
