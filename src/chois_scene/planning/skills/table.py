"""The skill that plans each action of `core.steps.ACTIONS`."""

from ..sidling import or_sidling
from ..task import Skill
from . import give, look, move, open_close, sit, stand, take, wait, walk

SKILLS: dict[str, Skill] = {
    "carry": move.plan,
    "push": move.plan,
    "pull": move.plan,
    "move": move.plan,
    "turn": move.plan,
    "walk": or_sidling(walk.plan),
    "wait": wait.plan,
    "take": or_sidling(take.plan),
    "sit": sit.plan,
    "lie": sit.plan,
    "stand": stand.plan,
    "look": look.plan,
    "open": open_close.plan,
    "close": open_close.plan,
    "give": give.plan,
}
WHILE_SEATED = ("wait", "sit", "lie", "stand", "look")
"""The actions whose skills can begin on a seat. For any other, the person stands up first."""
