"""Prepositional attachment: which place of a clause is the destination, and which only say which thing is meant.

In "move the chair by the window to the desk by the door", the place before the destination modifies the object, and the
place after it modifies the landmark.
"""

from dataclasses import replace

from ..lexicon import ParseError
from ..nouns import BULKY, FURNITURE, NEAREST, OVERHEAD, ROOMS
from .syntax import Clause, NounPhrase, PlacePhrase
from .verbs import IN_PLACE, INTRANSITIVE

_ARRIVALS = ("to", "onto", "on to", "up to", "into", "toward", "closer", "nearer")


def attach_places(clause: Clause, locates_object: bool) -> tuple[list[NounPhrase], PlacePhrase | None]:
    """The objects and the destination, each with its modifiers. With `locates_object`, there is no destination."""
    things, places = list(clause.things), _without_floor(clause.places)
    if things and len(places) > 1:
        things[-1], places = _with_comparison(things[-1], places)
    if any(place.role == "side" for place in places) and (locates_object or len(places) > 1):
        raise ParseError("'the left' and 'the right' depend on where one stands; name a landmark: 'left of the sofa'")
    at = len(places) if locates_object or not places else _destination(clause, places)
    if at and not things:
        raise _ambiguous(places)
    if at:
        things[-1] = things[-1].modified_by(places[:at])
    if at == len(places):
        return things, None
    goal, modifiers = places[at], places[at + 1 :]
    if goal.relation == "in" and not goal.things[0].is_room and (goal.things[0].head in ROOMS or clause.verb == "walk"):
        raise ParseError(f"{str(goal)!r} is not a room, so cannot be a destination; name something to put it near")
    if modifiers and goal.things[0].is_room and not modifiers[0].things[0].is_room and modifiers[0].role != "modifier":
        # "to the kitchen, by the fridge" ends by the fridge that is in the kitchen
        goal, modifiers = (
            replace(modifiers[0], role="goal"),
            [*modifiers[1:], PlacePhrase("in", "in", goal.things, "room")],
        )
    *others, last = goal.things
    run_together = not last.determiner and FURNITURE.intersection(last.noun.split()[:-1])  # "lamp to sofa box on table"
    if modifiers and (run_together or any(modifier.relation == "facing" for modifier in modifiers)):
        raise _ambiguous(places)
    return things, replace(goal, things=(*others, last.modified_by(modifiers)))


def _with_comparison(thing: NounPhrase, places: list[PlacePhrase]) -> tuple[NounPhrase, list[PlacePhrase]]:
    """Before a destination, "the closest chair to the door" and "the chair nearer the door" only modifier."""
    first, second = places[:2]
    superlative, _, noun = thing.noun.partition(" ")
    split = superlative in NEAREST and bool(noun) and first.words == "to"
    if second.role == "goal" and (split or first.words.startswith(("closer", "nearer"))):
        modifier = PlacePhrase("closest", "closest to", first.things, "modifier")
        return replace(thing, noun=noun if split else thing.noun).modified_by([modifier]), places[1:]
    if split and second.words not in ("by", "near"):
        raise _ambiguous(places)
    return thing, places


def _without_floor(places: list[PlacePhrase]) -> list[PlacePhrase]:
    """In "on the floor near the sofa" and "near the sofa on the floor", the floor goes without saying."""
    floors = [one for one in places if one.relation == "on" and str(one.things[0]) in ("floor", "ground")]
    if len(places) < 2:
        return places
    trails = floors == places[-1:] and places[-2].relation != "on" and places[-1].words not in ("to", "onto", "on to")
    if floors == places[:1] or trails:
        rest = [one for one in places if one is not floors[0]]
        return [replace(rest[0], role="goal"), *rest[1:]] if floors[0].role == "goal" and floors == places[:1] else rest
    return places


