"""From clauses to deeds. "Pick up the box, carry it over and set it on the table" is three clauses and one deed."""

from dataclasses import replace

from ...core.steps import MOST_STEPS
from ...errors import InputError
from ..nouns import FURNITURE, LEGGED, NEVER_MOVED, OVERHEAD, PORTABLE, SURFACES, singular_of
from ..tables import Unclear
from .clause import Clause
from .deed import Deed
from .destinations import split_places
from .gaps import fill_gaps
from .merging import absorbs
from .parts import Place
from .references import Context
from .taking import only_takes
from .vocabulary import ENDS_OF_THINGS, TOWARDS


def deeds_of(clauses: list[Clause], has_goal: bool) -> list[Deed]:
    context, deeds = Context(), list[Deed]()
    for clause, following in zip(clauses, [*clauses[1:], None]):
        last = deeds[-1] if deeds else None
        gapped = fill_gaps(clause, last)
        if clause.mood == "state" and clause.order == "after":
            _check_done(clause, last)
            continue
        if clause.aside and last and last.place and any(one.is_pronoun for one in clause.things):
            raise Unclear(f"'it' may stand for {clause.aside!r}, which the reason names")
        things, place = split_places(clause, only_takes(clause, following))
        things = context.objects(things, clause.verb, place.relation if place else "")
        if last and last.things and not last.place and list(map(str, things)) == list(map(str, last.things)):
            things = last.things
        if place:
            place = context.destination(place, things, clause.verb, clause.also, gapped)
        elif _means_last_place(clause, gapped, has_goal and not following) and not (
            last and things == last.things and clause.verb == "put"
        ):
            place = _last_place(clause, context)
        deed = Deed(
            clause, list(last.verbs) if gapped and last and last.things else [clause.verb], things, place, gapped
        )
        if deed.action == "turn":
            deed.place = _facing(place) if place or not following else None
        elif place and place.relation == "on" and place.things[0].is_room and deed.action in ("walk", "push", "pull"):
            deed.place = replace(place, relation="in")  # "out onto the terrace"
        if not (last and absorbs(last, deed)):
            deeds.append(deed)
        context.note(deeds[-1].things, deeds[-1].place)
        check_count(len(context.handled))
    for deed in deeds:
        _check_whole(deed, has_goal)
    return deeds


def check_count(steps: int) -> None:
    if steps > MOST_STEPS:
        raise InputError(f"The instruction has more than {MOST_STEPS} steps, which is the limit. Split it in two.")


def _means_last_place(clause: Clause, gapped: bool, has_goal: bool) -> bool:
    if clause.there == "there" and not has_goal and clause.verb not in ("pick", "find"):
        return True
    return gapped and clause.also and not clause.there


def _last_place(clause: Clause, context: Context) -> Place:
    if not context.place:
        raise Unclear("it does not say where 'there' is, and no --goal is given")
    if context.walked and clause.verb == "put" and context.place.things[0].head in SURFACES:
        raise Unclear(f"'there' may be on or beside {str(context.place.things[0])!r}")
    return context.place


def _facing(place: Place | None) -> Place:
    if not place or not (place.relation == "facing" or place.words in TOWARDS):
        raise Unclear('a turn needs something to face, as in "turn the chair to face the tv"')
    return replace(place, relation="facing")


def _check_done(clause: Clause, last: Deed | None) -> None:
    """ "Once the box is on the table" orders nothing, and must speak of what was just ordered."""
    said = [one.noun for one in (*clause.things, *(one for place in clause.places for one in place.things))]
    done = [one.noun for one in (*last.things, *last.place.things)] if last and last.place else []
    if not done or not set(said) <= {*done, "it", "them"}:
        raise Unclear(f"it waits for {said[0]!r} to be somewhere, but does not ask for that")


def _may_go_on(deed: Deed, landmark: str) -> bool:
    """A pillow at the head of a bed is on it, and so is a lamp at the end of a desk. A bench at either is not."""
    soft = landmark in ("bed", "sofa", "couch")
    fits = any(one.head in PORTABLE if soft else one.head not in LEGGED for one in deed.things)
    return fits and landmark in SURFACES and deed.action not in ("push", "pull")


def _check_whole(deed: Deed, has_goal: bool) -> None:
    if deed.in_hand:
        raise Unclear(f"it says to take {str(deed.things[0])!r} and walk, but not where to put it; say 'carry'")
    if deed.action == "turn":
        _facing(deed.place)
    if deed.action == "walk" and deed.place and deed.place.relation == "facing":
        raise Unclear(f"{str(deed.place)!r} is said of the person, and only things can be turned")
    climbs = deed.place and deed.place.relation in ("on", "under") and deed.place.things[0].head in FURNITURE - OVERHEAD
    if deed.action == "walk" and climbs:
        raise Unclear(f"{str(deed.place)!r} is said of the person, who can only walk on the floor")
    if odd := next((one for one in deed.things if one.determiner and singular_of(one.noun) in NEVER_MOVED), None):
        raise Unclear(f"{odd.noun!r} is not a thing that can be moved about")
    if deed.place and deed.place.words.endswith(ENDS_OF_THINGS) and _may_go_on(deed, deed.place.things[0].head):
        raise Unclear(f"{str(deed.place)!r} may be on it or beside it; say 'on' or 'near'")
    if deed.place or not deed.things:
        return
    thing = str(deed.things[0])
    if deed.gapped and not deed.clause.there:
        raise Unclear(f"{thing!r} may be a second landmark or a second thing to move")
    if set(deed.verbs) == {"find"} or (set(deed.verbs) == {"pick"} and deed.things[-1].picks and not has_goal):
        raise Unclear(f"it says to take {thing!r}, but not where to put it")
