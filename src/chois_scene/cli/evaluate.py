"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated, Any

from rich.table import Table
from typer import Argument, Option

from ..errors import InputError
from ..options import checked_seed
from ..paths import user_path
from .console import errors_reported, print_json, print_rows, progress_bar, stdout, warn
from .options import Without, flag

MOST_WARNINGS, MOST_CAUSES = 10, 3
PAIRED = "On paired data"


def evaluate(
    folders: Annotated[
        list[Path],
        Argument(
            metavar="DIR...",
            help="Batches, runs, or folders of runs. Each later one is compared with the first. Or paired data.",
            show_default=False,
        ),
    ],
    out: Annotated[Path, Option(help="A folder for report.html, report.json, runs.csv, tables.tex and plots.")],
    model: Annotated[
        Path | None, flag("model", help="Weights instead of the bundled ones.", rich_help_panel=PAIRED)
    ] = None,
    evaluator: Annotated[
        Path | None, Option(help="The imported evaluator, for FID and R-precision.", rich_help_panel=PAIRED)
    ] = None,
    bodies: Annotated[
        Path | None, Option(help="The folder of SMPLX_*.npz, for their hands in Phand.", rich_help_panel=PAIRED)
    ] = None,
    swap: Annotated[
        list[str] | None,
        Option(
            metavar="OBJECT=FILE",
            help="Put an unseen mesh on an object's waypoints. Repeatable.",
            rich_help_panel=PAIRED,
        ),
    ] = None,
    without: Without = None,
    denoising_steps: Annotated[int | None, flag("denoising_steps")] = None,
    seed: Annotated[int | None, flag("seed", help="For the sampling.", rich_help_panel=PAIRED)] = None,
    device: Annotated[str | None, flag("device", help="For the model.", rich_help_panel=PAIRED)] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier report at that path.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print report.json instead of the summary.")] = False,
) -> None:
    """Measure folders of runs from their files, or a model on paired data, and write a report."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..evaluation.report import PAGE, evaluate
        from ..paper.paired_folder import is_paired

        if paired := any(is_paired(user_path(folder)) for folder in folders):
            from ..paper.model.loading import load_model
            from ..paper.tables.evaluating import TABLE, evaluate_paired
            from ..paper.task_sampling import sampling_without

            loaded, sampling = load_model(model, device), sampling_without(without or [], denoising_steps)
            seed, bodies = checked_seed(seed or 0), bodies and user_path(bodies)
            figures = evaluate_paired(
                folders, out, overwrite, progress, loaded, sampling, seed, evaluator, bodies, swap or []
            )
        elif any(one is not None for one in (model, evaluator, bodies, swap, without, denoising_steps, seed, device)):
            raise InputError("Runs are measured as they are. --model and its like are for paired data, from `import`.")
        else:
            figures = evaluate(folders, out, overwrite=overwrite, progress=progress)
    if not paired:
        _show_report(figures, out / PAGE, as_json)
    elif as_json:
        print_json(figures)
    else:
        _show_tables(figures, out / TABLE)


def _show_tables(figures: dict[str, Any], written: Path) -> None:
    from ..paper.tables.columns import cells_of

    heading, *lines = cells_of(figures["rows"])
    table = Table(*heading, box=None, pad_edge=False)
    for cells in lines:
        table.add_row(*cells)
    stdout.print(table)
    warn(figures["notes"])
    print_rows({"Wrote": written})


def _show_report(figures: dict[str, Any], page: Path, as_json: bool) -> None:
    warnings = [f"{one['name']}: {note}" for one in figures["folders"] for note in one["notes"]]
    warnings += [f"{one['folder']}: job {one['job']} is damaged. {one['reason']}" for one in figures["damaged"]]
    warn(warnings[:MOST_WARNINGS])
    if len(warnings) > MOST_WARNINGS:
        warn([f"The report lists {len(warnings) - MOST_WARNINGS} more."])
    if as_json:
        print_json(figures)
        return
    for folder in figures["folders"]:
        _show(folder)
    for comparison in figures["comparisons"]:
        print_rows({"Compared": " ".join([comparison["in_words"], *comparison["cautions"]])}, width=9)
    print_rows({"Wrote": page}, width=9)


def _show(folder: dict[str, Any]) -> None:
    from ..evaluation.catalogue import PAPER, RATES
    from ..evaluation.causes import STAGES

    causes = sorted(folder["answer"]["causes"], key=lambda one: -one["count"])
    print_rows({"Folder": folder["name"], "Answer": folder["answer"]["in_words"]}, width=9)
    for one in causes[:MOST_CAUSES]:
        print_rows({"": f"{one['count']} {STAGES[one['stage']].lower()}. {one['cause']}."}, width=9)
    overall = {name: estimate["mean"] for name, estimate in folder["overall"].items()}
    rows = {
        "Jobs": [f"{count} {outcome.replace('_', ' ')}" for outcome, count in folder["outcomes"].items()],
        "Rates": [f"{one.label.lower()} {overall[name]:.0%}" for name, one in RATES.items() if name in overall],
        "Means": [
            f"{one.label} {overall[name]:.{one.digits}f} {one.unit}".strip()
            for name, one in PAPER.items()
            if name in overall
        ],
    }
    print_rows({name: ", ".join(parts) for name, parts in rows.items() if parts}, width=9)
