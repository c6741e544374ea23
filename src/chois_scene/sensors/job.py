"""`render`: one run, or every run of a batch on its workers."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from functools import lru_cache
from numbers import Integral
from pathlib import Path

from ..batches.executors import open_executor
from ..errors import InputError
from ..io.destination import explained
from ..io.exports.exporting import raise_faults, run_folder
from ..io.exports.options import ExportOptions
from ..io.runs.folders import UNMEASURED, Job, is_one_run, jobs_with_motion
from ..io.runs.stored import Run
from ..io.runs.stored_scene import SceneKey
from ..paths import PathLike, listed, user_path
from ..progress import Report, silent
from .camera_choice import CameraChoice
from .sensor_folder import RenderConfig, render_run, resumes, write_header

MOST_CAMERAS = 64
_last_scene = lru_cache(maxsize=1)(SceneKey.load)


def render(
    run: PathLike | Run,
    out: PathLike,
    *,
    camera: PathLike | Sequence[PathLike] = "follow",
    size: str | None = None,
    every: int = 1,
    scene: PathLike | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Report = silent,
) -> list[Path]:
    """Write colour, depth, masks and COCO annotations, and return each run's folder. The same call resumes.

    For a batch, or a folder of runs, each job gets a folder in `out`. If some cannot be rendered, the others are
    written before `InputError` is raised.
    """
    cameras = listed(camera)
    for flag, number in (("--every", every), ("--workers", workers)):
        if not isinstance(number, Integral) or number < 1:
            raise InputError(f"{flag} is a whole number from 1, not {number!r}.")
    if not 0 < len(cameras) <= MOST_CAMERAS:
        raise InputError(f"Give from 1 to {MOST_CAMERAS} cameras, not {len(cameras)}.")
    chosen = tuple(map(CameraChoice.read, cameras))
    config = RenderConfig(chosen, ExportOptions(size=size).pixels, int(every), scene, overwrite)
    source, out = run_folder(run), user_path(out)
    if is_one_run(source):
        render_run(source, out, config, SceneKey.load, progress)
        return [out]

    jobs = {out / job.name: job for job in jobs_with_motion(source)}
    if not resumes(out, config.to_json(), overwrite):
        with explained(out):
            write_header(out, config.to_json())
    faults = []
    for done, fault in enumerate(_faults(jobs, config, workers, scheduler), 1):
        faults += [fault] if fault else []
        progress("Rendering", done, len(jobs))
    raise_faults(faults, len(jobs), "rendered")
    return sorted(jobs)


def _faults(jobs: Mapping[Path, Job], config: RenderConfig, workers: int, scheduler: str | None) -> Iterator[str]:
    """For each job as it ends. One worker is this process, which draws on several threads."""
    if workers == 1 and scheduler is None:
        try:
            yield from (_render_job(job, job.path, out, config) for out, job in jobs.items())
        finally:
            _last_scene.cache_clear()
        return
    with open_executor(workers, scheduler) as executor:
        futures = {
            executor.submit(_render_job, job, job.path and job.path.absolute(), out.absolute(), config): job
            for out, job in jobs.items()
        }
        for future in as_completed(futures):
            try:
                yield future.result()
            except executor.crash_error:
                yield f"Job {futures[future].name}: its worker died. The same command resumes."


def _render_job(job: Job, run: Path | None, out: Path, config: RenderConfig) -> str:
    """Why it could not be rendered, or nothing."""
    try:
        if job.outcome != UNMEASURED or not run:
            raise InputError(job.reason)
        render_run(run, out, config, _last_scene, silent)
    except InputError as error:
        return f"Job {job.name}: {error}"
    return ""
