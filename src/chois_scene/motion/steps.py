"""A step: what is to be done, before anything is known of how."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    """Out of the parser, `object` and `landmarks` are the user's phrases; in a plan they are instance names."""

    action: str
    object: str
    relation: str
    landmarks: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "object": self.object,
            "relation": self.relation,
            "landmarks": list(self.landmarks),
        }
