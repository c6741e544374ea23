"""Where results go. They appear whole or not at all, and replace nothing unless asked."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..errors import InputError
from .runs.stored import PEOPLE, RECORD, SAMPLED

PARTIAL = ".partial-"
OPTIONAL = (SAMPLED, "animation.glb", "preview.png")
"""What an earlier run may have left that the new one does not write."""


@dataclass(frozen=True)
class Destination:
    """A folder to write. It is checked when made, so that no work is done in vain, and again before it is filled."""

    folder: Path
    marker: str
    """The file that marks a folder as one of this kind. Only such a folder can be overwritten."""
    overwrite: bool = False

    def __post_init__(self) -> None:
        with explained(self.folder):
            self._check()

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A hidden folder to write in, whose content takes its place if all goes well."""
        staging = (self.folder if self.folder.is_dir() else self.folder.parent) / f"{PARTIAL}{uuid.uuid4().hex}"
        try:
            with explained(self.folder):
                staging.mkdir(parents=True)
                yield staging
                self._check()
                self._publish(staging)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _check(self) -> None:
        nearest = next(path for path in (self.folder, *self.folder.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"Cannot write {self.folder}: {nearest} is not a writable folder. Choose another --out.")
        if nearest != self.folder or all(path.name.startswith(PARTIAL) for path in self.folder.iterdir()):
            return
        if not (self.folder / self.marker).is_file():
            raise InputError(
                f"{self.folder} already exists, with other files and no {self.marker}. Choose another --out."
            )
        if not self.overwrite:
            raise InputError(f"{self.folder} already exists. Choose another --out, or add --overwrite to replace it.")

    def _publish(self, staging: Path) -> None:
        if not self.folder.exists():
            staging.rename(self.folder)
            return
        # File by file, so that whatever else the user keeps there stays. The marker goes first and comes back last.
        (self.folder / self.marker).unlink(missing_ok=True)
        numbered = [*self.folder.glob("objects/*.ply"), *self.folder.glob(f"{PEOPLE}/*.npz")]
        numbered = [path for path in numbered if re.fullmatch("[0-9]{1,2}", path.stem)]
        for stale in [*numbered, *(self.folder / name for name in OPTIONAL)] if self.marker == RECORD else []:
            stale.unlink(missing_ok=True)
        for path in sorted(filter(Path.is_file, staging.rglob("*")), key=lambda path: path.name == self.marker):
            target = self.folder / path.relative_to(staging)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)


def unused_folder(parent: Path, instruction: str) -> Path:
    """A folder named for the instruction, and numbered if that name is taken."""
    stem = "-".join(re.findall(r"[^\W_]+", instruction.casefold()))[:60].rstrip("-") or "run"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(parent / name for name in names if not os.path.lexists(parent / name))


def check_free(path: Path, overwrite: bool) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (which raises nothing)
        raise InputError(f"Cannot write {path}: it is a folder. Choose another name.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add --overwrite to replace it.")


@contextmanager
def files_staged(path: Path, overwrite: bool) -> Iterator[tuple[Path, list[Path]]]:
    """Where to write a file, and any that go beside it; and a list that says in the end which were put in place."""
    staging, written = path.with_name(f"{PARTIAL}{uuid.uuid4().hex}"), list[Path]()
    check_free(path, overwrite)
    try:
        with explained(path):
            staging.mkdir(parents=True)
            yield staging / path.name, written
            written += sorted(path.with_name(staged.name) for staged in staging.iterdir())
            for target in written:
                check_free(target, overwrite)
            for target in written:
                (staging / target.name).replace(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def write_file(path: Path, content: bytes, overwrite: bool) -> None:
    with files_staged(path, overwrite) as (staged, _):
        staged.write_bytes(content)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """For code that writes there. Turns its failure into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
