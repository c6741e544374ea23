"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .console import errors_reported, plain, print_json, progress_bar, stdout, warn
from .summaries import show_written

MOST_WARNINGS = 10


def evaluate(
    folders: Annotated[
        list[Path],
        Argument(
            metavar="DIR...",
            help="Batches, runs, or folders of runs. Each later one is compared with the first.",
            show_default=False,
        ),
    ],
    out: Annotated[Path, Option(help="A folder for report.html, report.json, runs.csv, tables.tex and plots.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier report at that path.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print report.json instead of the summary.")] = False,
) -> None:
    """Measure folders of runs from their files, and write a report."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..evaluation.report import PAGE, evaluate

        figures = evaluate(folders, out, overwrite, progress)
    warnings = [f"{one['name']}: {note}" for one in figures["folders"] for note in one["notes"]]
    warnings += [f"{one['folder']}: job {one['job']} is damaged. {one['reason']}" for one in figures["damaged"]]
    unshown = len(warnings) - MOST_WARNINGS
    warn(warnings[:MOST_WARNINGS] + [f"The report lists {unshown} more."] * (unshown > 0))
    if as_json:
        print_json(figures)
        return
    for folder in figures["folders"]:
        _show(folder)
    show_written(out / PAGE)


def _show(folder: dict[str, Any]) -> None:
    from ..evaluation.catalogue import PAPER, RATES

    overall = {name: estimate["mean"] for name, estimate in folder["overall"].items()}
    rows = {
        "Folder": [folder["name"]],
        "Jobs": [f"{count} {outcome.replace('_', ' ')}" for outcome, count in folder["outcomes"].items()],
        "Rates": [f"{one.label.lower()} {overall[name]:.0%}" for name, one in RATES.items() if name in overall],
        "Means": [
            f"{one.label} {overall[name]:.{one.digits}f} {one.unit}".strip()
            for name, one in PAPER.items()
            if name in overall
        ],
    }
    for name, parts in rows.items():
        if parts:
            stdout.print(plain(f"{name:<9}", "bold") + plain(", ".join(parts)), soft_wrap=True)
