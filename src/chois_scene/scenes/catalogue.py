"""The usual size, mass and place of household things. The figures are a model's estimates of what shops sell."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from .labels import kind_of, singular

ELEVATIONS_M = {
    "floor": (-0.3, 0.1),
    "low": (-0.3, 1.0),
    "raised": (0.25, 1.6),
    "wall": (0.5, 2.2),
    "high": (1.2, 2.8),
    "ceiling": (1.8, 4.0),
    "any": (-0.3, 2.4),
}
"""How far above the floor a thing's lowest point may be."""

_TABLE = """
chair            0.40-0.65 0.38-0.60 0.72-1.15     5 floor   chair, dining chair, folding chair
office chair     0.55-0.75 0.55-0.72 0.85-1.30    12 floor   office chair
armchair         0.65-1.10 0.62-1.00 0.65-1.10    20 floor   armchair, lounge chair
stool            0.28-0.50 0.28-0.50 0.38-0.85     4 floor   stool, bar stool
ottoman          0.40-1.00 0.40-0.70 0.30-0.50     8 floor   pouffe
bench            0.90-2.00 0.30-0.65 0.40-0.95    15 floor   bench
sofa             1.40-2.80 0.75-1.10 0.65-1.05    55 floor   sofa
corner sofa      2.00-3.40 1.40-2.80 0.65-1.05   100 floor   corner sofa
bed              1.90-2.30 0.85-2.00 0.40-1.30    60 floor   bed, single bed
bunk bed         1.90-2.80 0.90-2.10 1.45-2.10    75 floor   bunk bed, loft bed
crib             1.15-1.45 0.60-0.80 0.80-1.15    22 floor   baby crib
dining table     0.75-2.40 0.70-1.25 0.70-0.80    24 floor   table, dining table, round table
desk             0.90-1.90 0.50-0.85 0.70-0.82    22 floor   desk
coffee table     0.65-1.40 0.45-0.90 0.30-0.52    12 floor   coffee table
side table       0.35-0.70 0.30-0.60 0.42-0.72     5 floor   side table
nightstand       0.35-0.62 0.30-0.50 0.40-0.70    10 floor   bedside table
chest of drawers 0.60-1.60 0.38-0.58 0.65-1.30    38 floor   chest of drawers
cabinet          0.45-2.00 0.32-0.62 0.65-2.00    42 floor   cabinet, sideboard, display cabinet
tv unit          0.90-2.00 0.35-0.60 0.35-0.70    28 floor   tv stand
wall cabinet     0.30-1.20 0.28-0.42 0.35-1.00    20 high    kitchen wall cabinet, cabinet
wardrobe         0.60-2.50 0.50-0.70 1.75-2.45    85 floor   wardrobe
bookcase         0.40-1.80 0.22-0.45 0.80-2.30    55 floor   bookcase, shelving unit
wall shelf       0.40-1.60 0.15-0.35 0.02-0.30     3 wall    wall shelf
piano            1.35-1.60 0.50-0.70 1.00-1.35   210 floor   piano
digital piano    1.30-1.45 0.30-0.50 0.75-0.95    40 floor   digital piano
kitchen counter  0.40-3.50 0.55-0.70 0.82-0.98    55 floor   kitchen base cabinet, kitchen counter
fridge           0.55-0.95 0.55-0.80 0.85-2.05    65 floor   refrigerator, fridge freezer
cooker           0.50-0.95 0.55-0.70 0.82-1.00    50 low     kitchen stove, oven
dishwasher       0.55-0.66 0.45-0.63 0.80-0.90    42 floor   dishwasher
washing machine  0.58-0.70 0.45-0.65 0.82-1.00    70 floor   washing machine
microwave        0.42-0.60 0.30-0.45 0.25-0.36    13 raised  microwave oven
hood             0.50-1.00 0.35-0.60 0.15-1.10    12 high    range hood
sink             0.40-1.40 0.35-0.66 0.15-1.10    20 low washbasin, kitchen sink cabinet, bathroom vanity with a basin
toilet           0.55-0.80 0.35-0.48 0.40-0.88    32 low     toilet
bath             1.40-1.90 0.68-0.90 0.48-0.70    45 floor   bathtub
shower           0.75-1.40 0.70-1.00 1.85-2.30    55 floor   shower cabin
radiator         0.40-1.60 0.05-0.20 0.30-0.95    18 low     radiator, electric panel heater
fireplace        0.90-1.80 0.30-0.80 0.90-1.50   150 floor   fireplace
door             0.68-1.10 0.03-0.35 1.95-2.25    25 floor   door, door frame
double door      1.20-2.60 0.03-0.35 1.95-2.50    50 floor   double door, sliding closet doors
window           0.45-2.60 0.03-0.35 0.45-2.25    30 any     window, window frame
stairs           1.50-4.50 0.70-2.20 2.20-3.80   300 floor   staircase, spiral staircase
pipe             0.03-0.25 0.03-0.25 1.00-3.00     6 any     pipe
railing          0.80-4.00 0.03-0.15 0.80-1.15    20 low     railing
curtain          0.50-3.50 0.03-0.25 1.20-2.70     3 low     curtain
rug              0.80-3.50 0.50-2.50 0.002-0.04    6 floor   rug
mirror           0.35-1.40 0.01-0.08 0.40-1.90     6 any     mirror
picture          0.25-1.40 0.01-0.06 0.25-1.10     2 wall    framed picture
floor lamp       0.24-0.65 0.22-0.50 1.20-1.95     5 floor   floor lamp
table lamp       0.14-0.50 0.12-0.38 0.25-0.75   1.5 raised  table lamp, desk lamp
pendant lamp     0.18-0.80 0.18-0.80 0.20-1.20     2 high    pendant lamp, chandelier
ceiling lamp     0.06-0.60 0.06-0.60 0.03-0.25     1 ceiling ceiling light, spotlight
wall lamp        0.10-0.45 0.08-0.30 0.08-0.40     1 high    wall light
tv               0.60-1.70 0.04-0.35 0.40-1.05    12 raised  television
monitor          0.42-0.75 0.12-0.25 0.33-0.55   4.5 raised  computer monitor
laptop           0.28-0.40 0.20-0.30 0.015-0.26  1.6 raised  laptop
speaker          0.14-0.40 0.12-0.32 0.18-1.10     5 any     loudspeaker
plant            0.22-1.00 0.20-0.90 0.30-1.90     8 any     potted plant
flowers          0.15-0.55 0.15-0.50 0.25-0.80   1.5 any     vase of flowers
vase             0.08-0.32 0.08-0.32 0.15-0.60   1.2 any     vase
box              0.22-0.75 0.18-0.55 0.14-0.55     3 any     box, cardboard box, crate
basket           0.25-0.65 0.20-0.48 0.15-0.65   1.5 low     basket
bin              0.20-0.60 0.20-0.60 0.25-0.90   2.5 floor   trash can
suitcase         0.35-0.85 0.18-0.38 0.45-0.80     9 low     suitcase
backpack         0.28-0.42 0.15-0.32 0.35-0.58     3 low     backpack
bag              0.25-0.60 0.10-0.32 0.20-0.45     2 low     handbag
coat rack        0.35-0.65 0.35-0.65 1.55-1.95     5 floor   coat stand
bicycle          1.55-1.90 0.40-0.70 0.90-1.15    13 floor   bicycle
beanbag          0.70-1.30 0.65-1.10 0.45-1.00     6 floor   beanbag
guitar           0.30-0.45 0.05-0.35 0.90-1.15     3 low     guitar
clock            0.12-0.50 0.03-0.12 0.10-0.50   0.8 wall    clock
kettle           0.18-0.28 0.14-0.20 0.16-0.30   1.2 raised  kettle
toaster          0.25-0.40 0.15-0.28 0.17-0.24   1.8 raised  toaster
coffee machine   0.22-0.45 0.15-0.35 0.25-0.45     4 raised  coffee machine
printer          0.38-0.55 0.30-0.48 0.15-0.40     7 low     printer
shoe             0.22-0.33 0.08-0.26 0.06-0.20   0.5 low     shoe
cushion          0.35-0.70 0.12-0.50 0.10-0.50   0.7 low     cushion
book             0.16-0.32 0.02-0.24 0.02-0.30   0.5 any     book
bottle           0.06-0.11 0.06-0.11 0.16-0.35   0.8 any     bottle
cup              0.07-0.14 0.07-0.10 0.06-0.14   0.3 raised  cup, drinking glass
mug              0.10-0.15 0.07-0.11 0.08-0.14  0.35 raised
bowl             0.12-0.32 0.12-0.32 0.05-0.14   0.5 raised  bowl
plate            0.17-0.31 0.17-0.31 0.01-0.04   0.5 raised  plate
pan              0.22-0.52 0.18-0.32 0.04-0.22   1.2 raised  frying pan, cooking pot
"""
"""Class; length, depth and height in metres, where the length is the longer side seen from above; kilograms; where it
is found; what a caption would call it."""


