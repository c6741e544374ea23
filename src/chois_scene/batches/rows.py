"""From a row's cells to a scene and options, with numbers as spreadsheets write them."""

import os
import re
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..options import Options, Reading
from ..paths import user_path

_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_YES, _NO = ("yes", "y", "true", "1", "1.0", "x"), ("no", "n", "false", "0", "0.0")


def scene_source(given: str, base: Path) -> str:
    """The same from any working folder, and however it was spelt."""
    built_in = re.fullmatch(r"apartment(:\d+)?", given.strip().lower())
    return built_in[0] if built_in else _path(given, base)


def options_of(cells: dict[str, Any], base: Path, seed: int, semicolons: bool) -> Options:
    """Paths are taken from `base`. Raises `InputError`."""
    reading = Reading()
    if storey := _whole("storey", cells.get("storey", 0)):
        reading["storey"] = storey
    if "up" in cells:
        reading["up"] = str(cells["up"]).lower()
    if "unit" in cells:
        reading["unit"] = str(cells["unit"]).lower()
    if "labels" in cells:
        reading["labels"] = _path(str(cells["labels"]), base)
    if "ignore" in cells:
        reading["ignore"] = cells["ignore"]
    if _yes("recognise", cells.get("recognise", False)):
        reading["recognise"] = True
    return Options.checked(
        seed=_whole("seed", cells.get("seed", seed)),
        add=[_addition(text, base) for text in cells.get("add", [])],
        start=_point("start", cells.get("start"), semicolons),
        goal=_point("goal", cells.get("goal"), semicolons),
        planner=str(cells.get("planner", "grid")),
        reading=reading,
        llm=str(cells["llm"]) if "llm" in cells else None,
        speed=_speed(cells["speed"]) if "speed" in cells else None,
        hands=cells.get("hands"),
        height=re.sub(r"(?<=^\d),(?=\d)", ".", str(cells["height"])) if "height" in cells else None,
        method=cells.get("method"),
    )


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
        raise InputError(f"The speed {value!r} is not a share of the usual pace, such as 0.8.") from None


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
