"""A plan's motion so far. Each step goes on from the one before, in the scene as that one left it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from jaxtyping import Bool
from numpy import ndarray as Array

from ..body.people import body_of
from ..characters.loading import own_body
from ..checks.limits import FINAL_LIMITS, apply_limits, overall
from ..core.plan import Plan
from ..core.steps import person_name
from ..io.runs.recording import RecordedStep, tracks_of
from ..io.runs.stored import Tracks
from ..options import GenerationConfig
from ..progress import Report, silent
from .company import Company, Performance
from .people import about, role_of, together, with_plan
from .request import PlannedRequest
from .takes import Take

if TYPE_CHECKING:
    from ..interaction.weights import Model


class Animation:
    def __init__(
        self, planned: PlannedRequest, model: "Model", generation: GenerationConfig, progress: Report = silent
    ) -> None:
        self.request, self.model, self.progress = planned.people[0], model, progress
        self.generation = generation if planned.method.cleanup else replace(generation, cleanup=False)
        self.plan = replace(self.request.plan, traits=None) if generation.body else self.request.plan
        """As it is being performed: a step that was planned again may have changed it."""
        self.body = own_body(generation.body) if generation.body else body_of(self.plan.traits, self.plan.height_m)
        self.scene, self.state = planned.scene, planned.state
        self.last: Take | None = None
        self.sampled = self.cleaned = tuple[RecordedStep, ...]()
        self._seams, self._by_step = list[int](), list[dict[str, Any]]()
        self._tracks: Tracks | None = None
        self.number, self._people = 0, [self] if planned.others else []
        for number, other in enumerate(planned.others, 1):
            own = Animation(other, model, replace(generation, body=None), about(number, progress))
            own.number, own._people = number, self._people
            self._people.append(own)

    @property
    def people(self) -> list["Animation"]:
        """Everybody in the run, from the first person on."""
        return self._people or [self]

    @property
    def others(self) -> list["Animation"]:
        return [one for one in self.people if one is not self]

    @property
    def before(self) -> list["Animation"]:
        """Their motion is made by the time that this one's is begun, but for their last idling."""
        return self.people[: self.number]

    @property
    def planned(self) -> PlannedRequest:
        """This person's, as it is being performed."""
        return replace(self.request, plan=self.plan)

    @property
    def tracks(self) -> Tracks:
        """Of the steps that are done, and the things that this person moves."""
        self._tracks = self._tracks or tracks_of(self.cleaned, self._done, self.request.scene, self.body.skeleton)
        return self._tracks

    @property
    def company(self) -> Company:
        """Everybody who has any motion yet."""
        made = {one.number: Performance(one._done, one.body, one.tracks) for one in self.people if one.steps_done}
        return Company(made, self.people[0].request.scene)

    @property
    def _done(self) -> Plan:
        return replace(self.plan, steps=self.plan.steps[: self.steps_done])

    @property
    def busy_steps(self) -> int:
        return len(role_of(self.planned).busy.steps)

    def fits_the_others(self, plan: Plan) -> bool:
        """Whether this person could follow another plan."""
        return not self.others or bool(with_plan([one.planned for one in self.people], self.number, plan))

    def make_equally_long(self) -> None:
        self._take_up(together([one.planned for one in self.people]).people)

    def _take_up(self, people: Sequence[PlannedRequest]) -> None:
        for one, planned in zip(self.people, people):
            one.request, one.plan = planned, planned.plan
            one.scene = one.scene if one.steps_done else planned.scene

    def continued(self, planned: PlannedRequest, progress: Report) -> "Animation":
        """A copy, for a longer plan that begins with the steps that are done."""
        longer = copy(self)
        longer.request, longer.plan, longer.progress = planned, planned.plan, progress
        return longer

    @property
    def steps_done(self) -> int:
        return len(self._by_step)

    @property
    def may_retry(self) -> bool:
        """Without the clean-up, or with a model that ignores the plan, no take is expected to keep the limits."""
        return self.generation.cleanup and self.model.animator.keeps_to_plan

    def report(self, stage: str, done: int, total: int) -> None:
        count = len(self.plan.steps)
        self.progress(f"Step {self.steps_done + 1} of {count}: {stage}" if count > 1 else stage, done, total)

    def add(self, take: Take, takes: int = 1, planned_again: int = 0) -> None:
        """Records the next step's best take of `takes`, and the plan that it was made for."""
        take = take.raised(self.scene.level_m)
        if self.others and take.plan is not self.plan:
            self._take_up(with_plan([one.planned for one in self.people], self.number, take.plan) or ())
        self.last, self.plan, self._tracks, timeline = take, take.plan, None, take.planned.timeline
        first, lead_frames = self.plan.first_frames[self.steps_done], len(take.motion) - len(timeline)
        self.sampled = (*self.sampled, RecordedStep.of(take.whole(take.sampled), first, lead_frames))
        self.cleaned = (*self.cleaned, RecordedStep.of(take.whole(take.motion), first, lead_frames))
        self._seams = [*self._seams, *(first - lead_frames + seam for seam in take.seams)]
        counts = {"takes": takes, "planned_again": planned_again}
        measures = {"after_sampling": take.after_sampling, "after_cleanup": take.after_cleanup}
        self._by_step = [*self._by_step, counts | measures]
        self.state = self.state.after(timeline)
        if self.model.animator.keeps_to_plan:
            self.scene = self.scene.at(self.state)
        else:
            for name, track in take.motion.tracks.items():
                self.scene = self.scene.with_moved(name, track[-1])

    def to_json(self) -> dict[str, Any]:
        """Its part of `run.json`. With several people, each check is of the one who does worst in it."""
        if not self.others:
            return self._own_json({})
        people = [one._own_json(touches) for one, touches in zip(self.people, self.company.touches_by_person())]
        checks = [check | {"person": person_name(k)} for k, one in enumerate(people) for check in one["checks"]]
        named = ([one for one in checks if one["name"] == name] for name in FINAL_LIMITS)
        worst = [max(own, key=lambda check: check["value"]) for own in named if own]
        return people[0] | {"checks": worst, "also": people[1:]}

    def _own_json(self, touches: Mapping[str, Bool[Array, "frames"]]) -> dict[str, Any]:
        by_step, spans = [], pairwise([*self.plan.first_frames, None])
        for step, span in zip(self._by_step, spans):
            counts = {name: float(frames[slice(*span)].sum()) for name, frames in touches.items()}
            by_step.append(step | {"after_cleanup": step["after_cleanup"] | counts})
        metrics = {stage: overall([step[stage] for step in by_step]) for stage in ("after_sampling", "after_cleanup")}

        def worst_step(name: str) -> int:
            return max(range(len(by_step)), key=lambda number: by_step[number]["after_cleanup"].get(name, -1.0))

        checks = apply_limits(metrics["after_cleanup"], FINAL_LIMITS)
        return {
            **{name: sum(step[name] for step in by_step) for name in ("takes", "planned_again")},
            "windows": len(self._seams) + 1,
            "seams": self._seams,
            "checks": [asdict(check) | {"passed": check.passed, "step": worst_step(check.name)} for check in checks],
            "metrics": metrics | {"by_step": by_step},
        }
