"""Caches that are freed with what they are about. `functools.lru_cache` would keep whole scenes in memory."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


def weak_cache(most: int = 1) -> Callable[[Function], Function]:
    """Keeps so many results for each first argument, while that lives. Nothing else in a call may refer to it."""

    def decorated(function: Function) -> Function:
        known = WeakKeyDictionary[Any, Recent[Any]]()

        @wraps(function)
        def cached(owner: Any, *others: Hashable) -> Any:
            return known.setdefault(owner, Recent(most)).get(others, lambda: function(owner, *others))

        return cast(Function, cached)

    return decorated


class Recent(Generic[Value]):
    def __init__(self, most: int) -> None:
        self._most, self._values = most, dict[Hashable, tuple[Value]]()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What was made for that key, if it is among the last few that were asked for."""
        self._values[key] = entry = self._values.pop(key, None) or (make(),)
        if len(self._values) > self._most:
            self._values.pop(list(self._values)[0], None)  # noqa: RUF015 (another thread may be changing it)
        return entry[0]