@dataclass(frozen=True, eq=False)
class Usual:
    label: str
    least: Float[Array, "3"]
    most: Float[Array, "3"]
    """Length, depth and height, between which most things of the class lie."""
    mass_kg: float
    """At the middle size."""
    place: str = "any"
    """A key of `ELEVATIONS_M`."""
    phrases: tuple[str, ...] = ()
    """`--recognise` never guesses a class that has none."""

    @property
    def size(self) -> Float[Array, "3"]:
        return np.sqrt(self.least * self.most)

    def misfit(self, size: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
        """0 for a length, depth and height within the range. Otherwise the sum of the log ratios that they miss by."""
        size = np.maximum(size, 1e-3)
        return np.abs(np.log(size / size.clip(self.least, self.most))).sum(axis=-1)


def _usual(line: str) -> Usual:
    label, columns = re.split(r" +(?=\d)", line, maxsplit=1)
    length, depth, height, mass, place, *rest = columns.split(maxsplit=5)
    least, most = np.array([side.split("-") for side in (length, depth, height)], float).T
    return Usual(label, least, most, float(mass), place, tuple(rest[0].split(", ")) if rest else ())


CATALOGUE = {usual.label: usual for usual in map(_usual, _TABLE.strip().splitlines())}


@cache
def usual_for(label: str) -> tuple[Usual, ...]:
    """The classes that a label may mean: "oak coffee table" one, "table" every table, and "thing" none."""
    words, kind = f" {_singular(label)}", kind_of(label)
    named = [usual for usual in CATALOGUE.values() if words.endswith(f" {_singular(usual.label)}")]
    if named and (exact := max(named, key=lambda usual: len(usual.label))).label != kind:
        return (exact,)
    return tuple(usual for usual in CATALOGUE.values() if kind_of(usual.label) == kind)


def likeliest(label: str, size: Float[Array, "3"]) -> Usual | None:
    """Of the classes that a label may mean, the one that a length, depth and height fit best."""
    return min(usual_for(label), key=lambda usual: float(usual.misfit(size)), default=None)


def _singular(label: str) -> str:
    return " ".join(map(singular, label.split()))
