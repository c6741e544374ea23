"""Joins a frame to the next where it only leads up to it: "go to the box and push it to the wall" is one step."""

from dataclasses import replace
from itertools import pairwise

from ..nouns import PORTABLE
from .frames import SemanticFrame
from .syntax import PlacePhrase
from .verbs import POSTURES


def without_approaches(frames: list[SemanticFrame]) -> list[SemanticFrame]:
    kept = [one for one, following in pairwise(frames) if not (_walks_up(one, following) or _brings(one, following))]
    return kept + frames[-1:]


def _walks_up(frame: SemanticFrame, following: SemanticFrame) -> bool:
    """Whether a walk is redundant, as the next step goes there anyway."""
    if frame.action != "walk" or frame.things or not frame.place or frame.place.relation != "near":
        return False
    if following.things:
        return str(frame.place.things[0]) == str(following.things[0])
    if following.action in POSTURES and following.place and not frame.clause.speed:
        return str(frame.place.things[0]) == str(following.place.things[0])
    return following.clause.origin is not None and str(frame.place.things[0]) == str(following.clause.origin)


def _brings(frame: SemanticFrame, following: SemanticFrame) -> bool:
    """Nobody sets a cup down half way in "Take the cup to the kitchen. Put it on the counter".

    If the frame is such, the following one gets its things, its manner and its room.
    """
    there, place = frame.place, following.place
    if not (there and place and frame.things and there.words in ("to", "into") and place.relation in ("on", "in")):
        return False
    same = [one.head for one in frame.things] == [one.head for one in following.things]
    again = all(one in frame.things or (one.determiner, str(one)) == ("the", one.head) for one in following.things)
    small = all(one.head in PORTABLE for one in frame.things) and {frame.action, following.action} <= {"carry", "move"}
    if not (same and again and small):
        return False
    support = place.things[0]
    if there.things[0].is_room and not support.modifiers and not support.is_room:
        support = support.modified_by([PlacePhrase("in", "in", there.things, "room")])
    elif there.things[0].noun == support.noun and not support.modifiers:
        support = there.things[0]
    else:
        return False
    following.things, following.place = frame.things, replace(place, things=(support,))
    following.clause.set_speed(frame.clause.speed)
    following.clause.set_hands(frame.clause.hands)
    return True
