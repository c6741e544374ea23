"""`evaluate`: find the jobs, measure them, sum them up, and write the report."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.destination import Destination
from ..io.runs.folders import read_folders
from ..io.runs.stored import write_json
from ..paths import PathLike, listed, user_path
from ..progress import Report, silent
from ..version import __version__
from .catalogue import DEFINED, PAPER, TABLE_4
from .comparison import Comparison, compare
from .measuring import measure
from .presentation import sentences
from .presentation.latex import latex_of
from .presentation.page import page_of
from .presentation.plots import plots_of
from .presentation.spreadsheets import write_runs
from .presentation.tables import tables_of
from .summary import Summary, summarise

FORMAT = 1
FIGURES, PAGE, PLOTS = "report.json", "report.html", "plots"


def evaluate(
    folders: PathLike | Sequence[PathLike], out: PathLike, *, overwrite: bool = False, progress: Report = silent
) -> dict[str, Any]:
    """Writes the report's folder, and returns the content of its `report.json`. The first folder is the baseline."""
    if not listed(folders):
        raise InputError("Give at least one batch, run or folder of runs.")
    destination = Destination(user_path(out), FIGURES, overwrite)
    progress("Reading the folders", 0, 1)
    read = read_folders([user_path(path) for path in listed(folders)])
    measured = measure(read, progress)
    progress("Writing the report", 0, 1)
    summaries = [summarise(folder, measured.results[folder.name]) for folder in read]
    baseline, *others = measured.results.items()
    comparisons = [compare(*baseline, *other) for other in others]
    tables, plots = tables_of(summaries, comparisons), plots_of(summaries, measured.results)
    drawings = {name: plot for own in plots.values() for name, plot in own.items()}
    drawings |= {f"map-{number}": drawing for number, drawing in enumerate(measured.maps, 1)}
    files = {f"{PLOTS}/{name}.svg": drawing for name, drawing in drawings.items()}
    figures = {
        "format": FORMAT,
        "version": __version__,
        "folders": list(map(_folder_json, summaries)),
        "comparisons": [_comparison_json(one, summaries[0]) for one in comparisons],
        "damaged": [{"folder": name, "job": job.name, "reason": job.reason} for name, job in measured.damaged],
        "paper_on_other_data": {name: dict(zip(PAPER, row)) for name, row in TABLE_4.items()},
        "definitions": {name: measure.meaning for name, measure in DEFINED.items()},
        "plots": list(files),
    }
    page = page_of(read, summaries, comparisons, tables, plots, measured, destination.folder)
    files |= {PAGE: page, "tables.tex": latex_of(tables)}
    stale = _earlier_plots(destination.folder) - files.keys()
    with destination.staging() as staging:
        (staging / PLOTS).mkdir()
        for name, text in files.items():
            (staging / name).write_text(text, encoding="utf-8")
        write_runs(staging / "runs.csv", measured.results)
        write_json(staging / FIGURES, figures)
    for name in stale:
        (destination.folder / name).unlink()
    return figures


def _folder_json(summary: Summary) -> dict[str, Any]:
    stored = asdict(summary)
    stored["answer"]["in_words"] = sentences.answer_of(summary.answer)
    return stored


def _comparison_json(comparison: Comparison, baseline: Summary) -> dict[str, Any]:
    advice = () if comparison.pairs else filter(None, sentences.pairing_advice(baseline))
    cautions = [*sentences.cautions_of(comparison), *advice]
    return asdict(comparison) | {"in_words": sentences.verdict_of(comparison), "cautions": cautions}


def _earlier_plots(folder: Path) -> set[str]:
    """Those of a report that is being replaced, which would pass for the new one's if they stayed."""
    try:
        listed = set(json.loads((folder / FIGURES).read_bytes())["plots"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return listed & {f"{PLOTS}/{path.name}" for path in folder.glob(f"{PLOTS}/*.svg")}
