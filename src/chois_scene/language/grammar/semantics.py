"""From clauses to semantic frames. "Pick up the box, carry it over and set it down" is three clauses, one frame."""

from dataclasses import replace
from itertools import filterfalse

from ...core.steps import ACTIONS, MOST_STEPS
from ...errors import InputError
from ..lexicon import ParseError
from ..nouns import FURNITURE, LEGGED, NEVER_MOVED, OVERHEAD, PORTABLE, SURFACES, singular_of
from .anaphora import Discourse
from .attachment import attach_places, locates_object
from .ellipsis import resolve_ellipsis
from .frames import SemanticFrame, merge
from .postures import check_risen_from, draws_out_seat, is_resting, own_place
from .syntax import Clause, NounPhrase, PlacePhrase
from .verbs import IN_PLACE, INTRANSITIVE, POSTURES
from .vocabulary import ENDS_OF_THINGS, TOWARDS

_ON_THE_FLOOR = ("walk", "start", "push", "pull")


def frames_of(clauses: list[Clause], has_goal: bool) -> list[SemanticFrame]:
    """Resolves ellipsis, the attachment of places and anaphora, clause by clause, and merges the parts of a move."""
    discourse, frames = Discourse(), list[SemanticFrame]()
    last: SemanticFrame | None = None
    for k, clause in enumerate(clauses):
        if _is_a_pause(clause):
            if clause.origin:
                check_risen_from(clause.origin, frames)
            if clause.verb == "wait" and clause.upright and is_resting(frames):
                frames.append(SemanticFrame(Clause("then", verb="stand"), ["stand"], [], None))
            frames.append(_pause(clause, clauses[k + 1 :]))
            continue
        following = next(filterfalse(_is_a_pause, clauses[k + 1 :]), None)
        gapped = resolve_ellipsis(clause, last)
        if clause.mood == "state" and clause.order == "after":
            _check_done(clause, last)
            continue
        if clause.named_in_reason and last and last.place and any(one.is_pronoun for one in clause.things):
            raise ParseError(f"'it' may mean the {clause.named_in_reason} named just before; name the object instead")
        things, place = attach_places(clause, locates_object(clause, following))
        things = discourse.objects(things, clause.verb, place.relation if place else "")
        if last and last.things and not last.place and list(map(str, things)) == list(map(str, last.things)):
            things = last.things
        puts_down = bool(things) and set(things) <= set(discourse.held) and not _goes_on(last, frames, things)
        puts_down &= clause.verb == "put" and not place and not (has_goal and not following)
        if puts_down:
            place = None if clause.back else discourse.whereabouts
            if not (place or clause.back) and last and last.action in POSTURES:
                raise ParseError(f"it is unclear where to put {str(things[0])!r} down; name a place, or say 'back'")
        elif place:
            place = discourse.destination(place, things, clause.verb, clause.also, gapped)
        elif _means_last_place(clause, gapped, has_goal and not following) and not (
            last and things == last.things and clause.verb == "put"
        ):
            place = _last_place(clause, discourse)
        if clause.verb in ACTIONS and ACTIONS[clause.verb].relations:
            place = own_place(clause, place, last)
        verbs = list(last.verbs) if gapped and last and last.things else [clause.verb]
        frame = SemanticFrame(clause, verbs, things, place, gapped, puts_back=puts_down and not place)
        if clause.action in IN_PLACE - INTRANSITIVE and not clause.there and not clause.directed:
            frame.in_place_action = clause.action
        elif clause.verb in ("lift", "get") and following and following.verb in POSTURES:  # "fetch a book and sit"
            frame.in_place_action = "take"
        if frame.action == "turn":
            frame.place = _facing(place) if place or not following else None
        elif place and place.relation == "on" and place.things[0].is_room and frame.action in _ON_THE_FLOOR:
            frame.place = replace(place, relation="in")  # "out onto the terrace"
        if last and last is frames[-1] and draws_out_seat(last, frame):
            frames[-1] = frame
        elif not (last and last is frames[-1] and merge(last, frame)):
            frames.append(frame)
        last = frames[-1]
        discourse.note(last)
        check_count(len(discourse.handled))
    frames = [part for frame in frames for part in frame.unmerged()]
    for frame in frames:
        _check_complete(frame, has_goal, any(set(frame.things) & set(one.things) for one in frames if one is not frame))
    return frames


def _goes_on(last: SemanticFrame | None, frames: list[SemanticFrame], things: list[NounPhrase]) -> bool:
    """Whether nothing has come between the picking up of a thing and this clause."""
    return last is frames[-1] and set(things) <= set(frames[-1].things)


