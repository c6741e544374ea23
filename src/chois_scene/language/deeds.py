"""From clauses to deeds. "Pick up the box, carry it over and set it on the table" is three clauses and one deed."""

from dataclasses import dataclass, replace

from ..errors import InputError
from ..motion.steps import MOST_STEPS
from .clause import Clause
from .destinations import split_places
from .mentions import Mention, Place
from .nouns import SURFACES
from .references import Context
from .tables import Unclear
from .vocabulary import ACTIONS, TOWARDS


@dataclass
class Deed:
    """One action on some things, or a walk if there are none."""

    clause: Clause
    """The first that speaks of it."""
    verbs: list[str]
    things: list[Mention]
    place: Place | None
    gapped: bool = False
    """Whether it borrows the verb of the deed before."""
    in_hand: bool = False
    """Whether it ends with a walk, the things not yet put down."""

    @property
    def action(self) -> str:
        actions = {ACTIONS.get(verb, verb) for verb in self.verbs}
        # In "pick up the lamp and pull it", or "pull it over and put it by", sliding is the manner that was meant.
        return next((action for action in ("walk", "turn", "push", "pull", "carry") if action in actions), "move")


def deeds_of(clauses: list[Clause], has_goal: bool) -> list[Deed]:
    context, deeds = Context(), list[Deed]()
    for clause, following in zip(clauses, [*clauses[1:], None]):
        last = deeds[-1] if deeds else None
        gapped = _fill_gaps(clause, last)
        if clause.mood == "state" and clause.order == "after":
            _check_done(clause, last)
            continue
        things, place = split_places(clause, _only_takes(clause, following))
        things = context.objects(things, clause.verb, place.relation if place else "")
        if last and last.things and not last.place and list(map(str, things)) == list(map(str, last.things)):
            things = last.things
        if place:
            place = context.destination(place, things, clause.verb, clause.also)
        elif _means_last_place(clause, gapped, has_goal and not following) and not (
            last and things == last.things and clause.verb == "put"
        ):
            place = _last_place(clause, context)
        deed = Deed(
            clause, list(last.verbs) if gapped and last and last.things else [clause.verb], things, place, gapped
        )
        if deed.action == "turn":
            deed.place = _facing(place) if place or not following else None
        if not (last and _absorbs(last, deed)):
            deeds.append(deed)
        context.note(deeds[-1].things, deeds[-1].place)
        check_count(len(context.handled))
    for deed in deeds:
        _check_whole(deed, has_goal)
    return deeds


def check_count(steps: int) -> None:
    if steps > MOST_STEPS:
        raise InputError(f"The instruction has more than {MOST_STEPS} steps, which is the limit. Split it in two.")


def _fill_gaps(clause: Clause, last: Deed | None) -> bool:
    """Gives a clause the verb or the things that it leaves unsaid. Tells whether it borrows the verb."""
    unplaced = last is not None and bool(last.things) and (not last.place or last.in_hand)
    if clause.verb == "go":  # "move to the door"
        if last and last.things and not unplaced and not clause.places[0].things[0].determiner:
            raise Unclear(f"it does not say who or what moves {str(clause.places[0])!r}")
        clause.verb = "move" if unplaced else "walk"
    if clause.verb not in ("", "same"):
        if clause.verb != "walk" and not clause.things:
            goes_on = clause.verb in ("put", "pick") or (clause.inflected and last and last.clause.passive)
            if not last or not (unplaced or (goes_on and clause.join != ".")):
                raise Unclear("it does not name a thing to move")
            clause.things = [Mention("them" if len(last.things) > 1 else "it")]
        return False
    if not last or (clause.join == "." and clause.verb != "same" and clause.things and not clause.also):
        if clause.verb or not clause.things:
            raise Unclear("it does not name both a thing to move and a landmark")
        return False
    if not clause.things and not clause.places:
        raise Unclear("it does not say what to do the same with")
    if not clause.things:  # "and then to the bed"
        if clause.join != "then" and last.things:
            raise Unclear(f"{str(clause.places[0])!r} is a second place for one move; say 'then' for a second move")
        if last.things:
            clause.things = [Mention("them" if len(last.things) > 1 or last.things[0].determiner == "all" else "it")]
    elif not last.things:
        if clause.places or len(clause.things) > 1 or not last.place:
            return False
        clause.places, clause.things = [replace(last.place, things=tuple(clause.things))], []  # "then the window"
    elif unplaced:
        raise Unclear(f"it does not say where {str(last.things[0])!r} goes")
    clause.also |= clause.verb == "same"
    clause.verb = last.verbs[-1]
    clause.speed = clause.speed or last.clause.speed
    return True


