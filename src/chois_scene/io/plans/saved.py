"""A plan as the start of a run: where its files are, and what it says of the options."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from ...core.plan import Plan
from ...core.world import Addition
from ...errors import prefixed
from ...options import Options
from ...paths import PathLike, user_path
from ...planning.orders import Order
from ...scenes.additions import named_addition
from ...scenes.house import GENERATED
from ...scenes.scene import FIRST_READER, READER
from ..relocation import relocated
from ..runs.stored import PLAN, RECORD
from .edits import orders_of
from .reading import read_document, validated
from .schema import PlanFile, Pose, Stance
from .stamps import instruction_stamp
from .writing import RecordedPlan


@dataclass(frozen=True)
class SavedPlan:
    file: PlanFile
    folder: Path = Path()
    title: str = "The plan"
    """What messages call it."""

    @classmethod
    def read(cls, source: PathLike | RecordedPlan | dict[str, Any]) -> "SavedPlan":
        """A path may also be a folder that `plan` or `run` wrote."""
        if isinstance(source, RecordedPlan | dict):
            with prefixed(cls.title):
                return cls(validated(source.to_json() if isinstance(source, RecordedPlan) else source))
        path = user_path(source)
        if os.path.isdir(path):  # noqa: PTH112 (which raises nothing)
            path /= RECORD if (path / RECORD).exists() and not (path / PLAN).exists() else PLAN
        with prefixed(str(path)):
            return cls(validated(relocated(read_document(path), path.parent)), path.parent, str(path))

    def edited(self, options: Options, pace: float | None = None) -> "SavedPlan":
        """`pace` is the person's own, for the steps that have no speed."""
        file = self.file.model_copy(deep=True)
        if options.start:
            file.start = Stance(position=list(options.start[:2]), heading=next(iter(options.start[2:]), None))
        if options.goal:
            ([one for one in file.steps if not one.idle] or file.steps)[-1].goal = Pose(position=list(options.goal))
        file.height = options.height or file.height
        for step in file.steps:
            step.speed = options.speed or step.speed or pace
            step.hands = cast(Any, options.hands) if options.hands and step.object else step.hands
        return replace(self, file=file)

    @property
    def others(self) -> list["SavedPlan"]:
        """Each further person's, as if they were alone."""
        files = (self.file.model_copy(update={**dict(one), "added": [], "also": []}) for one in self.file.also)
        return [replace(self, file=file, title=f"{self.title}: `also[{k}]`") for k, file in enumerate(files)]

    @property
    def scene(self) -> str:
        given, was = self.file.scene, self.file.scene_path
        if GENERATED.fullmatch(given) and not was:
            return given
        return self._found(given, *([Path(was)] if was and Path(was).name == Path(given).name else []))

    def _found(self, given: str, *last: Path) -> str:
        places = self.folder / user_path(given), user_path(given), *last
        return next((str(place) for place in places if os.path.lexists(place)), given)

    @property
    def options(self) -> Options:
        given = self.file.options
        reading = given.reading(FIRST_READER if self._generated else READER)
        reading["labels"] = self._found(given.labels) if given.labels else None
        with prefixed(f"{self.title}: `options.planner`"):
            return Options.checked(seed=self.file.seed, planner=given.planner, **reading)

    @property
    def _generated(self) -> bool:
        """Whether the product wrote it, however it has been edited since. Nobody writes these keys by hand."""
        marks = {"warnings", "parser", "stamp", "written_in"} & self.file.model_fields_set
        return bool(marks) or any(step.stamp or step.grasp for step in self.file.steps)

    @property
    def start(self) -> tuple[float, ...] | None:
        start = self.file.start
        return (*start.position, *([] if start.heading is None else [start.heading])) if start else None

    @property
    def additions(self) -> list[Addition]:
        additions = []
        for number, added in enumerate(self.file.added):
            with prefixed(f"{self.title}: `added[{number}].object`"):
                additions.append(added.placed(named_addition(added.name or "", added.object, self.folder)))
        return additions

    def instruction_for(self, plan: Plan) -> str:
        """The plan's own sentence, unless that was written for other steps than it now has."""
        said = self.file.instruction
        (words, steps), (words_now, steps_now) = (
            stamp.partition("-")[::2] for stamp in (self.file.stamp or "", instruction_stamp(said, plan))
        )
        outdated = words == words_now and steps != steps_now
        return said if said and not outdated else ", then ".join(str(one.step) for one in plan.steps if not one.idle)

    def orders(self, names: Collection[str]) -> list[Order]:
        return orders_of(self.file, names)
