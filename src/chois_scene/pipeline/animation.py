"""A plan's motion so far. Each step goes on from the one before, in the scene as that one left it."""

from copy import copy
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ..body.body import bundled_at
from ..body.smplx_body import body_again
from ..checks.limits import FINAL_LIMITS, apply_limits, overall
from ..io.runs.recording import RecordedStep
from ..options import GenerationConfig
from ..progress import Report, silent
from .request import PlannedRequest
from .takes import Take

if TYPE_CHECKING:
    from ..interaction.weights import Model


class Animation:
    def __init__(
        self, planned: PlannedRequest, model: "Model", generation: GenerationConfig, progress: Report = silent
    ) -> None:
        self.request, self.model, self.progress = planned, model, progress
        self.generation = generation if planned.method.cleanup else replace(generation, cleanup=False)
        self.body = body_again(generation.body) if generation.body else bundled_at(planned.plan.height_m)
        self.plan = planned.plan
        """As it is being performed: a step that was planned again may have changed it."""
        self.scene, self.state = planned.scene, planned.state
        self.last: Take | None = None
        self.sampled = self.cleaned = tuple[RecordedStep, ...]()
        self._seams, self._by_step = list[int](), list[dict[str, Any]]()

    def continued(self, planned: PlannedRequest, progress: Report) -> "Animation":
        """A copy, for a longer plan that begins with the steps that are done."""
        longer = copy(self)
        longer.request, longer.plan, longer.progress = planned, planned.plan, progress
        return longer

    @property
    def steps_done(self) -> int:
        return len(self._by_step)

    @property
    def is_whole(self) -> bool:
        return self.steps_done == len(self.plan.steps)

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
        self.last, self.plan, timeline = take, take.plan, take.planned.timeline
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
        """Its part of `run.json`."""
        by_step = self._by_step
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