def _only_takes(clause: Clause, following: Clause | None) -> bool:
    """Whether its places say where the thing is, as in "take the box on the table and put it by the door"."""
    pronoun = any(one.is_pronoun for one in clause.things)
    if clause.verb == "find" or (clause.verb == "pick" and not pronoun):
        if any(place.role == "goal" and place.words in ("to", "onto") for place in clause.places):
            raise Unclear("a word such as 'grab' says what to take, but not where to put it")
        return True
    goes_on = (
        following is not None
        and following.verb not in ("", "walk", "turn")
        and all(one.is_pronoun for one in following.things)
    )
    stays = not any(place.role == "goal" for place in clause.places) and not pronoun

    if goes_on and stays and clause.places and clause.verb in ("carry", "move") and _puts_elsewhere(clause, following):
        raise Unclear(f"{str(clause.places[0])!r} may be where {str(clause.things[0])!r} is, or where it goes first")
    topic = not clause.verb and following is not None and following.join == ","  # "the box on the bed, put it ..."
    return (clause.verb in ("take", "get") or topic) and goes_on and stays


def _puts_elsewhere(clause: Clause, following: Clause | None) -> bool:
    if not following or following.verb != "put" or following.join != "and" or not following.places:
        return False
    return following.places[0].things[0].noun not in ("it", clause.places[-1].things[0].noun)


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


def _absorbs(last: Deed, deed: Deed) -> bool:
    """Makes a deed part of the last one, if it only goes on with it."""
    verb = deed.verbs[-1]
    if not last.things or deed.gapped or (last.place and deed.clause.order in ("after", "first", "earlier")):
        return False
    if verb == "walk":
        if last.place or not {"pick", "take", "get"} & set(last.verbs):
            return False
        last.place, last.in_hand = deed.place, True
        last.clause.set_speed(deed.clause.speed)
        return True
    if deed.things != last.things or (last.place and not _ends_the_move(last, deed)):
        return False
    faces = deed.place is not None and deed.place.relation == "facing"
    if (last.action == "turn" and not faces) or (verb == "turn" and last.action in ("push", "pull")):
        return False
    if last.in_hand and deed.clause.there and last.place and last.place.things[0].head in SURFACES:
        raise Unclear(f"'there' may be on or beside {str(last.place.things[0])!r}")
    last.verbs.append(verb)
    last.place, last.in_hand = deed.place or last.place, False
    last.clause.set_speed(deed.clause.speed)
    if last.clause.order == "after" and last.clause.join in (".", "then"):
        last.clause.order = "after" if deed.clause.join == "and" else ""  # "after picking up the box, put it ..."
    elif deed.clause.order in ("first", "last") and not last.clause.order:
        last.clause.order = deed.clause.order
    return True


def _ends_the_move(last: Deed, deed: Deed) -> bool:
    assert last.place
    if not deed.place:  # "and put it down", "by pushing it"
        manner = last.action == "move" and deed.action in ("push", "pull", "carry") and deed.clause.join in ("", ",")
        return deed.verbs == ["put"] or (manner and not deed.clause.there and deed.verbs != ["pick"])
    if list(map(str, deed.place.things)) != list(map(str, last.place.things)) or deed.action == "turn":
        return False
    lifted = last.action in ("push", "pull") and deed.place.relation == "on"
    return not lifted and (last.place.words in (*TOWARDS, "up to") or last.place.relation == deed.place.relation)


def _check_done(clause: Clause, last: Deed | None) -> None:
    """ "Once the box is on the table" orders nothing, and must speak of what was just ordered."""
    said = [one.noun for one in (*clause.things, *(one for place in clause.places for one in place.things))]
    done = [one.noun for one in (*last.things, *last.place.things)] if last and last.place else []
    if not done or not set(said) <= {*done, "it", "them"}:
        raise Unclear(f"it waits for {said[0]!r} to be somewhere, but does not ask for that")


def _check_whole(deed: Deed, has_goal: bool) -> None:
    if deed.in_hand:
        raise Unclear("a walk takes only a place; to take something along, say 'carry'")
    if deed.action == "turn":
        _facing(deed.place)
    if deed.place or not deed.things:
        return
    thing = str(deed.things[0])
    if deed.gapped and not deed.clause.there:
        raise Unclear(f"{thing!r} may be a second landmark or a second thing to move")
    if set(deed.verbs) == {"find"} or (set(deed.verbs) == {"pick"} and deed.things[-1].picks and not has_goal):
        raise Unclear(f"it says to take {thing!r}, but not where to put it")
