"""One clause may say several steps: "sit by the window for a minute", "stack the two boxes"."""

from dataclasses import replace

from ...core.steps import ACTIONS
from ..lexicon import ParseError
from ..nouns import singular_noun
from .syntax import Clause, NounPhrase, PlacePhrase, destination_near
from .verbs import INTRANSITIVE, POSTURES


def with_implied_clauses(clause: Clause) -> list[Clause]:
    """The clauses, each of one step, that it stands for."""
    for split in (_timed, _two_walks, _walk_first, _turn_last, _stacked):
        if parts := split(clause):
            return [one for part in parts for one in with_implied_clauses(part)]
    return [clause]


def _next(clause: Clause, verb: str) -> Clause:
    return Clause("and", verb=verb, action=verb if verb in ACTIONS else "", word=verb, inflected=clause.inflected)


def _timed(clause: Clause) -> list[Clause]:
    """To "sit for a minute" is to sit, and then to wait."""
    if clause.seconds is None or not (clause.action and ACTIONS[clause.action].lasts):
        return []
    wait = replace(_next(clause, "wait"), seconds=clause.seconds)
    if clause.verb == "stand" and clause.word.startswith(("stand", "stood")):  # and not "stand up"
        return [replace(clause, verb="wait", action="wait")]
    return [replace(clause, seconds=None), wait]


def _two_walks(clause: Clause) -> list[Clause]:
    """A walk "from the door to the window"."""
    if not clause.origin or clause.verb != "walk" or (not clause.there and clause.places == [_to_origin(clause)]):
        return []
    onward = replace(_next(clause, "walk"), places=clause.places, there=clause.there, speed=clause.speed)
    return [replace(clause, places=[_to_origin(clause)], there=""), onward]


def _to_origin(clause: Clause) -> PlacePhrase:
    assert clause.origin
    return destination_near(clause.origin)


def _walk_first(clause: Clause) -> list[Clause]:
    """To "wait by the door" or "sit in the kitchen" is to walk there first."""
    if clause.verb not in INTRANSITIVE or ACTIONS[clause.verb].needs_destination or not clause.places:
        return []
    place = clause.places[0]
    on_it = place.relation == "in" or (clause.verb in POSTURES and place.words.startswith("on "))  # "on the left of"
    relation = "on" if on_it else place.relation
    if place.things[0].is_room or relation not in (*ACTIONS[clause.verb].relations, "on", "under", "facing"):
        there = replace(_next(clause, clause.verb), word=clause.word, seconds=clause.seconds)
        return [replace(clause, verb="walk", action="walk", seconds=None), there]
    return []


def _turn_last(clause: Clause) -> list[Clause]:
    """A move "to the desk, facing the tv" ends in a turn, and to sit so ends in a look."""
    if not clause.things and clause.verb in INTRANSITIVE - {"look", "walk"}:
        if not clause.places or clause.places[-1].relation != "facing":
            return []
        return [replace(clause, places=clause.places[:-1]), replace(_next(clause, "look"), places=clause.places[-1:])]
    if not _ends_in_a_turn(clause):
        return []
    pronoun = NounPhrase("them" if clause.has_several else "it")
    turn = replace(_next(clause, "turn"), things=[pronoun], places=clause.places[-1:], speed=clause.speed)
    return [replace(clause, places=clause.places[:-1]), turn]


def _ends_in_a_turn(clause: Clause) -> bool:
    if len(clause.places) < 2 or not clause.things or clause.verb in ("turn", "find", "grab"):
        return False
    *earlier, last = clause.places
    if last.relation != "facing":
        return False
    if clause.verb == "put" or any(place.role == "goal" or "against" in place.words for place in earlier):
        return True
    if last.words == "to face" or earlier[0].words == "by":  # "move the chair by the window to face the bed"
        raise ParseError(f"{str(earlier[0])!r} may be where the thing is, or where it goes; say 'that is' or 'to'")
    return last.role == "goal"


def _stacked(clause: Clause) -> list[Clause]:
    """Of two things of a kind, the smaller goes on the larger, once that is where the stack should stand."""
    if not clause.word.startswith("stack") or not clause.has_several:
        return []
    if len(clause.things) > 1 or clause.things[0].count != 2:
        raise ParseError("it is unclear what goes on what; say 'stack the two boxes', or 'put the box on the crate'")
    kind = singular_noun(clause.things[0].noun)
    smaller, larger = (replace(clause.things[0], noun=f"{size} {kind}", count=1) for size in ("smaller", "larger"))
    on_top = [PlacePhrase("on", "on", (NounPhrase(kind, "the") if clause.places else larger,), "goal")]
    if not clause.places:
        return [replace(clause, things=[smaller], places=on_top)]
    second = replace(_next(clause, "put"), things=[smaller], places=on_top, speed=clause.speed)
    return [replace(clause, things=[larger]), second]