def _is_a_pause(clause: Clause) -> bool:
    """Whether its action has neither object nor destination. Pronouns and ellipsis reach back past such a clause."""
    return clause.verb in IN_PLACE & INTRANSITIVE


def _pause(clause: Clause, later: list[Clause]) -> SemanticFrame:
    if clause.places:
        raise ParseError(f"{clause.word!r} takes no place such as {str(clause.places[0])!r}; say 'sit' or 'walk to'")
    bare = ACTIONS[clause.verb].has_duration and clause.seconds is None and not (clause.inflected or clause.order)
    if bare and later and later[0].join in ("", ",") and not later[0].order:
        raise ParseError(f"{clause.word!r} may be a step or an interjection; say for how long, or leave it out")
    clause.speed = None
    return SemanticFrame(clause, [clause.verb], [], None)


def check_count(steps: int) -> None:
    if steps > MOST_STEPS:
        raise InputError(f"The instruction has more than {MOST_STEPS} steps, which is the limit. Split it in two.")


def _means_last_place(clause: Clause, gapped: bool, has_goal: bool) -> bool:
    if clause.there == "there" and not has_goal and clause.verb not in ("grab", "find", *IN_PLACE, *POSTURES):
        return True
    return gapped and clause.also and not clause.there


def _last_place(clause: Clause, discourse: Discourse) -> PlacePhrase:
    if not discourse.place or (discourse.walked and discourse.place.relation == "facing"):
        raise ParseError("no earlier step says where 'there' is; name the place, or give --goal")
    if discourse.walked and clause.verb == "put" and discourse.place.things[0].head in SURFACES:
        raise ParseError(f"'there' may mean on {str(discourse.place.things[0])!r} or beside it; say 'on' or 'near'")
    return discourse.place


def _facing(place: PlacePhrase | None) -> PlacePhrase:
    if not place or not (place.relation == "facing" or place.words in TOWARDS):
        raise ParseError('a turn needs something to face, as in "turn the chair to face the tv"')
    return replace(place, relation="facing")


def _check_done(clause: Clause, last: SemanticFrame | None) -> None:
    """A clause such as "once the box is on the table" is no step, and must describe the step just before it."""
    said = [one.noun for one in (*clause.things, *(one for place in clause.places for one in place.things))]
    done = [one.noun for one in (*last.things, *last.place.things)] if last and last.place else []
    if not done or not set(said) <= {*done, "it", "them"}:
        raise ParseError(f"a step waits for {said[0]!r} to be somewhere, but no step moves it there; add one")


def _may_go_on(frame: SemanticFrame, landmark: str) -> bool:
    """A pillow at the head of a bed is on it, and so is a lamp at the end of a desk. A bench at either is not."""
    soft = landmark in ("bed", "sofa", "couch")
    fits = any(one.head in PORTABLE if soft else one.head not in LEGGED for one in frame.things)
    return fits and landmark in SURFACES and frame.action not in ("push", "pull")


def _check_complete(frame: SemanticFrame, has_goal: bool, handled_again: bool) -> None:
    if frame.in_hand:
        raise ParseError(f"{str(frame.things[0])!r} is picked up and never put down; say where to 'carry' it")
    if frame.action == "turn":
        _facing(frame.place)
    if frame.action == "walk" and frame.place and frame.place.relation == "facing":
        raise ParseError(f"{str(frame.place)!r} would turn the person, and only objects can be turned")
    climbs = frame.action == "walk" and frame.place and frame.place.relation in ("on", "under")
    if climbs and frame.place and frame.place.things[0].head in FURNITURE - OVERHEAD:
        raise ParseError(f"the person cannot go {str(frame.place)!r}, only along the floor; say 'walk to'")
    if odd := next((one for one in frame.things if one.determiner and singular_of(one.noun) in NEVER_MOVED), None):
        raise ParseError(f"{odd.noun!r} is not an object that can be moved about, as a chair or a box is")
    if frame.place and frame.place.words.endswith(ENDS_OF_THINGS) and _may_go_on(frame, frame.place.things[0].head):
        raise ParseError(f"{str(frame.place)!r} may be on it or beside it; say 'on' or 'near'")
    if frame.place or not frame.things or frame.in_place_action or frame.puts_back:
        return
    thing = str(frame.things[0])
    if frame.gapped and not frame.clause.there:
        raise ParseError(f"{thing!r} may be a second landmark or a second object; give it a verb and a destination")
    if set(frame.verbs) == {"find"} or (
        set(frame.verbs) == {"grab"} and frame.things[-1].modifiers and not (has_goal or handled_again)
    ):
        raise ParseError(f"the instruction says to take {thing!r}, but not where to put it; add 'and put it ...'")
