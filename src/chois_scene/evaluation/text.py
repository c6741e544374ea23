"""Users' text as text: in a page, a spreadsheet and LaTeX."""

import re

_LATEX = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{special: f"{{{special}}}" for special in "[]*`"},  # these would be read with the \\ before them, or as ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def printable(text: str) -> str:
    """On one line, with the characters that XML and UTF-8 cannot hold spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in " ".join(text.split()))


def spreadsheet_text(text: str) -> str:
    """With an apostrophe wherever a cell could begin as a formula: at the start, or after a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", printable(text))


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))
