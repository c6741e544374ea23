"""One clause that asks for two steps."""

from dataclasses import replace

from ..tables import Unclear
from .clause import Clause
from .parts import Mention, Place


def unfolded(clause: Clause) -> list[Clause]:
    """A walk "from the door to the window" is two walks, and a move "to the desk, facing the tv" ends in a turn."""
    second = Clause("and", inflected=clause.inflected, speed=clause.speed)
    if clause.origin:
        start = Place("near", "to", (clause.origin,), "goal")
        return [
            replace(clause, places=[start], there=""),
            replace(second, verb="walk", places=clause.places, there=clause.there),
        ]
    if not _ends_in_a_turn(clause):
        return [clause]
    turn = replace(
        second, verb="turn", things=[Mention("them" if clause.has_several else "it")], places=clause.places[-1:]
    )
    return [replace(clause, places=clause.places[:-1]), turn]


def _ends_in_a_turn(clause: Clause) -> bool:
    if len(clause.places) < 2 or not clause.things or clause.verb in ("turn", "find", "pick"):
        return False
    *earlier, last = clause.places
    if last.relation != "facing":
        return False
    if clause.verb == "put" or any(place.role == "goal" or "against" in place.words for place in earlier):
        return True
    if last.words == "to face" or earlier[0].words == "by":  # "move the chair by the window to face the bed"
        raise Unclear(f"{str(earlier[0])!r} may be where the thing is, or where it goes; say 'that is' or 'to'")
    return last.role == "goal"
