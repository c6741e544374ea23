"""The skill that plans each action of `core.steps.ACTIONS`."""

from ..task import Skill
from . import look, move, sit, stand, take, wait, walk
from .stand import on_foot

SKILLS: dict[str, Skill] = {
    "carry": on_foot(move.plan),
    "push": on_foot(move.plan),
    "pull": on_foot(move.plan),
    "move": on_foot(move.plan),
    "turn": on_foot(move.plan),
    "walk": on_foot(walk.plan),
    "wait": wait.plan,
    "take": on_foot(take.plan),
    "sit": sit.plan,
    "stand": stand.plan,
    "look": look.plan,
}
