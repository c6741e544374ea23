"""The further people of a task from `populate --people`. Each takes the next drawn task that can be planned."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from ..core.steps import Step
from ..errors import ImpossibleError
from ..pipeline.people import together
from ..pipeline.request import PlannedRequest, Request
from ..pipeline.run import joined_by
from .wording import sentence_for

DRAWS_EACH = 6
"""So many tasks are drawn for each further person."""
Steps = tuple[Step, ...]


class TooCrowdedError(ImpossibleError):
    CAUSE = "too few of the tasks drawn for the further people could be planned"


def spare_tasks(first: Steps, drawn: Iterable[Steps], people: int) -> tuple[Steps, ...]:
    return tuple(islice((steps for steps in drawn if _go_together(first, steps)), DRAWS_EACH * (people - 1)))


def with_further_people(planned: PlannedRequest, spares: Sequence[Steps], people: int) -> PlannedRequest:
    """Raises `TooCrowdedError` if the spare tasks run out."""
    taken = list[Steps]()
    for steps in spares:
        if len(planned.people) < people and all(_go_together(steps, other) for other in taken):
            options = planned.options.of_person(len(planned.people))
            with suppress(ImpossibleError):
                *before, new = joined_by(planned, Request("", planned.scene, options, steps=steps, quick=True)).people
                sentence, exact = sentence_for(steps, new.scene, Random(options.seed))
                planned = PlannedRequest.of([*before, replace(new, instruction=sentence)])
                parser = planned.parser | {"ambiguous": planned.parser["ambiguous"] or not exact}
                also = (*planned.options.also, sentence)
                planned = replace(planned, parser=parser, options=replace(planned.options, also=also))
                taken.append(steps)
    if len(planned.people) < people:
        raise TooCrowdedError(f"Tasks were found for only {len(planned.people)} of the {people} people.")
    return together(planned.people) if planned.others else planned


def _go_together(first: Steps, second: Steps) -> bool:
    """Neither moves a thing that the other names."""
    moved = [{step.object for step in steps if step.object} for steps in (first, second)]
    named = [{name for step in steps for name in (step.object, *step.landmarks)} for steps in (first, second)]
    return first != second and moved[0].isdisjoint(named[1]) and moved[1].isdisjoint(named[0])
