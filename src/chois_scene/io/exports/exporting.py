"""`export`: one run, or every run of a batch, to files."""

import os
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...body.smplx_body import Betas, load_body
from ...errors import InputError, MissingExtraError, prefixed
from ...paths import PathLike, user_path
from ...progress import Report, silent
from ..destination import check_free, files_staged
from ..runs.folders import UNMEASURED, is_one_run, jobs_with_motion
from ..runs.replay import load_replay
from ..runs.stored import RECORD, TRACKS, Run
from ..runs.stored_scene import SceneKey
from .formats import writer_of
from .on_body import on_body
from .options import ExportOptions

MOST_NAMED = 3


def export(
    run: PathLike | Run,
    file: PathLike,
    *,
    scene: PathLike | None = None,
    body: PathLike | None = None,
    betas: Betas | None = None,
    overwrite: bool = False,
    progress: Report = silent,
    **options: Any,
) -> list[Path]:
    """Write a run in the format of the file's suffix, and return the files written. The options are the command's.

    For a batch, or a folder of runs, `take.glb` stands for `take-JOB.glb`. If some of its runs cannot be exported,
    the others are written before `InputError` is raised.
    """
    source, chosen = run_folder(run), ExportOptions(**options)
    file = user_path(file)
    write, read = writer_of(file, chosen), lru_cache(maxsize=1)(SceneKey.load)
    if betas is not None and body is None:
        raise InputError("--betas shapes an SMPL-X body. Give its file with --body.")
    own = None if body is None else load_body(body, betas)

    def export_one(folder: Path, target: Path, report: Report) -> list[Path]:
        replay = load_replay(folder, scene, read)
        if scene is not None:
            _ = replay.scene  # a wrong one is refused even by a format that could do without
        replay = on_body(replay, own) if own else replay
        with files_staged(target, overwrite) as (path, written):
            write(replay, chosen, path, report)
        return written

    if is_one_run(source):
        progress("Exporting", 0, 1)
        return export_one(source, file, progress)
    return _export_all(source, file, export_one, overwrite, progress)


def _export_all(
    source: Path, file: Path, export_one: Callable[[Path, Path, Report], list[Path]], overwrite: bool, progress: Report
) -> list[Path]:
    jobs = jobs_with_motion(source)
    targets = {job.name: file.with_name(f"{file.stem}-{job.name.replace('/', '-')}{file.suffix}") for job in jobs}
    for target, count in Counter(targets.values()).items():
        if count > 1:
            raise InputError(f"{count} runs in {source} would be written to {target}. Export them one by one.")
        check_free(target, overwrite)
    written, faults = [], []
    for done, job in enumerate(jobs):
        progress("Exporting", done, len(jobs))
        try:
            with prefixed(f"Job {job.name}"):
                if job.outcome != UNMEASURED or not job.path:
                    raise InputError(job.reason)
                written += export_one(job.path, targets[job.name], silent)
        except MissingExtraError:
            raise
        except InputError as error:
            faults.append(str(error))
    raise_faults(faults, len(jobs), "exported")
    return sorted(written)


def run_folder(run: PathLike | Run) -> Path:
    """A run may be named by one of its main files, too."""
    source = user_path(run.folder if isinstance(run, Run) else run)
    return source.parent if os.path.isfile(source) and source.name in (RECORD, TRACKS) else source  # noqa: PTH113


def raise_faults(faults: list[str], jobs: int, done: str) -> None:
    if faults:
        named = faults[:MOST_NAMED]
        if len(faults) > MOST_NAMED:
            named.append(f"And {len(faults) - MOST_NAMED} more.")
        raise InputError(f"{jobs - len(faults)} of {jobs} runs were {done}. {' '.join(named)}")
