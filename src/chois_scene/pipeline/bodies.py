"""Who performs: the default person, one who is drawn, or the user's SMPL-X body, whose height the plan gets."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.body import Shaping, bundled_at
from ..body.collision import girth_of
from ..body.people import body_of
from ..body.population import draw_height_m, draw_traits
from ..body.skeleton import KNEES
from ..body.smplx_body import Betas, load_body
from ..body.traits import DEFAULT, DRAWN, Traits, fixed_traits
from ..characters.loading import chosen_character, own_body
from ..core.steps import HEIGHTS_M, USUAL_HEIGHT_M
from ..errors import InputError
from ..interaction.manner import MANNERS, draw_manner
from ..options import Options, RunKeywords
from ..paths import PathLike
from ..planning.search.person import Person

SAME_HEIGHT_M = 0.02
"""A plan for someone this much taller or shorter still fits."""
MANNER_STREAM = 1
LOOK_ALONE = {"build": -0.3, "pace": 1.0}
"""Unless traits are asked for, a further person has a look of their own, and about the default one's size and pace."""


def chosen_traits(options: Options, stored: Traits | None = None) -> Traits | None:
    """What `--traits` asks for. Those that it does not fix are a plan file's `stored` ones, or else drawn."""
    if options.traits is None and stored:
        return stored
    if not (asked := _asks_for_traits(options)) and not options.number:
        return None
    rest = dict(zip(MANNERS, manner_of(None, options.seed).round(2).tolist()))
    rest |= LOOK_ALONE if not asked else asdict(stored) if stored and options.traits != DRAWN else {}
    rest |= {"pace": options.speed} if options.speed else {}
    traits = draw_traits(str(options.seed), fixed := rest | fixed_by(options))
    size = min(chosen_height_m(options, traits) / USUAL_HEIGHT_M, 1.0)  # short legs step no faster, so they go slower
    return traits if "pace" in fixed else replace(traits, pace=round(size * traits.pace, 2))


def chosen_height_m(options: Options, traits: Traits | None) -> float:
    drawn = traits and _asks_for_traits(options) and draw_height_m(str(options.seed), traits, HEIGHTS_M)
    return options.height or drawn or USUAL_HEIGHT_M


def fixed_by(options: Options) -> dict[str, Any]:
    return fixed_traits(str(options.traits)) if _asks_for_traits(options) else {}


def _asks_for_traits(options: Options) -> bool:
    return options.traits not in (None, DEFAULT)


def manner_of(traits: Traits | None, seed: int) -> Float[Array, "manners"]:
    """The model's code. The default person's follows from the seed alone, so it is the same in every step."""
    if traits:
        return np.array([getattr(traits, name) for name in MANNERS])
    return draw_manner(np.random.default_rng([seed, MANNER_STREAM]))


def person_to_plan_for(traits: Traits | None, height_m: float, shaping: Shaping | None = None) -> Person:
    """Long shins count for nothing, since the model samples for the usual ones."""
    if shaping:
        own, usual = (one.skeleton.rest_joints[KNEES, 1].mean() for one in (own_body(shaping), bundled_at(height_m)))
        return Person(height_m, shins=min(round(float(own / usual), 2), 1.0))
    return Person.of(height_m, girth_of(body_of(traits, height_m))) if traits else Person(height_m)


def asked_character(keywords: RunKeywords) -> Shaping | None:
    """What `--character`, `--bones` and `--height` ask for, read and checked."""
    if (file := keywords.get("character")) is None:
        if keywords.get("bones") is not None:
            raise InputError("--bones names the bones of a character. Give its file with --character.")
        return None
    if others := [name for name in ("body", "betas", "traits") if str(keywords.get(name)) not in ("None", "default")]:
        raise InputError(f"A character has its own shape and look. Leave out --{others[0]}.")
    height_m = Options.checked(height=keywords.get("height")).height
    return chosen_character(file, keywords.get("bones"), height_m)


def chosen_body(
    file: PathLike | None, betas: Betas | None, height: object = None, traits: object = None
) -> Shaping | None:
    """What `--body` and `--betas` ask for, read and checked. None is the bundled body."""
    if file is None:
        if betas is not None:
            raise InputError("--betas shapes an SMPL-X body. Give its file with --body, or use --height instead.")
        return None
    if height is not None:
        raise InputError("An SMPL-X body has its own height. Leave out --height, and shape it with --betas.")
    if traits is not None and str(traits).strip().lower() != DEFAULT:
        raise InputError("An SMPL-X body has its own shape and look. Leave out --traits, and shape it with --betas.")
    shaping, (low, high) = load_body(file, betas).shaping, HEIGHTS_M
    assert shaping
    if not low <= shaping.height_m <= high:
        remedy = "Choose other --betas." if shaping.betas else "The model must be in metres, with y up."
        raise InputError(f"This body is {shaping.height_m:g} m tall, and a person can be {low} to {high}. {remedy}")
    return shaping


def check_height(shaping: Shaping | None, planned_m: float) -> None:
    if shaping and abs(shaping.height_m - planned_m) > SAME_HEIGHT_M:
        raise InputError(
            f"The plan is for a person of {planned_m:g} m, and the body is {shaping.height_m:g} m tall. "
            "Run the task from a table with no `height`, so that it is planned for this body."
        )
