"""`runs.csv` and `tables.tex`."""

import csv
from collections.abc import Mapping
from pathlib import Path

from ..metrics.checks import DRAFT_LIMITS, FINAL_LIMITS, failures
from .catalogue import CLEANUP, MEASURES
from .results import Result
from .tables import EMPTY, Cell, Table
from .text import latex_text, spreadsheet_text

FIGURES = list(dict.fromkeys([*MEASURES, *DRAFT_LIMITS]))
SAMPLED_FIGURES = [name for name in FIGURES if name not in ("planned", "seconds", "duration_s", *CLEANUP)]
ROWS_ON_A_PAGE = 22


def write_csv(path: Path, results: Mapping[str, list[Result]]) -> None:
    rows = (_row(name, result) for name, own in results.items() for result in own)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel garbles other scripts
        first = next(rows)
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerow(first)
        writer.writerows(rows)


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
    }


def latex_of(tables: list[Table]) -> str:
    head = "% Needs \\usepackage{booktabs,adjustbox}. Brackets hold 95% confidence intervals.\n"
    pages = (
        _floating(table, table.rows[first : first + ROWS_ON_A_PAGE], first > 0)
        for table in tables
        for first in range(0, len(table.rows), ROWS_ON_A_PAGE)
    )
    return "\n".join([head, *pages])


def _floating(table: Table, rows: list[list[Cell]], continued: bool) -> str:
    lines = [
        r"\begin{table*}[tp]\centering",
        rf"\caption{{{latex_text(table.title + ', continued' * continued)}. {latex_text(table.caption)}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{'l' * table.names}{'r' * (len(table.header) - table.names)}}}\toprule",
        " & ".join(map(latex_text, table.header)) + r" \\ \midrule",
        *(" & ".join(map(_latex_cell, row)) + r" \\" for row in rows),
        r"\bottomrule\end{tabular}\end{adjustbox}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(cell: Cell) -> str:
    interval = rf" {{\scriptsize ${cell.interval}$}}" if cell.interval else ""
    return "--" if cell.text == EMPTY else latex_text(cell.text) + interval
