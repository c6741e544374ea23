"""Draws adults. What is drawn later depends on what came before, as grey hair does on age."""

from collections.abc import Mapping
from colorsys import hsv_to_rgb
from random import Random
from typing import Any

import numpy as np

from .traits import Traits

HEIGHTS_M = {"female": (1.64, 0.065), "male": (1.77, 0.07)}
"""Mean and standard deviation."""
LOST_M_PER_YEAR = 0.001
"""Of height, after 45."""
PACES = (20, 50, 85), (1.04, 1.01, 0.88)
"""The mean pace at these ages."""
HAIR = {
    "female": {"short": 1.5, "curly": 1.5, "bob": 2.5, "long": 2.5, "bun": 2.0, "ponytail": 2.0},
    "male": {"bald": 1.0, "cropped": 3.0, "short": 5.0, "curly": 1.5, "bob": 0.5, "ponytail": 0.3},
}
BEARDS = {"none": 5.0, "stubble": 2.0, "full": 2.5}
TOPS = {"vest": 1.0, "t-shirt": 3.5, "sweater": 3.0, "jacket": 2.5}
BOTTOMS = {"shorts": 2.0, "cropped": 1.0, "trousers": 6.0}
DARK_HAIR = ("#1a1614", "#261c17", "#3b2a1e")
FAIR_HAIR = ("#5c4028", "#7d5a36", "#b48e54", "#d6b87c", "#96461f")
GREY_HAIR = ("#6f6b68", "#9c9995", "#d2d0cc")
JEANS = ("#27324d", "#3f5a82", "#6c8bb0")
TROUSERS = (*JEANS, "#202024", "#55565c", "#9a9a9c", "#b5a27c", "#5d4634", "#4c5638", "#62303a")
SHOES = ("#e8e6e0", "#1e1e20", "#54382a", "#8c6a46", "#77797e", "#2c3a5c", "#a03a34")


def draw_traits(seed: str, fixed: Mapping[str, Any]) -> Traits:
    """With the `fixed` ones as they are. Each has a stream of its own, so fixing one changes no unrelated one."""
    traits = dict(fixed)

    def stream(name: str) -> Random:
        return Random(f"{seed} {name}")

    def choose(name: str, weights: Mapping[str, float]) -> Any:
        return traits.setdefault(name, stream(name).choices(list(weights), list(weights.values()))[0])

    sex = choose("sex", dict.fromkeys(HEIGHTS_M, 1.0))
    age = traits.setdefault("age", round(stream("age").triangular(18, 85, 24)))
    skin = traits.setdefault("skin", round(stream("skin").random(), 2))
    traits.setdefault("build", round(2 * stream("build").betavariate(1.5 + age / 100, 1.9) - 1, 2))
    traits.setdefault("face", stream("face").randrange(10_000))
    pace = stream("pace").gauss(float(np.interp(age, *PACES)), 0.05)
    traits.setdefault("pace", round(min(max(pace, 0.8), 1.15), 2))

    choose("hair", HAIR[sex] | ({"balding": max(age - 35, 0) / 6} if sex == "male" else {}))
    choose("beard", BEARDS if sex == "male" else {"none": 1.0})
    fair, grey = max(1 - skin / 0.55, 0.03), max(age - 42, 0) ** 2 / 250
    choose("hair_colour", dict.fromkeys(DARK_HAIR, 1) | dict.fromkeys(FAIR_HAIR, fair) | dict.fromkeys(GREY_HAIR, grey))
    choose("top", TOPS)
    choose("bottom", BOTTOMS)
    traits.setdefault("top_colour", _dye(stream("top_colour")))
    choose("bottom_colour", dict.fromkeys(TROUSERS, 1.0))
    choose("shoe_colour", dict.fromkeys(SHOES, 1.0))
    return Traits(**traits)


def draw_height_m(seed: str, traits: Traits, within_m: tuple[float, float]) -> float:
    """To the centimetre."""
    rng, (mean, spread) = Random(f"{seed} height"), HEIGHTS_M[traits.sex]
    while True:
        height_m = round(rng.gauss(mean, spread) - LOST_M_PER_YEAR * max(traits.age - 45, 0), 2)
        if within_m[0] <= height_m <= within_m[1]:
            return height_m


def _dye(rng: Random) -> str:
    """Any hue, or for one garment in five nearly none."""
    if rng.random() < 0.2:
        hue, saturation, value = rng.random(), 0.05, rng.uniform(0.15, 0.92)
    else:
        hue, saturation, value = rng.random(), rng.uniform(0.35, 0.75), rng.uniform(0.35, 0.85)
    return "#" + bytes(round(255 * part) for part in hsv_to_rgb(hue, saturation, value)).hex()
