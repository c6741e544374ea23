"""The motion of a whole plan: each step goes on from the last, and is kept only in the form that is stored."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import torch

from ..body.body import Body
from ..body.skeleton import BODY_JOINTS, JOINT_NAMES
from ..checks.limits import FINAL_LIMITS, apply_limits, overall
from ..core.plan import Plan
from ..interaction.animators import Animator
from ..interaction.chaining import Sampling
from ..interaction.guidance import PAPER_TERMS
from ..io.runs.recording import Recording
from ..io.runs.stored import Tracks
from ..options import PAPER, GenerationConfig
from ..progress import Report
from ..scenes.scene import Scene
from .prepare import Prepared
from .replanning import MOST_REPLANS, Setback, planned_again
from .takes import LEAD_FRAMES, Lead, Take, Takes

SEED_STRIDE = 0x9E3779B97F4A7C15
"""Each step samples from a seed of its own, so that its motion does not depend on what was tried before it."""


@dataclass(frozen=True)
class Performance:
    plan: Plan
    """As it was performed."""
    sampled: Tracks
    finished: Tracks
    record: dict[str, Any]
    """Its part of `run.json`."""


@dataclass(frozen=True)
class _Attempt:
    """The best take of one plan for a step."""

    plan: Plan
    take: Take
    count: int
    lead: Lead
    too_deep: list[int]


@dataclass
class Kept:
    """A plan as it was performed, and the attempts at each of its steps."""

    plan: Plan
    attempts: list[list[_Attempt]]


def performed(
    prepared: Prepared,
    animator: Animator,
    body: Body,
    making: GenerationConfig,
    report: Report,
    kept: Kept | None = None,
) -> Performance:
    """The steps that `kept` holds, which the plan must begin with, are not sampled again. It gains the others."""
    plan, scene, seed = prepared.plan, prepared.scene, prepared.options.seed
    sampling = Sampling(making.denoising_steps)
    sampling = replace(sampling, guidance=PAPER_TERMS, tries=1) if prepared.options.method == PAPER else sampling
    sampling = sampling if making.guidance else replace(sampling, guidance=())
    sampled, finished = (
        Recording.blank(plan, scene, body.skeleton, joints) for joints in (BODY_JOINTS, len(JOINT_NAMES))
    )
    lead, seams, by_step = None, [], list[dict[str, Any]]()

    def report_step(stage: str, done: int, total: int) -> None:
        report(f"Step {len(by_step) + 1} of {len(plan.steps)}: {stage}" if plan.steps[1:] else stage, done, total)

    def attempt(plan: Plan, number: int, now: Scene, lead: Lead | None) -> _Attempt:
        takes = Takes(animator, body, now, plan.steps[number], lead)
        generator = torch.Generator().manual_seed((seed + number * SEED_STRIDE) % 2**64)
        take, count = takes.best(generator, sampling, making.cleanup, report_step)
        return _Attempt(plan, take, count, takes.lead_from(take), takes.too_deep(take).tolist())

    def attempts_at(plan: Plan, number: int, scene: Scene, lead: Lead | None) -> list[_Attempt]:
        if kept and number < len(kept.attempts):
            return [replace(one, plan=plan) for one in kept.attempts[number]]
        attempts, setbacks = [attempt(plan, number, scene, lead)], list[Setback]()
        # Without the clean-up, no plan is expected to keep the limits.
        while making.cleanup and animator.keeps_to_plan and len(setbacks) < MOST_REPLANS:
            last = attempts[-1]
            if not (last.take.excess(FINAL_LIMITS) or (last.too_deep and not setbacks)):
                break
            report_step("Planning again", len(setbacks), MOST_REPLANS)
            planned, take = last.plan.steps[number], last.take
            setbacks.append(Setback.of(planned, scene, take.motion, take.after_cleanup, last.too_deep))
            if not (other := planned_again(plan, number, scene, prepared.brief, setbacks, seed)):
                break
            attempts.append(attempt(other, number, scene, lead))
        return attempts

    for number in range(len(plan.steps)):
        attempts = attempts_at(plan, number, scene, lead)
        best = min(attempts, key=lambda one: one.take.rank)
        if best.plan is not plan:
            plan, sampled, finished = best.plan, sampled.following(best.plan), finished.following(best.plan)
        if kept:
            kept.plan, kept.attempts[number : number + 1] = plan, [attempts]

        take, first = best.take, plan.first_frames[number] - LEAD_FRAMES * bool(lead)
        sampled.write(number, first, take.sampled)
        finished.write(number, first, take.motion)
        seams += [first + seam for seam in take.seams]
        counts = {"takes": sum(one.count for one in attempts), "planned_again": len(attempts) - 1}
        by_step.append(counts | {"after_sampling": take.after_sampling, "after_cleanup": take.after_cleanup})
        lead, moved = best.lead, plan.steps[number].step.object
        if moved and not animator.keeps_to_plan:
            scene = scene.with_moved(moved, take.motion.object_poses[-1])
        else:
            scene = scene.after(plan.steps[number])
    return Performance(plan, sampled.tracks(), finished.tracks(), record_of(by_step, seams))


def record_of(by_step: list[dict[str, Any]], seams: list[int]) -> dict[str, Any]:
    metrics = {stage: overall([step[stage] for step in by_step]) for stage in ("after_sampling", "after_cleanup")}
    checks = [
        asdict(check) | {"passed": check.passed, "step": _worst_step(by_step, check.name)}
        for check in apply_limits(metrics["after_cleanup"], FINAL_LIMITS)
    ]
    return {
        **{name: sum(step[name] for step in by_step) for name in ("takes", "planned_again")},
        "windows": len(seams) + 1,
        "seams": seams,
        "checks": checks,
        "metrics": metrics | {"by_step": by_step},
    }


def _worst_step(by_step: list[dict[str, Any]], name: str) -> int:
    return max(range(len(by_step)), key=lambda number: by_step[number]["after_cleanup"].get(name, -1.0))
