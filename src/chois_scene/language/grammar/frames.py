"""The semantic frame of one action, and the merging of consecutive clauses that describe the same move."""

from dataclasses import dataclass, replace

from ...core.steps import ACTIONS
from ..lexicon import ParseError
from ..nouns import SURFACES
from .syntax import Clause, Direction, NounPhrase, PlacePhrase
from .verbs import CARRYING, IN_PLACE
from .vocabulary import TOWARDS

_MANNERS = set(ACTIONS) - {"move", "turn"}
"""The verb classes that say how an object travels. Two of them never merge, but `put` and `lift` go with any."""
_VAGUENESS = {"move": 3, "carry": 2, "push": 1, "pull": 1}
"""A frame's action is the least vague of its verbs: "pick up the lamp and pull it" is a pull."""


@dataclass
class SemanticFrame:
    """An action with its roles filled: the objects, if it has any, and the destination."""

    clause: Clause
    """The first of its clauses."""
    verbs: list[str]
    """The verb class of each of its clauses."""
    things: list[NounPhrase]
    place: PlacePhrase | None
    gapped: bool = False
    """Whether it borrows the verb of the frame before."""
    walk: "SemanticFrame | None" = None
    """The walk that it ends with, if the things are not yet put down."""
    in_place_action: str = ""
    """The action that its verbs mean if it ends up with no destination."""
    puts_back: bool = False
    """Whether what is held goes to where it was taken from."""

    @property
    def in_hand(self) -> bool:
        return self.walk is not None

    @property
    def keeps_hold(self) -> bool:
        return self.in_hand or bool(self.in_place_action and not self.place)

    def unmerged(self) -> "list[SemanticFrame]":
        """If the walk was not part of a move after all, the taking and the walk."""
        return [replace(self, place=None, walk=None), self.walk] if self.walk and self.in_place_action else [self]

    @property
    def action(self) -> str:
        actions = ("carry" if verb in CARRYING else verb if verb in ACTIONS else "move" for verb in self.verbs)
        return min(actions, key=lambda action: _VAGUENESS.get(action, 0))


def merge(last: SemanticFrame, frame: SemanticFrame) -> bool:
    """Merges a frame into the last one if it continues that move ("..., and put it down"), and tells whether it did."""
    verb = frame.verbs[-1]
    if last.clause.doer != frame.clause.doer or (last.place and frame.clause.together > last.clause.together):
        return False
    if not last.things or frame.gapped or (last.place and frame.clause.order in ("after", "first", "earlier")):
        return False
    if last.action in IN_PLACE or last.clause.seconds or (verb in IN_PLACE and last.verbs != ["find"]):
        return False
    if verb == "walk":
        if frame.clause.direction != Direction():  # it is for the walk alone
            return False
        if last.place or not {"grab", "lift", "get"} & set(last.verbs):
            return False
        last.place, last.walk = frame.place, frame
        _merge_manner(last, frame)
        return True
    if frame.things != last.things or (last.place and not _ends_the_move(last, frame)):
        return False
    if last.clause.direction.seconds:  # it is for the picking up alone
        return False
    if len(_MANNERS.intersection([*last.verbs, verb])) > 1:
        return False
    faces = frame.place is not None and frame.place.relation == "facing"
    if (last.action == "turn" and not faces) or (verb == "turn" and last.action in ("push", "pull")):
        return False
    if last.in_hand and frame.clause.there and last.place and last.place.things[0].head in SURFACES:
        raise ParseError(f"'there' may mean on {str(last.place.things[0])!r} or beside it; say 'on' or 'near'")
    last.in_place_action = frame.in_place_action if last.in_place_action or last.verbs == ["find"] else ""
    last.clause.seconds = frame.clause.seconds
    last.verbs.append(verb)
    last.place, last.walk = frame.place or last.place, None
    _merge_manner(last, frame)
    if last.clause.order == "after" and last.clause.join in (".", "then"):
        last.clause.order = "after" if frame.clause.join == "and" else ""  # "after picking up the box, put it ..."
    elif frame.clause.order in ("first", "last") and not last.clause.order:
        last.clause.order = frame.clause.order
    return True


def _merge_manner(last: SemanticFrame, frame: SemanticFrame) -> None:
    last.clause.set_speed(frame.clause.speed)
    last.clause.set_hands(frame.clause.hands)
    last.clause.direction = last.clause.direction.joined(frame.clause.direction)
    last.clause.together |= frame.clause.together


def _ends_the_move(last: SemanticFrame, frame: SemanticFrame) -> bool:
    assert last.place
    if not frame.place:  # "and put it down", "by pushing it"
        if frame.clause.back and not frame.clause.down:
            raise ParseError(f"'back' does not name a place for {str(frame.things[0])!r}; say what it goes near or on")
        manner = last.action == "move" and frame.action in ("push", "pull", "carry") and frame.clause.join in ("", ",")
        return frame.verbs == ["put"] or (manner and not frame.clause.there and frame.verbs != ["grab"])
    if list(map(str, frame.place.things)) != list(map(str, last.place.things)) or frame.action == "turn":
        return False
    manners, arrived = {last.action, frame.action} - {"move"}, last.place.relation == frame.place.relation
    if len(manners) > 1 and (frame.verbs != ["put"] or frame.place.relation == "on"):
        return False
    held = frame.verbs == ["put"] and (last.in_hand or "grab" in last.verbs or frame.clause.down)
    return arrived or (last.place.words in (*TOWARDS, "up to") and (held or not frame.clause.apart))
