"""What "it", "them" and "the other one" stand for."""

from dataclasses import dataclass, field, replace

from ..nouns import BULKY, CONTAINERS, FIXTURES, FURNITURE, LEGGED, SURFACES, is_known, is_plural, singular_noun
from ..phrases import describe
from ..tables import Unclear
from .parts import Mention, Place

_ON_THE_FLOOR = LEGGED | {"bin", "can"}
_CARRIERS = ("cart", "trolley", "dolly", "wagon", "pallet", "tray")
_SEATS, _TOPS = ("chair", "armchair", "stool"), ("table", "desk", "counter", "shelf")
_OPPOSITES = ({"left_of", "right_of"}, {"in_front_of", "behind"})


@dataclass
class Context:
    """What has been spoken of so far, in the order of the words."""

    things: list[Mention] = field(default_factory=list)
    """Those last handled."""
    place: Place | None = None
    """The last destination."""
    walked: bool = False
    """Whether that was a walk's."""
    handled: list[Mention] = field(default_factory=list)
    placed: list[Mention] = field(default_factory=list)
    """Those that went there."""
    meant: Mention | None = None
    """What "it" last stood for as a landmark."""

    def note(self, things: list[Mention], place: Place | None) -> None:
        self.things, self.place, self.walked = things or self.things, place or self.place, not things
        self.placed = things if place else self.placed
        self.handled += [thing for thing in things if thing not in self.handled]

    def objects(self, said: list[Mention], verb: str, relation: str) -> list[Mention]:
        """One mention for each thing to be moved."""
        found: list[Mention] = []
        for thing in said:
            if thing.noun == "it":
                found.append(self._it(verb, relation))
            elif thing.noun == "them":
                found += self._them()
            else:
                found += self._counted(self._spelt_out(thing, found), found)
        return found

    def destination(self, place: Place, things: list[Mention], verb: str, also: bool, gapped: bool = False) -> Place:
        source = things[0].picks[-1] if things and things[0].picks else None
        if source and {source.relation, place.relation} in _OPPOSITES and place.things[0].noun == "it":
            return replace(place, things=source.things)  # "from behind the sofa to in front of it"
        if self.place and {self.place.relation, place.relation} in _OPPOSITES and place.things[0].noun == "it":
            return replace(place, things=self.place.things)
        if place.things[0].noun == "there":  # "under there"
            if not self.place or self.place.relation != place.relation:
                raise Unclear(f"it is not clear what {str(place)!r} means")
            return replace(place, things=self.place.things)
        if place.role == "side":
            raise Unclear(f"{place.words!r} does not say of what")
        if place.present and place.things[0].noun in (one.noun for one in self.placed):
            raise Unclear(f"'where {place.things[0].noun} is' may mean before or after it is moved")
        landmarks: list[Mention] = []
        for landmark in place.things:
            if landmark.noun == "it":
                self.meant = self._again(place.relation, things, gapped) or self._landmark(
                    place.relation, things, verb, also
                )
                landmarks.append(self.meant)
            elif landmark.noun == "them":
                landmarks += self._pair(place, things)
            else:
                landmarks.append(self._spelt_out(landmark, [*things, *landmarks], is_landmark=True))
        return replace(place, things=tuple(landmarks))

    def _spelt_out(self, thing: Mention, beside: list[Mention], is_landmark: bool = False) -> Mention:
        """With the noun for its "one", and the things for any pronoun among the words that pick it."""
        *qualities, last = thing.noun.split()
        noun = thing.noun
        if last in ("one", "ones"):
            kinds = self._kinds(beside, is_landmark)
            if len({one.head for one in kinds}) != 1 or last == "ones" or not all(map(is_known, qualities)):
                raise Unclear(f"{str(thing)!r} does not say what kind of thing is meant")
            kind = describe(kinds[0].noun).noun
            noun = " ".join([*qualities, singular_noun(kind) if is_plural(kind) else kind])
            if any(map(str.isdigit, kind)):
                noun = " ".join([*qualities, kinds[0].head])
        return replace(
            thing, noun=noun, picks=tuple(self.destination(pick, [thing], "", False) for pick in thing.picks)
        )

    def _kinds(self, beside: list[Mention], is_landmark: bool) -> list[Mention]:
        """What "the big one" may be like. Things that were themselves told from their like come first."""
        landmarks = list(self.place.things) if self.place else []
        earlier = landmarks if self.walked else [*self.things[-1:], *landmarks]
        rivals = [*beside[-1:], *earlier]
        told = list(filter(_is_told_apart, rivals))
        if is_landmark:
            sources = [one for thing in beside[-1:] for pick in thing.picks for one in pick.things]
            return list(filter(_is_told_apart, sources)) or [*(told or rivals), *sources]
        return rivals[:1] if not told or rivals[0] in told else [rivals[0], *told]

    def _again(self, relation: str, moved: list[Mention], gapped: bool) -> Mention | None:
        """A second "it" goes on meaning the first one's thing: "put the vase on it and the bin beside it"."""
        if not self.meant or not self.place or self.place.things != (self.meant,) or self.meant in moved or self.walked:
            return None
        rivals = [thing for thing in self.things if thing not in moved]
        if relation in ("on", "under"):
            if not gapped:
                return None
            rivals = [
                thing for thing in rivals if thing.head in (SURFACES | CONTAINERS if relation == "on" else LEGGED)
            ]
        elif gapped or (self.place.relation == "on" and moved and moved[0].head in _ON_THE_FLOOR):
            rivals = []
        return _only("it", [self.meant, *rivals])

    def _counted(self, thing: Mention, beside: list[Mention]) -> list[Mention]:
        if thing.count > 1:
            one = replace(thing, noun=singular_noun(thing.noun), count=1)
            return [one, *(replace(one, determiner="another") for _ in range(thing.count - 1))]
        if is_plural(thing.noun) and thing.determiner in ("other", "another", "a"):
            raise Unclear(f"{str(thing)!r} does not say how many")
        if is_plural(thing.noun):
            return [replace(thing, determiner="all")]
        if thing.determiner == "all" and thing.noun != "shelves":
            ending = "" if " of " in thing.noun else "es" if thing.noun.endswith(("x", "ch", "sh", "s")) else "s"
            return [replace(thing, noun=(thing.noun + ending).replace("shelfs", "shelves"))]
        again = thing.determiner == "a" and any(one.noun == thing.noun for one in (*self.handled, *beside))
        return [replace(thing, determiner="another") if again else thing]

    def _it(self, verb: str, relation: str) -> Mention:
        landmarks = self.place.things if self.place else ()
        candidates = self.things
        if self.walked and not (self.things and landmarks and landmarks[0].head in FIXTURES):
            candidates = [
                *landmarks,
                *(
                    self.things
                    if landmarks and landmarks[0].head in BULKY and verb not in ("push", "pull", "turn")
                    else ()
                ),
            ]
        elif self.place and self.place.relation == "on" and verb != "put":
            # What stands on a table is not pushed, but the table may be, and a cart is loaded to be moved.
            slid = verb in ("push", "pull") and relation != "under" and landmarks[0].head in FURNITURE - FIXTURES
            if landmarks[0].head in _CARRIERS or (slid and landmarks[0].head not in ("rug", "carpet", "mat")):
                candidates = [*self.things, *landmarks]
        return _only("it", candidates)

    def _them(self) -> list[Mention]:
        several = len(self.things) > 1 or any(thing.determiner == "all" for thing in self.things)
        things = self.things if several else self.handled if len(self.handled) == 2 else []
        if not things:
            raise Unclear("it is not clear which things 'them' stands for")
        return things

    def _landmark(self, relation: str, moved: list[Mention], verb: str, also: bool) -> Mention:
        in_hand = bool(moved) and moved[0] in self.things and moved[0] not in self.placed
        earlier = self.placed if in_hand else self.things
        things = [thing for thing in earlier if thing not in moved and str(thing) not in map(str, moved)]
        if in_hand and moved[0].picks:  # "take the box off the table and put it under it"
            return _only("it", [*moved[0].picks[-1].things, *things])
        landmarks = [one for one in self.place.things if one not in moved] if self.place else []
        if not self.place or (things and not landmarks):
            return _only("it", things)
        several = len(things) > 1 or any(thing.determiner == "all" for thing in things)
        if self.walked or not things or several or (also and relation == self.place.relation):
            return _only("it", landmarks)
        if relation in ("on", "under"):
            fit = SURFACES if relation == "on" else LEGGED
            if not all(thing.head in fit for thing in things) and all(one.head in fit for one in landmarks):
                could = relation == "on" and any(thing.head in CONTAINERS for thing in things)
                return _only("it", [*things, *landmarks] if could else landmarks)
            if relation == "on" and things[0].head in _SEATS and landmarks[0].head in _TOPS:
                return _only("it", [*things, *landmarks])
        elif self.place.relation == "on" and (verb in ("push", "pull") or not moved or moved[0].head in _ON_THE_FLOOR):
            return _only("it", [*things, *landmarks])
        return _only("it", things)

    def _pair(self, place: Place, moved: list[Mention]) -> list[Mention]:
        landmarks = list(self.place.things) if self.place else []
        for pair in (self.things, self.handled, landmarks, [*self.handled, *landmarks]):
            if place.relation == "between" and len(place.things) == 1 and len(pair) == 2 and not set(pair) & set(moved):
                return pair
        raise Unclear(f"it is not clear which things {str(place)!r} means")


def _is_told_apart(thing: Mention) -> bool:
    return bool(thing.picks) or describe(thing.noun).picks or thing.determiner in ("a", "another", "other")


def _only(pronoun: str, candidates: list[Mention]) -> Mention:
    if not candidates:
        raise Unclear(f"nothing before {pronoun!r} says what it stands for")
    if len(candidates) > 1 or candidates[0].determiner == "all":
        raise Unclear(f"{pronoun!r} may stand for any of {' and '.join(repr(str(one)) for one in candidates[:4])}")
    return candidates[0]
