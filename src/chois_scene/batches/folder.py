"""The batch folder: one command at a time writes in it, and only the same command may resume it."""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..body.traits import DEFAULT
from ..errors import InputError, check_format, damage_reported
from ..io.destination import PARTIAL, write_file
from ..io.runs.index import DISCARDED, FORMAT, HEADER, INDEX, RULED_OUT, RUNS, Entry, mend_index, read_index
from ..paths import replacing
from ..scenes.scene import FIRST_READER, READER

LOCK = ".lock"


@contextmanager
def opened(folder: Path, header: dict[str, Any]) -> Iterator[list[Entry]]:
    """Locks the folder, new or resumed, and gives the jobs that have ended in it."""
    try:
        if folder.exists() and not (folder / HEADER).is_file() and not all(map(_is_leftover, folder.iterdir())):
            raise InputError(f"{folder} already exists, with other files and no {HEADER}. Choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK, blocking=False):
            if (folder / HEADER).is_file():
                _check_same(folder, read_header(folder), json.loads(json.dumps(header)))
            else:
                write_header(folder, header)
            (folder / RUNS).mkdir(exist_ok=True)
            for name in (INDEX, DISCARDED, RULED_OUT) if header["command"] == "populate" else (INDEX,):
                mend_index(folder, name)
            _remove_partial_runs(folder)
            try:
                yield read_index(folder) + (read_index(folder, DISCARDED) if (folder / DISCARDED).exists() else [])
            finally:
                _remove_partial_runs(folder)
    except Timeout as error:
        raise InputError(f"Another command is running in {folder}. Let it end, or choose another --out.") from error
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror or error}. The same command resumes.") from error


def forget(folder: Path, jobs: Collection[str]) -> None:
    """Takes jobs out of the index. The other lines stay as they are."""
    if jobs:
        lines = (folder / INDEX).read_bytes().splitlines(keepends=True)
        with replacing(folder / INDEX) as partial, partial.open("wb") as index:
            index.writelines(line for line in lines if line.strip() and json.loads(line)["job"] not in jobs)
            index.flush()
            os.fsync(index.fileno())


def write_header(folder: Path, header: dict[str, Any]) -> None:
    write_file(folder / HEADER, (json.dumps({"format": FORMAT, **header}, indent=1) + "\n").encode(), overwrite=True)


def read_header(folder: Path) -> dict[str, Any]:
    with damage_reported(f"{folder} has no readable {HEADER}"):
        header = json.loads((folder / HEADER).read_bytes())
        check_format(folder, header["format"], FORMAT, "batch")
        _settings(header), int(header["count"]), header["versions"]["product"]
    return dict(header)


def reader_of(folder: Path) -> int:
    """A batch resumes with the scene reader that it began with, so that all its jobs meet the same instances."""
    return read_header(folder).get("reader", FIRST_READER) if os.path.isfile(folder / HEADER) else READER  # noqa: PTH113


def draws_people(folder: Path) -> bool:
    """Whether `populate` does so unasked. A batch that began with the default person resumes with them."""
    return not os.path.isfile(folder / HEADER) or bool(read_header(folder)["options"].get("traits"))  # noqa: PTH113


def _is_leftover(path: Path) -> bool:
    return path.name == LOCK or path.name.startswith(PARTIAL)


def _settings(header: dict[str, Any]) -> dict[str, Any]:
    """What must not change. Weights are known by their content, and a table by its rows, wherever the files lie."""
    options: dict[str, Any] = {"recognise": False, "people": 1} | dict(header["options"])
    options["traits"] = options.get("traits") or DEFAULT
    options |= {name: sorted(header["options"][name]) for name in options.keys() & {"actions", "relations"}}
    options = {name: value for name, value in options.items() if name not in ("model", "jobs")}
    versions = {"the weights' version": header["versions"]["model"]}
    flags = {f"`{name.replace('_', '-')}`": value for name, value in (options | {"seed": header["seed"]}).items()}
    files = {f"the hash of {path}": value for path, value in dict(header.get("files", {})).items()}
    return {"the command": header["command"], **flags, **versions, **files}


def _check_same(folder: Path, stored: dict[str, Any], asked: dict[str, Any]) -> None:
    before, now = _settings(stored), _settings(asked)
    changed = [name for name in now if name in before and before[name] != now[name]]
    changes = [f"{name} was {json.dumps(before[name])} and is now {json.dumps(now[name])}" for name in changed]
    if asked["count"] < stored["count"]:
        changes.append(f"the count was {stored['count']} and is now {asked['count']}, but can only grow")
    if changes:
        raise InputError(f"{folder} holds another batch: {'; '.join(changes)}. Undo that, or choose another --out.")


def _remove_partial_runs(folder: Path) -> None:
    """Each is renamed first, so that a worker that is still writing it cannot publish the rest."""
    for partial in list(folder.glob(f"{RUNS}/{PARTIAL}*")):
        with suppress(OSError):
            shutil.rmtree(partial.rename(partial.with_name(f"{PARTIAL}{os.urandom(16).hex()}")))
