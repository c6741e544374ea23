"""The motion of a whole plan: each step goes on from the last, and is kept only in the form that is stored."""

from dataclasses import asdict, dataclass
from typing import Any

import torch

from ..interaction.chaining import Sampling
from ..interaction.denoiser import Denoiser
from ..metrics.checks import DRAFT_LIMITS, apply_limits, overall
from ..motion.body import Body
from ..motion.plan import Plan
from ..motion.skeleton import BODY_JOINTS, JOINT_NAMES
from ..progress import Report
from ..runs.recording import Recording
from ..runs.stored import Tracks
from ..scenes.scene import Scene
from .options import Making
from .takes import LEAD_FRAMES, Takes


@dataclass(frozen=True)
class Performance:
    sampled: Tracks
    finished: Tracks
    record: dict[str, Any]
    """Its part of `run.json`."""


def performed(
    plan: Plan, scene: Scene, denoiser: Denoiser, body: Body, making: Making, seed: int, report: Report
) -> Performance:
    generator, sampling = torch.Generator().manual_seed(seed), Sampling() if making.guidance else Sampling(guidance=())
    sampled, finished = (
        Recording.blank(plan, scene, body.skeleton, joints) for joints in (BODY_JOINTS, len(JOINT_NAMES))
    )
    lead, seams, by_step = None, [], list[dict[str, Any]]()

    def report_step(stage: str, done: int, total: int) -> None:
        report(f"Step {len(by_step) + 1} of {len(plan.steps)}: {stage}" if plan.steps[1:] else stage, done, total)

    for number, (now, planned) in enumerate(scene.during(plan.steps)):
        takes = Takes(denoiser, body.skeleton, now, planned, lead)
        take, count = takes.best(generator, sampling, making.cleanup, report_step)
        first = plan.first_frames[number] - LEAD_FRAMES * bool(lead)
        sampled.write(number, first, take.sampled)
        finished.write(number, first, take.motion)
        seams += [first + seam for seam in take.seams]
        by_step.append({"takes": count, "after_sampling": take.after_sampling, "after_cleanup": take.after_cleanup})
        lead = takes.lead_from(take)

    metrics = {stage: overall([step[stage] for step in by_step]) for stage in ("after_sampling", "after_cleanup")}
    checks = [
        asdict(check) | {"passed": check.passed, "step": _worst_step(by_step, check.name)}
        for check in apply_limits(metrics["after_cleanup"], DRAFT_LIMITS)
    ]
    record = {
        "takes": sum(step["takes"] for step in by_step),
        "windows": len(seams) + 1,
        "seams": seams,
        "checks": checks,
        "metrics": metrics | {"by_step": by_step},
    }
    return Performance(sampled.tracks(), finished.tracks(), record)


def _worst_step(by_step: list[dict[str, Any]], name: str) -> int:
    return max(range(len(by_step)), key=lambda number: by_step[number]["after_cleanup"].get(name, -1.0))
