"""A step: what is to be done, before anything is known of how."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    """Out of the parser, `object` and `landmarks` are the user's phrases; in a plan they are instance names."""

    action: str
    object: str | None
    """None for a walk."""
    relation: str | None
    """None if a point is given as the goal instead."""
    landmarks: tuple[str, ...]

    def __str__(self) -> str:
        where = f"{self.relation} {' and '.join(map(repr, self.landmarks))}" if self.relation else "to the goal"
        return " ".join([self.action, *([repr(self.object)] if self.object else []), where])

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "object": self.object,
            "relation": self.relation,
            "landmarks": list(self.landmarks),
        }
