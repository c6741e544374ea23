"""A lead-in before a colon, such as "Here is the plan:"."""

from ..nouns import ROOMS, is_thing, singular_of
from ..tables import Table
from .chatter import LEADS
from .vocabulary import SPEEDS, UNSUPPORTED

_HEADINGS = Table(
    "plan, task, chore, job, errand, step, list, instruction, following, request, prompt, goal, idea, need, want, do, "
    "sequence, motion, animation, animate, scene, action, scenario, favor, favour, layout, setup, rearrange, "
    "rearranging, tidy, cleanup, deal, change, room"
)
WARNINGS = Table(
    "reverse, reversed, opposite, undo, twice, time, repeat, skip, ignore, forget, wrong, forbidden, bad, one, any, "
    "hand, handed, choose, pick, option, alternative, second, third, final"
)


def is_idle_heading(words: list[str]) -> bool:
    """Whether they announce the orders, and cannot change them by a pace, an order, a thing or a "not"."""
    singulars = list(map(singular_of, words))
    for at, word in enumerate(singulars):
        limits = (UNSUPPORTED.match(words, at)[1] and word != "in") or WARNINGS.match(singulars, at)[1]
        steers = LEADS.match(words, at)[0] in (*SPEEDS, "before", "after", "earlier", "last")
        if limits or steers or (is_thing(word) and word not in ROOMS):
            return False
    return any(_HEADINGS.match(singulars, at)[1] for at in range(len(words)))
