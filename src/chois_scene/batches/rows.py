"""From a row's cells to a scene and options, with numbers as spreadsheets write them."""

import os
import re
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..options import SPECS, Options
from ..paths import user_path
from ..scenes.house import generated_name

_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_YES, _NO = ("yes", "y", "true", "1", "1.0", "x"), ("no", "n", "false", "0", "0.0")


def scene_source(given: str, base: Path) -> str:
    """The same from any working folder, and however it was spelt."""
    built_in = generated_name(given, base)
    return built_in[0] if built_in else _path(given, base)


def options_of(cells: dict[str, Any], base: Path, seed: int, semicolons: bool) -> Options:
    """Paths are taken from `base`, and `seed` is for a row that has none. Raises `InputError`."""
    cells = {"seed": seed} | cells
    values = {name: _value(name, cells[name], base, semicolons) for name in SPECS if name in cells}
    return Options.checked(**{name: value for name, value in values.items() if value != SPECS[name].default})


def _value(name: str, cell: Any, base: Path, semicolons: bool) -> Any:
    """A cell as the keyword of that name takes it."""
    match name:
        case "add":
            return [_addition(text, base) for text in cell]
        case "start" | "goal":
            return _point(name, cell, semicolons)
        case "speed":
            return _speed(cell)
        case "height":
            return re.sub(r"(?<=^\d),(?=\d)", ".", str(cell))
        case "up" | "unit":
            return str(cell).lower()
        case "llm" | "planner":
            return str(cell)
    parsed_as = SPECS[name].parsed_as
    if parsed_as is int:
        return _whole(name, cell)
    if parsed_as is bool:
        return _yes(name, cell)
    return _path(str(cell), base) if parsed_as is Path else cell


def _path(given: str, base: Path) -> str:
    return os.path.abspath(base / user_path(given.replace("\\", "/")))  # noqa: PTH100 (a link keeps its own name)


def _whole(name: str, value: Any) -> int:
    if not (found := re.fullmatch(r"\+?(\d{1,19})(?:[.,]00?)?", str(value))):  # 1.000 may be one, or a thousand
        raise InputError(f"The {name} {value!r} is not a whole number from 0 up, in plain digits.")
    return int(found[1])


def _yes(name: str, value: Any) -> bool:
    word = str(value).casefold()
    if word not in (*_YES, *_NO):
        raise InputError(f"The column {name!r} has {value!r}. Write yes or no, or leave it empty.")
    return word in _YES


def _speed(value: Any) -> float:
    text = str(value).replace(",", ".")
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"The speed {value!r} is not a multiple of the usual pace, such as 0.8.") from None


def _point(name: str, value: Any, semicolons: bool) -> Any:
    """With semicolons or spaces between its numbers, commas are decimal signs."""
    if not isinstance(value, str):
        return value
    text = value.removeprefix("'").strip("()[] ").replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(rf"{_NUMBER}(?:(?:\s*;\s*|\s+){_NUMBER})+", text):
        return ",".join(number.replace(",", ".") for number in re.findall(_NUMBER, text))
    if semicolons and "." not in text and text.count(",") > 1 and re.search(r"\d,\d", text):
        raise InputError(f"The {name} {value!r} may hold decimal commas. Put spaces between its numbers, as in 2,5 1.")
    return text


def _addition(text: str, base: Path) -> str:
    head, *settings = re.split(r",(?=\s*\w+\s*=)", text)
    name, sign, word = ("", "", head) if os.path.lexists(base / head) else head.rpartition("=")
    word = _path(word.strip(), base) if re.search(r"[./\\]", word) else word
    return ",".join([name + sign + word, *(re.sub(r"(?<=\d),(?=\d)", ".", setting) for setting in settings)])
