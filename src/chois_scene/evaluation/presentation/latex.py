"""`tables.tex`."""

from ...io.text import printable
from .cells import EMPTY, Cell, ReportTable

ROWS_ON_A_PAGE = 22
_LATEX = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{special: f"{{{special}}}" for special in "[]*`"},  # these would be read with the \\ before them, or as ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\N{MINUS SIGN}": "$-$",
}


def latex_of(tables: list[ReportTable]) -> str:
    head = "% Needs \\usepackage{booktabs,adjustbox}. Brackets hold 95% confidence intervals.\n"
    pages = (
        _floating(table, table.rows[first : first + ROWS_ON_A_PAGE], first > 0)
        for table in tables
        for first in range(0, len(table.rows), ROWS_ON_A_PAGE)
    )
    return "\n".join([head, *pages])


def _floating(table: ReportTable, rows: list[list[Cell]], continued: bool) -> str:
    title = f"{table.title}, continued" if continued else table.title
    lines = [
        r"\begin{table*}[tp]\centering",
        rf"\caption{{{_escaped(title)}. {_escaped(table.caption)}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{'l' * table.names}{'r' * (len(table.header) - table.names)}}}\toprule",
        " & ".join(map(_escaped, table.header)) + r" \\ \midrule",
        *(" & ".join(map(_latex_cell, row)) + r" \\" for row in rows),
        r"\bottomrule\end{tabular}\end{adjustbox}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{_escaped(cell.text)}}}" if cell.strong else _escaped(cell.text)
    text += f" ({_escaped(cell.note)})" if cell.note else ""
    interval = rf" {{\scriptsize ${cell.interval}$}}" if cell.interval else ""
    return "--" if cell.text == EMPTY else text + interval


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))
