"""What the page asks for is done one thing at a time, in the order in which it was asked."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Condition, Thread
from traceback import print_exc

from ..errors import ChoisSceneError


@dataclass(frozen=True)
class Work:
    name: str
    do: Callable[[], list[str]] = field(compare=False)
    """Returns what it has to say."""


class CancelledWorkError(ChoisSceneError):
    pass


class WorkQueue:
    """`changed` is called whenever `pending`, `said` or `error` has changed. `prepare` comes before any work."""

    def __init__(self, changed: Callable[[], None], prepare: Work) -> None:
        self.pending, self.said, self.error = deque[Work](), list[str](), ""
        """The first of `pending` is at hand. The others tell of all that was done since nothing was pending."""
        self._changed, self._turn, self._cancelled, self._closed = changed, Condition(), False, False
        self._worker = Thread(target=self._work, args=(prepare,), daemon=True)
        self._worker.start()

    def add(self, work: Work) -> None:
        with self._turn:
            if not self.pending:
                self.said, self.error, self._cancelled = [], "", False
            self.pending.append(work)
            self._changed()
            self._turn.notify()

    def cancel(self) -> None:
        """The work at hand stops at its next `check`."""
        self._cancelled = True

    def check(self) -> None:
        if self._cancelled:
            raise CancelledWorkError("Cancelled.")

    def close(self) -> None:
        with self._turn:
            self._cancelled = self._closed = True
            self._turn.notify()
        self._worker.join()

    def _work(self, prepare: Work) -> None:
        self._outcome(prepare)
        while True:
            with self._turn:
                self._turn.wait_for(lambda: self.pending or self._closed)
                if self._closed:
                    return
            said, error = self._outcome(self.pending[0])
            with self._turn:
                self.pending.popleft()
                if error and self.pending:  # they were meant to follow from it
                    error += f" So this was not done: {'; '.join(one.name for one in self.pending)}."
                    self.pending.clear()
                self.said, self.error = [*self.said, *said], error
                self._changed()

    def _outcome(self, work: Work) -> tuple[list[str], str]:
        try:
            self.check()
            return work.do(), ""
        except ChoisSceneError as error:
            return [], str(error)
        except Exception as error:
            print_exc()
            return [], f"A fault in chois-scene: {error!r}. See the terminal."
