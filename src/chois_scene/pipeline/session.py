"""A run that grows by one instruction at a time, with the scene and the model kept loaded."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from ..core.steps import MOST_STEPS, Step
from ..errors import ImpossibleError, InputError
from ..interaction.weights import Model
from ..io.destination import Destination, unused_folder
from ..io.runs.replay import Replay, load_replay
from ..io.runs.stored import RECORD, Run
from ..language import grammar
from ..language.simultaneous import by_person
from ..options import GenerationConfig, Options
from ..planning.furnishing import furnishings
from ..progress import Report, silent
from ..scenes.additions import parse_addition
from ..scenes.scene import Scene
from .animation import Animation
from .parsing import steps_in
from .pointing import DEICTIC, PointedAt, at_places, with_landmark
from .request import PlannedRequest, Request
from .run import animate, plan
from .timing import Timings
from .writing import write_run

ALONE = "A take that grows by typed instructions has one person. For more, use `run`."


@dataclass(frozen=True)
class Draft:
    """The whole run so far, up to the end of some instruction."""

    planned: PlannedRequest
    timings: Timings
    instruction: str = ""
    """The last one."""
    parsed: str = ""
    """All of them, with a landmark for each place that was pointed at."""


class Session:
    """Drafts are run folders in `scratch`. A step that has been sampled is never sampled again."""

    def __init__(
        self, scene: Scene, options: Options, generation: GenerationConfig, model: Model, scratch: Path
    ) -> None:
        additions, rng = [parse_addition(text) for text in options.add], np.random.default_rng(options.seed)
        self.scene, self._added = next(furnishings(scene, additions, rng, start=options.start))
        self._options, self._generation, self._model, self._scratch = options, generation, model, scratch
        self.drafts, self.replays, self._animations = list[Draft](), list[Replay](), list[Animation]()
        self._undone, self._places = list[tuple[Draft, Replay, Animation]](), dict[str, PointedAt]()

    @property
    def undone(self) -> list[Draft]:
        """What can be redone, the next last."""
        return [draft for draft, _, _ in self._undone]

    @property
    def steps_done(self) -> int:
        return len(self.drafts[-1].planned.plan.steps) if self.drafts else 0

    def warm_up(self) -> None:
        """Makes a short motion and drops it, so that the first instruction finds the scene and the model ready."""
        options, wait = replace(self._options, add=()), Step("wait", None, None, (), seconds=1.0)
        with suppress(ImpossibleError, InputError):  # which that instruction will report
            planned = plan(Request("", self.scene, options, steps=[wait], body=self._generation.body))
            animate(Animation(planned, self._model, self._generation))

    def plan(self, instruction: str, progress: Report = silent, pointed: PointedAt | None = None) -> Draft:
        """The run so far, and after it the instruction. Raises `InputError` or `ImpossibleError`."""
        if by_person(instruction)[1:]:
            raise InputError(ALONE)
        last = self.drafts[-1].planned if self.drafts else None
        timings = Timings(self.drafts[-1].timings if self.drafts else {})
        said = _joined([last.instruction, instruction]) if last else instruction
        earlier = self.drafts[-1].parsed if self.drafts else ""
        with timings.of("planning"):
            words, notes = self._with_places(instruction, pointed)
            steps, parser = self._steps_in(words, earlier)
            steps, goals = at_places(steps, self._places)
            if any(one.partner is not None for one in steps):
                raise InputError(ALONE)
            if self.steps_done + len(steps) > MOST_STEPS:
                raise InputError(f"A take has at most {MOST_STEPS} steps. Save this one, or undo some of it.")
            options, after = replace(self._options, add=()), last.plan.steps if last else ()
            request = Request(said, self.scene, options, steps=steps, goals=goals, after=after)
            new = plan(replace(request, body=self._generation.body), progress)
        missed = [f"Could not do {one}." for one in new.plan.left_out]
        warnings = tuple(dict.fromkeys((*(last.plan.warnings if last else ()), *notes, *new.plan.warnings, *missed)))
        if len(new.plan.steps) == self.steps_done:
            raise ImpossibleError(f"There is nothing to do. {[*new.plan.warnings, *missed][-1]}")
        left_out = (*(last.plan.left_out if last else ()), *new.plan.left_out)
        parsed = _joined([earlier, words]) if earlier else words
        whole = replace(new.plan, added=self._added, warnings=warnings, left_out=left_out)
        return Draft(replace(new, options=self._options, parser=parser, plan=whole), timings, instruction, parsed)

    def perform(self, draft: Draft, progress: Report = silent) -> Replay:
        """Makes the motion of a draft from `plan`, which then is the run so far."""
        with draft.timings.of("motion"):
            if self._animations:
                animation = animate(self._animations[-1].continued(draft.planned, progress))
            else:
                generation = replace(self._generation, pictures=False)
                animation = animate(Animation(draft.planned, self._model, generation, progress))
        run = write_run(animation, Destination(self._scratch / uuid4().hex, RECORD), draft.timings)
        self.replays.append(replace(load_replay(run.folder), find_scene=lambda: self.scene))
        self.drafts.append(replace(draft, planned=replace(draft.planned, plan=animation.plan)))
        self._animations.append(animation)
        self._undone.clear()
        return self.replays[-1]

    def undo(self) -> None:
        if self.drafts:
            self._undone.append((self.drafts.pop(), self.replays.pop(), self._animations.pop()))

    def redo(self) -> None:
        """Puts back what was last undone, unless another instruction has been performed since."""
        if self._undone:
            draft, replay, animation = self._undone.pop()
            self.drafts.append(draft)
            self.replays.append(replay)
            self._animations.append(animation)

    def save(self, parent: Path, progress: Report = silent) -> Run:
        """The run so far, as a new run folder in `parent`."""
        last, animation = self.drafts[-1], copy(self._animations[-1])
        animation.generation, animation.progress = self._generation, progress
        destination = Destination(unused_folder(parent, last.planned.instruction), RECORD)
        return write_run(animation, destination, Timings(last.timings))

    def _with_places(self, instruction: str, pointed: PointedAt | None) -> tuple[str, list[str]]:
        """The words to parse, and any warning. A "there" that follows a place in the same instruction means that."""
        if not (word := DEICTIC.search(instruction)):
            return instruction, []
        follows = word[1].lower() == "there" and re.search(r"\b(and|then)\b|[,;.]", instruction[: word.start()])
        with suppress(InputError):
            if follows or not pointed:
                grammar.parse(instruction)
                return instruction, []
        if pointed:
            self._places[name := f"spot_{len(self._places) + 1}"] = pointed
            return with_landmark(instruction, name), []
        if word[1].lower() == "here" or not self.drafts:
            raise InputError(f"To say where {word[1]!r} is, first click the floor or a surface.")
        return instruction, ["No place is marked, so 'there' was taken for the last destination."]

    def _steps_in(self, instruction: str, earlier: str) -> tuple[Sequence[Step], dict[str, Any]]:
        """Words that mean nothing alone, such as "put it on the table", are read after the earlier ones."""
        points = any(name in instruction for name in self._places)
        options = replace(self._options, llm=None) if points else self._options

        def read(words: str) -> tuple[Sequence[Step], dict[str, Any]]:
            return steps_in(words, options, lambda: self.scene, ())

        try:
            return read(instruction)
        except InputError as alone:
            error = alone
        if earlier and options.llm is None:
            try:
                (before, _), (both, parser) = read(earlier), read(_joined([earlier, instruction]))
                if both[: len(before)] == before != both:
                    return both[len(before) :], parser
            except InputError as together:
                error = together if "nothing before" in str(error) else error
        raise InputError(str(error).replace("or give --goal", "or click a place and say 'here'"))


def _joined(sentences: Sequence[str]) -> str:
    return ". ".join(sentence.strip().rstrip(".!") for sentence in sentences)
