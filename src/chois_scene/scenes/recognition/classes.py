"""The classes that can be guessed: where each is found, and what it looks like. Their sizes are the catalogue's."""

from dataclasses import dataclass

from ..catalogue import CATALOGUE, Usual

_ELEVATIONS_M = {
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
chair             floor    chair, dining chair, folding chair
office chair      floor    office chair
armchair          floor    armchair, lounge chair
stool             floor    stool, bar stool
ottoman           floor    pouffe
bench             floor    bench
sofa              floor    sofa
corner sofa       floor    corner sofa
beanbag           floor    beanbag
bed               floor    bed, single bed
bunk bed          floor    bunk bed, loft bed
crib              floor    baby crib
dining table      floor    table, dining table, round table
desk              floor    desk
coffee table      floor    coffee table
side table        floor    side table
nightstand        floor    bedside table
chest of drawers  floor    chest of drawers
cabinet           floor    cabinet, sideboard, display cabinet
tv unit           floor    tv stand
wall cabinet      high     kitchen wall cabinet, cabinet
wardrobe          floor    wardrobe
bookcase          floor    bookcase, shelving unit
wall shelf        wall     wall shelf
piano             floor    piano
digital piano     floor    digital piano
kitchen counter   floor    kitchen base cabinet, kitchen counter
fridge            floor    refrigerator, fridge freezer
cooker            low      kitchen stove, oven
dishwasher        floor    dishwasher
washing machine   floor    washing machine
microwave         raised   microwave oven
hood              high     range hood
sink              low      washbasin, kitchen sink cabinet, bathroom vanity with a basin
toilet            low      toilet
bath              floor    bathtub
shower            floor    shower cabin
radiator          low      radiator, electric panel heater
fireplace         floor    fireplace
door              floor    door, door frame
double door       floor    double door, sliding closet doors
window            any      window, window frame
stairs            floor    staircase, spiral staircase
pipe              any      pipe
railing           low      railing
curtain           low      curtain
rug               floor    rug
mirror            any      mirror
picture           wall     framed picture
floor lamp        floor    floor lamp
table lamp        raised   table lamp, desk lamp
pendant lamp      high     pendant lamp, chandelier
ceiling lamp      ceiling  ceiling light, spotlight
wall lamp         high     wall light
tv                raised   television
monitor           raised   computer monitor
laptop            raised   laptop
speaker           any      loudspeaker
plant             any      potted plant
flowers           any      vase of flowers
vase              any      vase
box               any      box, cardboard box, crate
basket            low      basket
bin               floor    trash can
suitcase          low      suitcase
backpack          low      backpack
bag               low      handbag
coat rack         floor    coat stand
bicycle           floor    bicycle
guitar            low      guitar
clock             wall     clock
kettle            raised   kettle
toaster           raised   toaster
coffee machine    raised   coffee machine
printer           low      printer
shoe              low      shoe
cushion           low      cushion
book              any      book
bottle            any      bottle
cup               raised   cup, drinking glass
bowl              raised   bowl
plate             raised   plate
pan               raised   frying pan, cooking pot
"""
"""Class; where it is; what a caption would call it."""

_MAY_HANG = {"tv", "mirror", "window", "radiator", "sink", "toilet", "curtain", "pipe", "speaker", "railing"}
"""Beside those whose place is a wall or a ceiling."""

OTHERS = (
    *("toy", "tool", "person", "animal", "vehicle", "piece of food", "piece of clothing", "towel", "sculpture"),
    *("electronic device", "kitchen utensil", "exercise machine", "light switch", "ladder", "umbrella", "candle"),
    *("plain block", "plain cylinder", "flat board", "ball"),
)
"""What looks most like one of these stays unnamed."""


@dataclass(frozen=True)
class Category:
    usual: Usual
    elevation_m: tuple[float, float]
    phrases: tuple[str, ...]
    may_hang: bool


def _class(line: str) -> Category:
    label, where, phrases = (cell.strip() for cell in line.split("  ") if cell)
    may_hang = where in ("wall", "high", "ceiling") or label in _MAY_HANG
    return Category(CATALOGUE[label], _ELEVATIONS_M[where], tuple(phrases.split(", ")), may_hang)


CLASSES = tuple(map(_class, _TABLE.strip().splitlines()))
