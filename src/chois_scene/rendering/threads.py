"""Pictures on several cores. A surface that they share must have had its first ray, as `ready_for_threads` gives it."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

MOST_THREADS = 4
"""Part of a picture's work holds Python's lock, so more would gain little."""
AHEAD = 32
Picture = TypeVar("Picture")


def on_threads(draw: Callable[..., Picture], arguments: Sequence[tuple[Any, ...]]) -> Iterator[Picture]:
    """In order, and only so far ahead of the reader."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        for first in range(0, len(arguments), AHEAD):
            yield from pool.map(draw, *zip(*arguments[first : first + AHEAD]))
