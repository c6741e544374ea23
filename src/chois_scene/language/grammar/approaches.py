"""Joins a frame to the next where it only leads up to it: "go to the box and push it to the wall" is one step."""

from dataclasses import replace
from itertools import pairwise

from ...core.steps import ACTIONS
from ..nouns import PORTABLE
from .frames import SemanticFrame
from .syntax import Direction, PlacePhrase
from .verbs import POSTURES


def without_approaches(frames: list[SemanticFrame]) -> list[SemanticFrame]:
    frames = [part for pair in pairwise(frames) for part in _kept_in_hand(*pair)] + frames[-1:]
    return [one for one, following in pairwise(frames) if not _leads_up(one, following)] + frames[-1:]


def _kept_in_hand(frame: SemanticFrame, following: SemanticFrame) -> list[SemanticFrame]:
    """In "take the cup to the kitchen and hand it to a friend", the cup is not set down."""
    if not (
        _hands_on(frame, following) and frame.action == "carry" and frame.place and frame.place.words in ("to", "into")
    ):
        return [frame]
    walk = SemanticFrame(frame.clause, ["walk"], [], frame.place)
    return [replace(frame, place=None, in_place_action="take"), walk]


def _takes_to_give(frame: SemanticFrame, following: SemanticFrame) -> bool:
    """Whoever hands a thing over picks it up anyway. If the frame is such, the following one gets its manner."""
    if not (_hands_on(frame, following) and frame.in_place_action == "take" and not frame.place):
        return False
    following.clause.set_speed(frame.clause.speed)
    following.clause.set_hands(frame.clause.hands)
    return not frame.clause.seconds


def _hands_on(frame: SemanticFrame, following: SemanticFrame) -> bool:
    alone = frame.clause.doer == following.clause.doer and not frame.clause.together
    alone &= frame.clause.direction == Direction()
    return (
        alone and ACTIONS[following.action].hands_over and len(frame.things) == 1 and frame.things == following.things
    )


def _leads_up(frame: SemanticFrame, following: SemanticFrame) -> bool:
    alike = frame.clause.doer == following.clause.doer and frame.clause.direction == Direction()
    return alike and any(test(frame, following) for test in (_walks_up, _brings, _takes_to_give))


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
