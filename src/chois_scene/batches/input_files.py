"""The files that jobs read: scenes, tables of labels, added meshes and bodies. A batch uses one version of each.

A job's entry lists them with their hashes. A worker waits for exactly those, and a resumed batch checks them again.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from time import monotonic, sleep
from typing import TypeVar

from ..body.body import Shaping
from ..errors import InputError, MissingExtraError
from ..io.runs.index import INDEX, RUNS, Entry
from ..scenes.additions import parse_addition
from ..scenes.apartment import BARE_FLOOR
from ..scenes.furniture import FURNITURE
from ..scenes.house import GENERATED
from ..scenes.readers.files import scene_file
from ..scenes.scene import Scene
from .jobs import BatchJob, digest

PATIENCE_S, POLL_S = 30.0, 0.25
"""How long a file may be away, as while a network drive reconnects, before the batch stops."""
Result = TypeVar("Result")
Stamp = tuple[Path, int, int, int]


class InputFiles:
    """The client's hash of each file, which is the one that it had when the command first saw it."""

    def __init__(self, known: Mapping[str, str], body: Shaping | None) -> None:
        self._for_every_job = [str(Path(body.file).absolute())] if body else []
        self._hashes = hashes_of(self._for_every_job) | dict(known)

    def attached(self, job: BatchJob) -> BatchJob:
        """With its `entry.files`. Raises `InputError` if one of them is not there."""
        paths = [*_paths_of(job), *self._for_every_job]
        self._hashes |= hashes_of(path for path in paths if path not in self._hashes)
        return replace(job, entry=replace(job.entry, files={path: self._hashes[path] for path in paths}))

    def check_unchanged(self, folder: Path, ended: Sequence[Entry]) -> None:
        """Refuses to resume if a file is no longer what the jobs that have ended read. One that is away may return."""
        for entry in [*ended, *_from_their_runs(folder, ended)]:
            for path, was in entry.files.items():
                if path not in self._hashes:
                    self._hashes[path] = _hash(stamp) if (stamp := stamp_of(path)) else was
                if self._hashes[path] != was:
                    raise InputError(
                        f"{path} has changed since job {entry.job} of {folder} read it, and the batch would mix both "
                        "versions. Put the earlier file back; or choose another --out; or, to run that file's jobs "
                        f"again, delete their lines from {INDEX} and their folders from {RUNS}/."
                    )


def hashes_of(paths: Iterable[str]) -> dict[str, str]:
    """Raises `InputError` for a file that cannot be read."""
    hashes = {}
    for path in paths:
        if not (stamp := stamp_of(path)):
            raise InputError(f"{path} is not there.")
        hashes[path] = _hash(stamp)
    return hashes


def check_hashes(files: Mapping[str, str]) -> None:
    for path, found in hashes_of(files).items():
        if found != files[path]:
            raise InputError(f"{path} is not the version that the batch began with.")


def stamp_of(path: str) -> Stamp | None:
    """It differs once the file has been written or renamed. A scan's folder stands for its mesh."""
    with suppress(InputError, OSError):
        status = (file := scene_file(path)).stat()
        return file, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def patiently(read: Callable[[], Result]) -> Result:
    """For files that have been read before: tries again for a while if that raises `InputError`."""
    deadline = monotonic() + PATIENCE_S
    while True:
        try:
            return read()
        except InputError as error:
            if isinstance(error, MissingExtraError) or monotonic() >= deadline:
                raise
        sleep(POLL_S)


def instances_key(scene: Scene) -> str:
    """It differs if a reader has left out an instance, as one does whose own file is missing."""
    return digest(sorted(one.name for one in scene.instances))


def added_files(additions: Iterable[str]) -> list[str]:
    """Of the values of `--add`."""
    return [one.object for one in map(parse_addition, additions) if one.object not in FURNITURE]


@lru_cache(maxsize=1024)
def _hash(stamp: Stamp) -> str:
    try:
        with stamp[0].open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {stamp[0]}: {error.strerror or error}.") from error


def _paths_of(job: BatchJob) -> list[str]:
    if job.plan:
        from ..io.plans.saved import SavedPlan  # only a plan file needs pydantic

        saved = SavedPlan.read(job.plan)
        scene, options = saved.scene, saved.options
        added = [one.object for one in saved.additions if one.object not in FURNITURE]
    else:
        assert job.options
        scene, options, added = job.entry.scene, job.options, added_files(job.options.add)
    generated = GENERATED.fullmatch(scene) or scene == BARE_FLOOR
    paths = None if generated else scene, options.reading.get("labels"), *added
    return [str(Path(path).absolute()) for path in paths if path]


def _from_their_runs(folder: Path, ended: Sequence[Entry]) -> Iterable[Entry]:
    """An index from before entries had `files`: one run of each scene says what that scene was."""
    for entry in {one.scene: one for one in ended if one.folder and not one.files}.values():
        from ..io.runs.records import read_record  # which needs pydantic

        with suppress(InputError):
            if was := read_record(folder / str(entry.folder)).scene_sha256:
                yield replace(entry, files={entry.scene: was})
