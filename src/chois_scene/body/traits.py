"""Who a person is, but for their height: their shape, their look and their way of moving.

`--help` imports this module, so it must need no heavy library.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from ..errors import InputError

CHOICES = {
    "sex": ("female", "male"),
    "hair": ("bald", "balding", "cropped", "short", "curly", "bob", "long", "bun", "ponytail"),
    "beard": ("none", "stubble", "full"),
    "top": ("vest", "t-shirt", "sweater", "jacket"),
    "bottom": ("shorts", "cropped", "trousers"),
}
MANNER = ("slouch", "stance", "arm_swing", "squat", "cadence", "side")
RANGES: dict[str, tuple[float, float]] = {"age": (18, 85), "build": (-1, 1), "skin": (0, 1), "face": (0, 9999)}
RANGES |= {"pace": (0.5, 1.2), **dict.fromkeys(MANNER, (-1, 1))}
WHOLE = ("age", "face")
WORDS = {"build": {"slim": -0.7, "average": 0.0, "stout": 0.8}, "skin": {"light": 0.1, "medium": 0.5, "dark": 0.9}}
DRAWN, DEFAULT = "random", "default"
"""What `--traits` says to draw every trait, and to have the default person, who has none."""


@dataclass(frozen=True)
class Traits:
    """A person. `docs/bodies.md` gives the values that each trait can have."""

    sex: str = "male"
    age: int = 30
    build: float = 0.0
    """From -1 for the slimmest to 1 for the stoutest."""
    skin: float = 0.3
    """From 0 for the lightest to 1 for the darkest."""
    face: int = 0
    """Each number is another face."""
    hair: str = "short"
    hair_colour: str = "#3e2c22"
    beard: str = "none"
    top: str = "sweater"
    top_colour: str = "#2a7aa8"
    bottom: str = "trousers"
    bottom_colour: str = "#3a3e4e"
    shoe_colour: str = "#e8e6e0"
    pace: float = 1.0
    """The speed of the steps that give none."""
    slouch: float = 0.0
    """This and the rest are the model's code for a manner."""
    stance: float = 0.0
    arm_swing: float = 0.0
    squat: float = 0.0
    cadence: float = 0.0
    side: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            object.__setattr__(self, name, _checked(name, value))


def fixed_traits(given: str | Mapping[str, Any]) -> dict[str, Any]:
    """The checked traits that a text such as `sex=female,age=60` gives. `random` gives none. Raises `InputError`."""
    known, fixed = [one.name for one in fields(Traits)], dict[str, Any]()
    for name, value in given.items() if isinstance(given, Mapping) else _pairs(str(given)):
        name = re.sub(r"[ -]", "_", str(name).strip().lower()).replace("color", "colour")
        if name not in known:
            advice = "Give the height with --height." if name == "height" else f"There are: {', '.join(known)}."
            raise InputError(f"There is no trait {name!r}. {advice}")
        if fixed.setdefault(name, checked := _checked(name, value)) != checked:
            raise InputError(f"The trait {name!r} is given twice. Keep one.")
    return {name: fixed[name] for name in known if name in fixed}


def spelt_traits(given: str | Mapping[str, Any]) -> str:
    """The one spelling of what `--traits` asks for, so that equal requests compare equal."""
    if str(given).strip().lower() == DEFAULT:
        return DEFAULT
    return ",".join(f"{name}={value}" for name, value in fixed_traits(given).items()) or DRAWN


def _pairs(text: str) -> list[tuple[str, str]]:
    """A comma before a digit is a decimal sign."""
    pairs = []
    for part in filter(None, map(str.strip, re.split(r";|,(?!\d)", text))):
        name, sign, value = part.partition("=")
        if sign:
            pairs.append((name, value))
        elif part.lower() != DRAWN:
            raise InputError(
                f"The traits are `{DRAWN}`, `{DEFAULT}`, or pairs such as sex=female,age=60, not {part!r}."
            )
    return pairs


def _checked(name: str, value: Any) -> Any:
    word = str(value).strip().lower()
    if name in CHOICES:
        if word not in CHOICES[name]:
            raise InputError(f"The trait {name} is one of {', '.join(CHOICES[name])}, not {value!r}.")
        return word
    return _number(name, word) if name in RANGES else _colour(name, word)


def _number(name: str, word: str) -> float:
    (low, high), words = RANGES[name], WORDS.get(name, {})
    try:
        number = words[word] if word in words else float(word.replace(",", "."))
        if low <= number <= high and (name not in WHOLE or number.is_integer()):
            return int(number) if name in WHOLE else number
    except ValueError:
        pass
    kind, named = "a whole number" if name in WHOLE else "a number", "".join(f", or {one}" for one in words)
    raise InputError(f"The trait {name} is {kind} from {low} to {high}{named}, not {word!r}.")


def _colour(name: str, word: str) -> str:
    from PIL.ImageColor import getrgb

    try:
        return "#" + bytes(getrgb(word)[:3]).hex()
    except ValueError:
        raise InputError(f"The trait {name} is a CSS colour, such as navy or #2a7aa8, not {word!r}.") from None
