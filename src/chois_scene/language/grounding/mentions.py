"""What a phrase means in the light of earlier steps: "the chair" again, "another chair", "all chairs"."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ...core.steps import Name, Step
from ...errors import InputError
from ...scenes.scene import Instance, Scene
from ..phrases import describe
from .matching import ground, matches, names_a_room
from .room_phrases import listed, rooms_called, rooms_for


@dataclass(frozen=True)
class Mention:
    noun: str
    name: str
    moved: bool


class Other(str):
    """A phrase that may not mean any of the instances that are `used`."""

    used: frozenset[str]


def mentions_in(asked: Step, done: Step) -> list[Mention]:
    """The instance that each phrase of a step was taken for."""
    pairs = zip((*asked.landmarks, asked.object), (*done.landmarks, done.object))
    return [Mention(describe(phrase).noun, name, name == done.object) for phrase, name in pairs if phrase and name]


def into_rooms(step: Step, scene: Scene) -> Step:
    """With the relation `in` where a step goes to a room. Raises `InputError` where a room cannot have its part."""
    if step.object and names_a_room(step.object, scene):
        raise InputError(f"{step.object!r} is a room, and only things can be moved.")
    rooms = [phrase for phrase in step.landmarks if names_a_room(phrase, scene)]
    if step.relation == "in" and not rooms:
        noun = describe(step.landmarks[0]).noun
        if not rooms_called(noun, scene):
            if step.object:
                return step
            raise InputError(f"{noun!r} is not a room, and nobody can walk into a thing. {listed(scene)}")
        name = rooms_for(noun.casefold(), scene)[0].name  # a thing has the same name
        return replace(step, landmarks=(Name(name),))
    if rooms and step.relation in ("near", "on"):
        return replace(step, relation="in")
    if rooms and step.relation not in ("in", "facing", "between"):
        raise InputError(f"{rooms[0]!r} is a room, which has no sides. Say 'to' or 'into', or name a thing in it.")
    return step


def recalled(step: Step, scene: Scene, earlier: Sequence[Mention]) -> Step:
    """The step with names for whatever earlier steps have settled. A phrase means the last instance that fits it."""
    phrases, nouns = [*filter(None, [step.object]), *step.landmarks], {one.noun for one in earlier}
    # Words that were used before have first claim on their instance, and "other" is other than all the rest.
    for k in sorted(range(len(phrases)), key=lambda k: (describe(phrases[k]).other, phrases[k] not in nouns)):
        phrases[k] = recalled_phrase(phrases[k], scene, earlier, [name for name in phrases if isinstance(name, Name)])
    return replace(step, object=step.object and phrases.pop(0), landmarks=tuple(phrases))


def recalled_phrase(phrase: str, scene: Scene, earlier: Sequence[Mention], taken: Collection[str] = ()) -> str:
    if isinstance(phrase, Name) or not earlier:
        return phrase
    said = describe(phrase)
    alike = {one.name for group in matches(said.noun, scene.storey)[:1] for one in group}
    meant = [one for one in earlier if one.noun == said.noun or one.name in alike]
    if said.other:
        other = Other(phrase)
        used = {one.name for one in meant if one.moved} or {one.name for one in meant}
        if meant and alike <= used and not phrase.startswith("another"):  # "the other" of two that have both been used
            used = alike.intersection(taken) or {meant[-1].name}
        other.used = frozenset(used)
        return other
    if said.picks or said.every:
        return phrase
    return next((Name(one.name) for one in reversed(meant) if one.name not in taken), phrase)


def candidates(phrase: str, scene: Scene, besides: Collection[Instance] = ()) -> list[list[Instance]]:
    """As `ground`, for a recalled phrase."""
    if isinstance(phrase, Name) and (held := [one for one in scene.carried if one.name == phrase]):
        return [held]
    if not isinstance(phrase, Other):
        return ground(phrase, scene, besides)
    used = [one for one in (*scene.storey, *scene.rooms) if one.name in phrase.used]
    groups = [[one for one in group if one not in used] for group in ground(str(phrase), scene, [*besides, *used])]
    if not any(groups):
        raise InputError(f"There is no {describe(phrase).noun!r} besides those that earlier steps have used.")
    return [group for group in groups if group]
