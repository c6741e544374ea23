"""`runs.csv`: a row for each job. Later releases add columns, so read them by name."""

from collections.abc import Mapping
from pathlib import Path

from ...checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures
from ...io.text import spreadsheet_path, spreadsheet_text, write_sheet
from ..catalogue import CLEANUP, MEASURES
from ..results import Result

FIGURES = list(dict.fromkeys([*MEASURES, *DRAFT_LIMITS]))
SAMPLED_FIGURES = [name for name in FIGURES if name not in ("planned", "seconds", "duration_s", *CLEANUP)]


def write_runs(path: Path, results: Mapping[str, list[Result]]) -> None:
    rows = [_row(name, result) for name, own in results.items() for result in own]
    write_sheet(path, list(rows[0]), rows)


def _row(folder: str, result: Result) -> dict[str, object]:
    job, measures = result.job, result.measures
    steps = {
        name: "; ".join(getattr(step, name) or "none" for step in job.steps)
        for name in ("action", "object", "relation")
    }
    about = {"folder": folder, "job": job.name, "task": job.task, "instruction": job.instruction, "scene": job.scene}
    about |= steps | {"outcome": job.outcome, "reason": job.reason, "notes": " ".join(result.notes)}
    about["over_final"] = " ".join(failures(measures, FINAL_LIMITS))
    figures = {name: measures.get(name) for name in FIGURES}
    figures |= {f"sampled_{name}": result.sampled.get(name) for name in SAMPLED_FIGURES}
    return {
        **{name: spreadsheet_text(text or "") for name, text in about.items()},
        **{"storey": job.storey, "seed": job.seed, "steps": len(job.steps) or None},
        **{name: None if value is None else f"{value:z.6g}" for name, value in figures.items()},
        "run_folder": spreadsheet_path(job.path.absolute()) if job.path else None,
        "people": result.people if result.moment else None,
        **_deciding(result),
    }


def _deciding(result: Result) -> dict[str, object]:
    columns = [f"deciding_{name}" for name in ("measure", "value", "limit", "time_s", "person")]
    if not (moment := result.moment):
        return dict.fromkeys(columns)
    check = result.findings[0].check
    return dict(
        zip(columns, (check.name, f"{check.value:z.6g}", f"{check.limit:g}", f"{moment.time_s:.2f}", moment.person))
    )
