"""The failures that a user can cause, each with its exit code."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile
from zlib import error as ZlibError

DAMAGE = (OSError, EOFError, BadZipFile, ZlibError, ValueError, LookupError, TypeError, AttributeError, OverflowError)
"""What reading a missing, cut or malformed file raises."""


class ChoisSceneError(Exception):
    """A failure whose message is complete without a traceback."""

    exit_code = 1


class InputError(ChoisSceneError):
    """Bad input: an unreadable file, words not understood, no such object."""

    exit_code = 2


class MissingExtraError(InputError):
    """Every other job of a batch would meet it too."""

    @classmethod
    def of(cls, subject: str, extra: str, otherwise: str = "") -> "MissingExtraError":
        advice = f"Run pip install '.[{extra}]' in the chois-scene checkout{otherwise}."
        return cls(f"{subject} needs the `{extra}` extra. {advice}")


class UnsupportedTaskError(InputError):
    """The chosen model cannot do a task of this kind, though it can do others."""


class NewerFormatError(InputError):
    """What a later release stored. It is not damaged, but this release cannot read it."""


class ImpossibleError(ChoisSceneError):
    """The task was understood but cannot be done in this scene."""

    exit_code = 3


def how_it_ended(returncode: int) -> str:
    """For another program that failed without a word. A negative code is the signal that ended it."""
    name = next((one.name for one in signal.Signals if one == -returncode), None)
    meanings = {
        "SIGXFSZ": "it had no room for its file. Free some disk space, or raise the limit on a file's size",
        "SIGKILL": "it was killed, perhaps for lack of memory",
    }
    return meanings.get(name, f"it was ended by {name}") if name else f"it ended with code {returncode}"


def check_format(subject: object, found: object, known: int, kind: str = "") -> None:
    """Refuses a stored file of a format that this release does not read."""
    if found not in range(1, known + 1):
        fault = NewerFormatError if isinstance(found, int | float) and found > known else InputError
        raise fault(f"{subject} has {f'{kind} format'.strip()} {found!r}; this release reads {known}. Upgrade.")


@contextmanager
def damage_reported(complaint: str, advice: str = "") -> Iterator[None]:
    """For code that reads a file. Turns its failure into an `InputError`, with the cause after the complaint."""
    try:
        yield
    except (RecursionError, *DAMAGE) as error:
        raise InputError(f"{complaint} ({type(error).__name__}: {error}). {advice}".strip()) from error


@contextmanager
def prefixed(subject: str) -> Iterator[None]:
    """Puts what a failure concerns, such as a step or a file, before its message."""
    try:
        yield
    except ChoisSceneError as error:
        if subject:
            error.args = (f"{subject}: {error}",)
        raise
