"""The skill that plans each action of `core.steps.ACTIONS`."""

from ..task import Skill
from . import move, take, wait, walk

SKILLS: dict[str, Skill] = {
    "carry": move.plan,
    "push": move.plan,
    "pull": move.plan,
    "move": move.plan,
    "turn": move.plan,
    "walk": walk.plan,
    "wait": wait.plan,
    "take": take.plan,
}