def _destination(clause: Clause, places: list[PlacePhrase]) -> int:
    goals = [k for k, place in enumerate(places) if place.role == "goal"]
    open_ = [k for k, place in enumerate(places) if place.role in ("", "side")]
    if clause.verb == "turn" and not goals:
        goals = [k for k in open_ if places[k].relation == "facing" or places[k].words == "at"][-1:]
    if len(goals) == 1:
        return goals[0]
    if places[0].role == "room" and not goals:
        if len(places) == 1 or not clause.things or clause.things[-1].is_pronoun:
            return 0
        raise _ambiguous(places)
    if goals:
        raise _ambiguous(places)
    if len(open_) == 1 or not clause.things or clause.things[-1].is_pronoun or _is_named(clause.things[-1]):
        return 0
    if len(places) == 2:
        first, second = places
        if (
            second.relation in ("on", "under")
            and first.things[-1].head in BULKY
            and second.things[0].head not in OVERHEAD
        ):
            return 1  # no door is under a bed, so "the box by the door" is
        if first.relation in ("on", "under", "in"):
            if second.relation not in ("on", "facing") and clause.verb in ("put", ""):
                return 0
        elif second.words in ("by", "near") and first.words not in ("by", "near", "at"):
            return 0
    raise _ambiguous(places)


def _is_named(thing: NounPhrase) -> bool:
    return any(map(str.isdigit, thing.noun))


def _ambiguous(places: list[PlacePhrase]) -> ParseError:
    said = " ".join(map(str, places[:4]))
    return ParseError(
        f"{said!r} names more than one place; put 'that is' before one that only says which thing is meant, and 'to' "
        "before the destination"
    )


def locates_object(clause: Clause, following: Clause | None) -> bool:
    """Whether the places say where the object is, and not where it goes: "fetch the chair by the window"."""
    pronoun = any(one.is_pronoun for one in clause.things)
    if clause.verb in IN_PLACE:
        if any(place.role == "goal" for place in clause.places):
            raise ParseError(f"{clause.word!r} takes no destination; make {str(clause.places[0])!r} a step of its own")
        return True
    if clause.verb == "find" or (clause.verb == "grab" and not pronoun):
        if any(place.role == "goal" and place.words in ("to", "onto", "into") for place in clause.places):
            raise ParseError("a verb such as 'grab' takes no destination; say 'carry', or add 'and put it ...'")
        return True
    if (
        pronoun
        or not clause.things
        or any(place.role == "goal" and place.words.startswith(_ARRIVALS) for place in clause.places)
    ):
        return False
    # "Over there by the door" may be said of either, so it needs a second destination to show that it is not one.
    stays = not any(place.role == "goal" for place in clause.places)
    if stays and clause.places and _fetches(clause):
        return True
    if not following or following.verb in ("", *INTRANSITIVE) or not all(one.is_pronoun for one in following.things):
        return False
    if following.verb == "turn":
        if stays and clause.places and clause.verb == "lift" and following.join == "and":
            raise _origin_or_destination(clause)
        return False
    elsewhere = _puts_elsewhere(clause, following)
    topic = not clause.verb and following.join == ","  # "the box on the bed, put it ..."
    if clause.verb in ("lift", "get") or topic:
        if not stays and elsewhere and following.join == "then":
            raise _origin_or_destination(clause)
        return stays or elsewhere
    if elsewhere and following.join == "and" and clause.verb != "put":
        raise _origin_or_destination(clause)
    return False


def _fetches(clause: Clause) -> bool:
    if clause.word.startswith(("fetch", "remov")) or (clause.word.startswith("bring") and clause.there == "here"):
        return True
    sourced = any(modifier.relation in ("on", "source") for modifier in clause.things[-1].modifiers)
    taken = clause.word.startswith(("tak", "took"))
    return (taken and clause.places[0].relation == "on") or (sourced and clause.verb in ("lift", "get"))


def _puts_elsewhere(clause: Clause, following: Clause) -> bool:
    if not clause.places or not following.places or following.places[0].relation == "facing":
        return False
    return following.places[0].things[0].noun not in ("it", clause.places[-1].things[0].noun)


def _origin_or_destination(clause: Clause) -> ParseError:
    return ParseError(
        f"{str(clause.places[0])!r} may be where {str(clause.things[0])!r} is, or where it goes first; "
        "say 'from' or 'to'"
    )
