"""The grounding stage: a step's phrases are checked against the scene, and then offer the planner its candidates."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.steps import Name, Step
from ...errors import ImpossibleError
from ...scenes.scene import Instance, Scene
from ..phrases import describe
from .choice_notes import what_was_taken
from .matching import ground
from .mentions import Mention, candidates, into_rooms, mentions_in, recalled
from .picking import Groups
from .supports import onto_supports


def check_supported(step: Step) -> None:
    """Refuses what no scene allows."""
    if step.relation == "on" and step.action in ("push", "pull"):
        raise ImpossibleError(f"Nothing can be {step.action}ed up onto the {step.landmarks[0]}. Say 'carry' or 'put'.")
    if step.action in ("walk", "start") and step.relation in ("on", "facing"):
        raise ImpossibleError(f"A walk ends on the floor, by its landmark. Say 'walk to the {step.landmarks[0]}'.")


def ground_step(step: Step, scene: Scene) -> Step:
    """With the relation `in` where it goes to a room. Raises `InputError` if the scene has nothing for a phrase."""
    step = into_rooms(onto_supports(step, scene), scene)
    for phrase in filter(None, (step.object, *step.landmarks)):
        ground(describe(phrase).noun if describe(phrase).picks else phrase, scene)
    check_supported(step)
    return step


def one_for_each(step: Step, scene: Scene) -> list[Step]:
    """A step for each instance of "all the chairs". Empty for a step about one thing."""
    if not (step.object and describe(step.object).every):
        return []
    return [replace(step, object=Name(one.name)) for one in ground(step.object, scene)[0]]


@dataclass(frozen=True)
class Referents:
    """What a step's phrases may mean, in the scene as earlier steps have left it.

    "The chair" may fit several instances. They come in groups from the closest match, and the planner takes the
    first with which the step can be done.
    """

    asked: Step
    scene: Scene
    earlier: Sequence[Mention] = ()

    @cached_property
    def step(self) -> Step:
        """With names for whatever earlier steps have settled."""
        return recalled(self.asked, self.scene, self.earlier)

    def objects(self, besides: Collection[Instance] = ()) -> Groups:
        phrase = self.step.object
        return candidates(phrase, self.scene, besides) if phrase else []

    def landmarks(self, besides: Collection[Instance] = ()) -> list[Groups]:
        """For each landmark."""
        phrases = self.step.landmarks
        groups = [candidates(phrase, self.scene, besides) for phrase in phrases]
        if len(groups) == 2 and groups[0] == groups[1] and len(groups[0][0]) == 1:  # "between the chairs", one added
            groups[1] = candidates(phrases[1], self.scene, [*groups[0][0], *besides])
        return groups

    def mentions(self, done: Step) -> tuple[Mention, ...]:
        """For the next step, once this one's instances have been chosen."""
        return (*self.earlier, *mentions_in(self.asked, self._as_named(done)))

    def notes(self, done: Step) -> Iterator[str]:
        return what_was_taken(self.step, self._as_named(done), self.scene)

    def _as_named(self, done: Step) -> Step:
        """With the fridge in place of its door, if it is the fridge that was to be opened."""
        joint = self.scene[done.object].joint if done.object else None
        if joint and joint.parent and any(one.name == joint.parent for group in self.objects() for one in group):
            return replace(done, object=joint.parent)
        return done
