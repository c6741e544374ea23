"""What a phrase means in the light of earlier steps: "the chair" again, "another chair", "all chairs"."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..language.phrases import describe
from ..motion.steps import Name, Step
from ..scenes.scene import Instance, Scene
from .grounding import ground, matches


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


def recalled(step: Step, scene: Scene, earlier: Sequence[Mention]) -> Step:
    """The step with names for whatever earlier steps have settled."""
    landmarks: list[str] = []
    thing = step.object and _recalled(step.object, scene, earlier, ())
    for phrase in step.landmarks:
        taken = [name for name in (thing, *landmarks) if isinstance(name, Name)]
        landmarks.append(_recalled(phrase, scene, earlier, taken))
    return replace(step, object=thing, landmarks=tuple(landmarks))


def _recalled(phrase: str, scene: Scene, earlier: Sequence[Mention], taken: Collection[str]) -> str:
    if isinstance(phrase, Name) or not earlier:
        return phrase
    said = describe(phrase)
    if said.other:
        other = Other(phrase)
        moved = {one.name for one in _meant(said.noun, scene, earlier) if one.moved}
        other.used = frozenset(moved or {one.name for one in earlier})
        return other
    if said.picks or said.every:
        return phrase
    meant = [one for one in _meant(said.noun, scene, earlier) if one.name not in taken]
    return Name(max(reversed(meant), key=lambda one: one.moved).name) if meant else phrase


def _meant(noun: str, scene: Scene, earlier: Sequence[Mention]) -> list[Mention]:
    closest = {one.name for group in matches(noun, scene.storey)[:1] for one in group}
    return [one for one in earlier if one.noun == noun or one.name in closest]


def candidates(phrase: str, scene: Scene, besides: Collection[Instance] = ()) -> list[list[Instance]]:
    """As `ground`, for a recalled phrase."""
    if not isinstance(phrase, Other):
        return ground(phrase, scene, besides)
    used = [scene[name] for name in phrase.used]
    groups = [[one for one in group if one not in used] for group in ground(str(phrase), scene, [*besides, *used])]
    if not any(groups):
        raise InputError(f"There is no {describe(phrase).noun!r} besides those that earlier steps have used.")
    return [group for group in groups if group]
