"""A take that grows by one instruction at a time, with the scene and the model kept loaded."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

import numpy as np

from ..core.steps import MOST_STEPS
from ..errors import ImpossibleError, InputError
from ..interaction.weights import load_model
from ..io.destination import Destination, unused_folder
from ..io.runs.replay import Replay, load_replay
from ..io.runs.stored import RECORD, Run
from ..options import GenerationConfig, Options
from ..paths import user_path
from ..planning.adding import parse_addition
from ..planning.task import furnish
from ..progress import Report, silent
from ..scenes.scene import Scene
from .animate import perform, timed
from .parsing import Understood, understand
from .performance import Kept
from .prepare import Prepared, prepare


@dataclass(frozen=True)
class Draft:
    """The whole take so far, up to the end of some instruction."""

    prepared: Prepared
    timings: dict[str, float]
    kept: Kept


class Session:
    """Drafts are run folders in `scratch`. A step that has been sampled is never sampled again."""

    def __init__(self, scene: Scene, options: Options, making: GenerationConfig, scratch: Path) -> None:
        additions, rng = [parse_addition(text) for text in options.add], np.random.default_rng(options.seed)
        self.scene, self._added = furnish(scene, additions, (), rng, kept_free=[*filter(None, [options.start])])
        self._model = load_model(None if making.model is None else user_path(making.model), making.device)
        self._options, self._making, self._scratch = options, making, scratch
        self.drafts, self.replays = list[Draft](), list[Replay]()

    @property
    def steps_done(self) -> int:
        return len(self.drafts[-1].prepared.plan.steps) if self.drafts else 0

    def plan(self, instruction: str, progress: Report = silent) -> Draft:
        """The take so far, and after it the instruction. Raises `InputError` or `ImpossibleError`."""
        last, timings = (self.drafts[-1].prepared, dict(self.drafts[-1].timings)) if self.drafts else (None, {})
        said = _joined([last.instruction, instruction]) if last else instruction
        with timed(timings, "planning"):
            understood = self._understood(instruction, last.instruction if last else "")
            if self.steps_done + len(understood.steps) > MOST_STEPS:
                raise InputError(f"A take has at most {MOST_STEPS} steps. Save this one, or undo some of it.")
            options, after = replace(self._options, add=()), last.plan.steps if last else ()
            new = prepare(said, self.scene, options, progress, understood.steps, after=after)
        warnings = tuple(dict.fromkeys((*(last.plan.warnings if last else ()), *new.plan.warnings)))
        if len(new.plan.steps) == self.steps_done:
            raise ImpossibleError(f"There is nothing to do. {new.plan.warnings[-1]}")
        plan = replace(new.plan, added=self._added, warnings=warnings)
        kept = Kept(plan, list(self.drafts[-1].kept.attempts) if last else [])
        return Draft(replace(new, options=self._options, parser=understood.parser, plan=plan), timings, kept)

    def perform(self, draft: Draft, progress: Report = silent) -> Replay:
        """Makes the motion of a draft from `plan`, which then is the take so far."""
        destination, making = Destination(self._scratch / uuid4().hex, RECORD), replace(self._making, pictures=False)
        run = perform(draft.prepared, self._model, making, destination, draft.timings, progress, draft.kept)
        self.replays.append(replace(load_replay(run.folder), find_scene=lambda: self.scene))
        self.drafts.append(replace(draft, prepared=replace(draft.prepared, plan=draft.kept.plan)))
        return self.replays[-1]

    def undo(self) -> None:
        del self.drafts[-1:], self.replays[-1:]

    def save(self, parent: Path, progress: Report = silent) -> Run:
        """The take so far, as a new run folder in `parent`."""
        last = self.drafts[-1]
        destination = Destination(unused_folder(parent, last.prepared.instruction), RECORD)
        return perform(last.prepared, self._model, self._making, destination, dict(last.timings), progress, last.kept)

    def _understood(self, instruction: str, earlier: str) -> Understood:
        """Words that mean nothing alone, such as "put it on the table", are read after the earlier ones."""

        def read(words: str) -> Understood:
            return understand(words, self._options, lambda: self.scene, ())

        try:
            return read(instruction)
        except InputError:
            with suppress(InputError):
                if earlier and self._options.llm is None:
                    before, both = read(earlier).steps, read(_joined([earlier, instruction]))
                    if both.steps[: len(before)] == before != both.steps:
                        return replace(both, steps=both.steps[len(before) :])
            raise


def _joined(sentences: Sequence[str]) -> str:
    return ". ".join(sentence.strip().rstrip(".!") for sentence in sentences)
