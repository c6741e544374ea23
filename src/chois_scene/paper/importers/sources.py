"""Finding the official files, and opening those that are pickles or checkpoints."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import InputError

CHOIS_DATA = "`processed_data`, which the README of github.com/lijiaman/chois_release links to"
OMOMO = "the data set that the README of github.com/lijiaman/omomo_release links to"
DEEPEST = 3
"""How many folders down a file is looked for."""


@dataclass(frozen=True)
class Sources:
    places: tuple[Path, ...]
    """Files, and folders to look in, in this order."""
    run_pickles: bool = False

    def find(self, name: str) -> Path | None:
        for place in self.places:
            below = (path for depth in range(DEEPEST + 1) for path in sorted(place.glob("*/" * depth + name)))
            if found := place if place.name == name else next(below, None):
                return found
        return None

    def need(self, name: str, origin: str) -> Path:
        if found := self.find(name):
            return found
        places = " or ".join(map(str, self.places))
        raise InputError(f"There is no {name} in {places}. It comes with {origin}. Give its folder with --with.")

    def unpickled(self, path: Path) -> Any:
        if not self.run_pickles:
            raise InputError(
                f"{path} is a pickle, and opening one runs any code that was put in it. "
                "If you trust where it came from, add --let-pickles-run-code."
            )
        import joblib

        try:
            return joblib.load(path)
        except Exception as error:  # a damaged pickle can raise anything
            raise InputError(f"{path} is cut off or damaged ({type(error).__name__}). Download it again.") from error


def read_checkpoint(path: Path) -> Any:
    """Tensors and plain values only, so no code is run."""
    import torch

    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # as for any pickle
        raise InputError(
            f"{path} is cut off, or is not a checkpoint of tensors alone ({type(error).__name__}). Download it again."
        ) from error


@contextmanager
def laid_out_as(subject: object, layout: str) -> Iterator[None]:
    """Explains a missing entry or an array of another shape."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{subject} is not {layout}: it has no {error}.") from error
    except (OSError, ValueError, TypeError, IndexError, AttributeError, RuntimeError, EOFError) as error:
        raise InputError(f"{subject} is not {layout}: {' '.join(str(error).split())[:300]}") from error
