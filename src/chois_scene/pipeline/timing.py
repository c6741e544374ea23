"""How long each stage of a run took."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Timings(dict[str, float]):
    """In seconds, as `run.json` has them."""

    @contextmanager
    def of(self, stage: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self[f"{stage}_s"] = round(self.get(f"{stage}_s", 0.0) + perf_counter() - began, 3)
