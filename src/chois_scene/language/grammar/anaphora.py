"""Anaphora resolution: what "it", "them", "there" and "the other one" refer to."""

from dataclasses import dataclass, field, replace

from ...core.steps import ACTIONS
from ..lexicon import ParseError
from ..nouns import (
    BULKY,
    CONTAINERS,
    FIXTURES,
    FURNITURE,
    LEGGED,
    ONE_THING,
    SEATS,
    SURFACES,
    TABLES,
    is_known,
    is_plural,
    singular_noun,
)
from ..phrases import describe
from .frames import SemanticFrame
from .openings import HOLDERS, holds_things
from .syntax import NounPhrase, PlacePhrase, destination_near
from .verbs import POSTURES

_ON_THE_FLOOR = LEGGED | {"bin", "can"}
_CARRIERS = ("cart", "trolley", "dolly", "wagon", "pallet", "tray")
_SEATS, _TOPS = ("chair", "armchair", "stool"), ("table", "desk", "counter", "shelf")
_OPENED = {"door", *HOLDERS}
_OPPOSITES = ({"left_of", "right_of"}, {"in_front_of", "behind"})


@dataclass
class Discourse:
    """What has been mentioned so far, in the order of the words."""

    things: list[NounPhrase] = field(default_factory=list)
    """The objects last handled."""
    place: PlacePhrase | None = None
    """The last destination."""
    walked: bool = False
    """Whether that was a walk's."""
    handled: list[NounPhrase] = field(default_factory=list)
    placed: list[NounPhrase] = field(default_factory=list)
    """The objects that went to the last destination."""
    meant: NounPhrase | None = None
    """What "it" last stood for as a landmark."""

    held: list[NounPhrase] = field(default_factory=list)
    """What was picked up and is not yet put down."""
    whereabouts: PlacePhrase | None = None
    """Where the person has gone since, as a place to put something down."""

    opened: list[NounPhrase] = field(default_factory=list)
    """What "it" stands for when it is opened or closed: what last was, or has been walked to or filled since."""
    at_opened: bool = False
    """Whether no other place has been named since, so that "in it" and "out of it" mean that too."""

    def note(self, frame: SemanticFrame) -> None:
        things, place = frame.things, frame.place
        if ACTIONS[frame.action].works_joint:
            self.opened, self.at_opened = things, True
            return
        if place and place.things[0].head in _OPENED and (place.relation == "in" or not things):
            self.opened, self.at_opened = list(place.things), True
        elif place and (not things or place.relation == "in"):
            self.at_opened = False
        self.held = [one for one in self.held if one not in things] + (things if frame.keeps_hold else [])
        if place and frame.action != "look":
            self.whereabouts = destination_near(place.things[0]) if frame.action in POSTURES else place
        elif frame.keeps_hold:
            self.whereabouts = None
        self.things, self.place, self.walked = things or self.things, place or self.place, not things
        self.placed = things if place else self.placed
        self.handled += [thing for thing in things if thing not in self.handled]

    def objects(self, said: list[NounPhrase], verb: str, relation: str) -> list[NounPhrase]:
        """One noun phrase for each object to be moved, with pronouns resolved and "two chairs" counted out."""
        found: list[NounPhrase] = []
        for thing in said:
            if thing.noun == "it":
                found.append(self._it(verb, relation))
            elif thing.noun == "them":
                found += self.opened if verb in ("open", "close") and len(self.opened) > 1 else self._them()
            elif held := [one for one in self.held if (thing.determiner, str(thing)) == ("the", one.noun)]:
                found.append(held[-1])
            else:
                found += self._counted(self._spelt_out(thing, found), found)
        return found

    def destination(
        self, place: PlacePhrase, things: list[NounPhrase], verb: str, also: bool, gapped: bool = False
    ) -> PlacePhrase:
        """The place with its pronouns resolved. `things` are the objects that go there."""
        source = things[0].modifiers[-1] if things and things[0].modifiers else None
        for earlier in filter(None, (source, self.place)):
            if {earlier.relation, place.relation} in _OPPOSITES and place.things[0].noun == "it":
                return replace(place, things=earlier.things)  # "from behind the sofa to in front of it"
        if place.things[0].noun == "there":  # "under there"
            if not self.place or self.place.relation != place.relation:
                raise ParseError(f"no earlier step says what {str(place)!r} means; name the landmark")
            return replace(place, things=self.place.things)
        if place.role == "side":
            raise ParseError(f"{place.words!r} needs a landmark, as in 'to the left of the sofa'")
        if place.present and place.things[0].noun in (one.noun for one in self.placed):
            raise ParseError(f"'where {place.things[0].noun} is' may mean before or after it is moved; say 'near' it")
        landmarks: list[NounPhrase] = []
        for landmark in place.things:
            if landmark.noun == "it" and self._means_opened(place.relation):
                landmarks.append(_sole_antecedent(self.opened))
            elif landmark.noun == "it":
                again = self._again(place.relation, things, gapped)
                self.meant = _sole_antecedent(again or self._landmarks(place.relation, things, verb, also))
                landmarks.append(self.meant)
            elif landmark.noun == "them" and verb == "look":
                landmarks.append(_sole_antecedent(self._them()))
            elif landmark.noun == "them":
                landmarks += self._pair(place, things)
            else:
                landmarks.append(self._spelt_out(landmark, [*things, *landmarks], is_landmark=True))
        return replace(place, things=tuple(landmarks))

    def _means_opened(self, relation: str) -> bool:
        """Nothing goes in a room's door."""
        if relation in ("in", "source"):
            return self.at_opened and any(holds_things(one.noun.split()) for one in self.opened)
        return self.at_opened and not (self.things or self.place)

    def _spelt_out(self, thing: NounPhrase, beside: list[NounPhrase], is_landmark: bool = False) -> NounPhrase:
        """Resolves "one" in "the big one", and any pronoun in the modifiers."""
        *qualities, last = thing.noun.split()
        noun = thing.noun
        if last in ("one", "ones"):
            kinds = self._kinds(beside, is_landmark)
            if len({one.head for one in kinds}) != 1 or last == "ones" or not all(map(is_known, qualities)):
                raise ParseError(
                    f"{str(thing)!r} does not say what kind of object is meant; use its noun, such as 'chair'"
                )
            kind = describe(kinds[0].noun).noun
            kind = kinds[0].head if any(map(str.isdigit, kind)) else singular_noun(kind) if is_plural(kind) else kind
            noun = " ".join([*qualities, kind])
        return replace(
            thing,
            noun=noun,
            modifiers=tuple(self.destination(modifier, [thing], "", False) for modifier in thing.modifiers),
        )

    def _kinds(self, beside: list[NounPhrase], is_landmark: bool) -> list[NounPhrase]:
        """The candidate antecedents of "the big one". Those that had a modifier themselves come first."""
        landmarks = list(self.place.things) if self.place else []
        earlier = landmarks if self.walked else [*self.things[-1:], *landmarks]
        rivals = [*beside[-1:], *earlier]
        told = list(filter(_is_told_apart, rivals))
        if is_landmark:
            sources = [one for thing in beside[-1:] for modifier in thing.modifiers for one in modifier.things]
            return list(filter(_is_told_apart, sources)) or [*(told or rivals), *sources]
        return rivals[:1] if not told or rivals[0] in told else [rivals[0], *told]

    def _again(self, relation: str, moved: list[NounPhrase], gapped: bool) -> list[NounPhrase]:
        """A second "it" goes on meaning the first one's thing: "put the vase on it and the bin beside it"."""
        if not self.meant or not self.place or self.place.things != (self.meant,) or self.meant in moved or self.walked:
            return []
        rivals = [thing for thing in self.things if thing not in moved]
        if relation in ("on", "under"):
            if not gapped:
                return []
            rivals = [
                thing for thing in rivals if thing.head in (SURFACES | CONTAINERS if relation == "on" else LEGGED)
            ]
        elif gapped or (self.place.relation == "on" and moved and moved[0].head in _ON_THE_FLOOR):
            rivals = []
        return [self.meant, *rivals]

    def _counted(self, thing: NounPhrase, beside: list[NounPhrase]) -> list[NounPhrase]:
        if thing.count > 1:
            one = replace(thing, noun=singular_noun(thing.noun), count=1)
            return [one, *(replace(one, determiner="another") for _ in range(thing.count - 1))]
        if is_plural(thing.noun) and thing.determiner in ("other", "another", "a"):
            raise ParseError(f"{str(thing)!r} does not say how many; give a number, or say 'all'")
        if is_plural(thing.noun):
            return [replace(thing, determiner="all")]
        if thing.determiner == "all" and thing.noun not in ONE_THING:
            ending = "" if " of " in thing.noun else "es" if thing.noun.endswith(("x", "ch", "sh", "s")) else "s"
            return [replace(thing, noun=(thing.noun + ending).replace("shelfs", "shelves"))]
        again = thing.determiner == "a" and any(one.noun == thing.noun for one in (*self.handled, *beside))
        return [replace(thing, determiner="another") if again else thing]

    def _it(self, verb: str, relation: str) -> NounPhrase:
        """The antecedent of "it" as an object."""
        if self.opened and verb in ACTIONS and ACTIONS[verb].works_joint:
            return _sole_antecedent(self.opened)
        if self.held and verb in ("put", "carry", "move"):
            return _sole_antecedent(self.held)
        landmarks = self.place.things if self.place else ()
        candidates = self.things
        if self.walked and not (self.things and landmarks and landmarks[0].head in FIXTURES):
            bulky = landmarks and landmarks[0].head in BULKY and verb not in ("push", "pull", "turn")
            candidates = [*landmarks, *self.things] if bulky else list(landmarks)
        elif self.place and self.place.relation == "on" and verb != "put":
            # What stands on a table is not pushed, but the table may be, and a cart is loaded to be moved.
            slid = verb in ("push", "pull") and relation != "under" and landmarks[0].head in FURNITURE - FIXTURES
            if landmarks[0].head in _CARRIERS or (slid and landmarks[0].head not in ("rug", "carpet", "mat")):
                candidates = [*self.things, *landmarks]
        return _sole_antecedent(candidates)

    def _them(self) -> list[NounPhrase]:
        if len(self.held) > 1:
            return self.held
        several = len(self.things) > 1 or any(one.determiner == "all" or one.noun.endswith("s") for one in self.things)
        things = self.things if several else self.handled if len(self.handled) == 2 else []
        if not things:
            raise ParseError("it is unclear which objects 'them' stands for; name them")
        return things

    def _landmarks(self, relation: str, moved: list[NounPhrase], verb: str, also: bool) -> list[NounPhrase]:
        """The candidate antecedents of "it" as a landmark, judged by what could stand on or under what."""
        recent = [*(self.place.things if self.place else ()), *self.things]
        seats = [one for one in recent if one.head in (TABLES if relation == "near" else SEATS)]
        if verb in POSTURES and seats:
            return seats[:1] if self.walked else seats[-1:]
        in_hand = bool(moved) and moved[0] in self.things and moved[0] not in self.placed
        earlier = self.placed if in_hand else self.things
        things = [thing for thing in earlier if thing not in moved and str(thing) not in map(str, moved)]
        if in_hand and moved[0].modifiers:  # "take the box off the table and put it under it"
            return [*moved[0].modifiers[-1].things, *things]
        landmarks = [one for one in self.place.things if one not in moved] if self.place else []
        if not self.place or (things and not landmarks):
            return things
        several = len(things) > 1 or any(thing.determiner == "all" for thing in things)
        if self.walked or not things or several or (also and relation == self.place.relation):
            return landmarks
        if relation in ("on", "under"):
            fit = SURFACES if relation == "on" else LEGGED
            if not all(thing.head in fit for thing in things) and all(one.head in fit for one in landmarks):
                could = relation == "on" and any(thing.head in CONTAINERS for thing in things)
                return [*things, *landmarks] if could else landmarks
            if relation == "on" and things[0].head in _SEATS and landmarks[0].head in _TOPS:
                return [*things, *landmarks]
        elif self.place.relation == "on" and (verb in ("push", "pull") or not moved or moved[0].head in _ON_THE_FLOOR):
            return [*things, *landmarks]
        return things

    def _pair(self, place: PlacePhrase, moved: list[NounPhrase]) -> list[NounPhrase]:
        landmarks = list(self.place.things) if self.place else []
        for pair in (self.things, self.handled, landmarks, [*self.handled, *landmarks]):
            if place.relation == "between" and len(place.things) == 1 and len(pair) == 2 and not set(pair) & set(moved):
                return pair
        raise ParseError(f"it is unclear which objects {str(place)!r} means; name them")


def _is_told_apart(thing: NounPhrase) -> bool:
    return bool(thing.modifiers) or describe(thing.noun).picks or thing.determiner in ("a", "another", "other")


def _sole_antecedent(candidates: list[NounPhrase]) -> NounPhrase:
    if not candidates:
        raise ParseError("nothing before 'it' says what it stands for; name the object")
    if len(candidates) > 1 or candidates[0].determiner == "all":
        names = " and ".join(repr(str(one)) for one in candidates[:4])
        raise ParseError(f"'it' may stand for any of {names}; name the one that is meant")
    return candidates[0]
