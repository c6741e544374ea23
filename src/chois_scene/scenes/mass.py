"""How heavy a thing is: as given, or estimated from its class and size."""

import re

import numpy as np

from ..errors import InputError
from ..geometry.sampling import surface_points
from .caches import weak_cache
from .catalogue import likeliest
from .scene import Instance, Moved

LIFTED_KG = 25.0
"""The most that one person lifts: the reference mass of ISO 11228-1."""
SLID_KG = 60.0
"""The most that one person slides. At a friction of 0.4 it takes 235 N, about the limit for starting a push."""
MASSES_KG = (0.001, 10_000.0)
"""What a user may give."""
PANEL_KG_PER_M2, CELL_M = 9.0, 0.05
"""A thing of no known class is taken to be made of boards. Both faces of a board fall in one cell, and count once."""
LEAST_SHARE = 0.3
"""Of its class's usual mass, however small a thing is, since a scan may show only a part of it."""


def mass_kg(instance: Instance) -> float:
    first = instance.first if isinstance(instance, Moved) else instance
    return _estimate(first) if first.given_mass_kg is None else first.given_mass_kg


def mass_in_words(instance: Instance) -> str:
    """`about 70 kg` for an estimate, and `70 kg` for a given mass."""
    return f"{'about ' if instance.given_mass_kg is None else ''}{mass_kg(instance):g} kg"


def parse_mass(text: str) -> float:
    """Kilograms as people type them: `12.5`, `12,5` or `12.5 kg`."""
    if re.match(r"\s*[1-9]\d{0,2},\d{3}(?!\d)", text):
        raise InputError(f"the comma in the mass {text!r} may mark thousands or decimals. Use a point, or none.")
    number = re.fullmatch(r"\s*((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(?:kgs?)?\s*", text, re.IGNORECASE)
    if not number or not MASSES_KG[0] <= (mass := float(number[1].replace(",", "."))) <= MASSES_KG[1]:
        raise InputError(f"the mass {text!r} is not a number of kilograms from {MASSES_KG[0]:g} to {MASSES_KG[1]:g}.")
    return mass


@weak_cache()
def _estimate(instance: Instance) -> float:
    """To two figures. Furniture is mostly hollow, so within a class the mass grows with the surface."""
    usual = likeliest(instance.label, instance.extent)
    if usual:
        share = _box_area(instance.extent) / _box_area(usual.size)
        mass = usual.mass_kg * max(share, LEAST_SHARE if instance.scanned else 0.0)
    else:
        area = len(surface_points(instance.parts, CELL_M)) * CELL_M**2
        mass = PANEL_KG_PER_M2 * min(area, _box_area(instance.extent)) * min(1.0, instance.extent.max() / 0.5)
    return float(f"{max(mass, MASSES_KG[0]):.2g}")


def _box_area(size: np.ndarray) -> float:
    return float(2 * size @ np.roll(size, 1))
