"""Users' text in the cells of a CSV file, so that neither a spreadsheet nor a terminal acts on it."""

import re
import unicodedata

_FORMULA = r"(?=['\s\"]*[=+@-])"
_ESCAPE = r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})"


def without_formulas(text: str) -> str:
    """With an apostrophe wherever a cell could begin as a formula: at the start, or after a semicolon."""
    return re.sub(rf"(^|;){_FORMULA}", r"\1'", text)


def to_cell(text: str) -> str:
    """Also with control characters spelt out, as in `\\x1b`. `from_cell` gives back the very text."""
    text = re.sub(_ESCAPE, lambda found: _spelt("\\") + found[1] if _meant(found) else found[0], text)
    return without_formulas("".join(_spelt(one) if _is_control(one) else one for one in text))


def from_cell(cell: str) -> str:
    """A spreadsheet may have dropped the apostrophes."""
    return re.sub(_ESCAPE, lambda found: _meant(found) or found[0], re.sub(rf"(^|;)'{_FORMULA}", r"\1", cell))


def _is_control(character: str) -> bool:
    return not character.isprintable() and unicodedata.category(character) != "Zs"


def _spelt(character: str) -> str:
    code = ord(character)
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def _meant(escape: re.Match[str]) -> str | None:
    """None for one that `to_cell` never writes, which is then part of the text."""
    character = chr(int(escape[1][1:], 16))
    return character if character == "\\" or _is_control(character) else None
