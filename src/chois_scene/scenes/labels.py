"""What names mean: from a node's name to its class, and what is known about classes."""

import re
from functools import lru_cache

_NOISE = {"sm", "sk", "geo", "mesh", "lod", "obj"}
_GENERIC = {
    *("cube", "plane", "cylinder", "sphere", "icosphere", "cone", "torus", "circle", "box", "line", "shape", "solid"),
    *("poly", "surface", "p", "object", "group", "empty", "null", "node", "geometry", "material", "unlabelled"),
}
_SYNONYMS = """
lamp: floor lamp, uplight, floor uplight, standing lamp, standard lamp, torchiere, light
lamp: floorlamp, uplighter, floor light
shelf: shelves, bookcase, bookshelf, bookshelves, book shelf, shelving, shelving unit, rack, shelf unit, book case
sofa: couch, settee, loveseat, love seat, sectional, divan
chair: seat, armchair, arm chair, easy chair, recliner
stool: footstool, barstool, ottoman, pouf, pouffe
suitcase: luggage, valise
basket: hamper, laundry basket
box: crate, carton, parcel, package, cardboard box
bin: trash can, trashcan, dustbin, wastebasket, waste bin, garbage can, rubbish bin, trash bin
bin: garbage bin, waste basket, wastepaper basket, waste paper basket, wastebin, garbagecan
bin: litter bin, trash, garbage
table: dining table, kitchen table, dinner table, desk, dining room table
nightstand: bedside table, night stand, night table, bedside cabinet, bed side table
tv: television, telly, tv screen, flat tv, tv set, television set, flatscreen
fridge: refrigerator, fridge freezer
counter: countertop, counter top, kitchen worktop, kitchen countertop
counter: worktop, kitchen counter, kitchen cabinet, base cabinet
wardrobe: closet, armoire
cabinet: cupboard, sideboard, credenza, buffet
chest: dresser, chest of drawer, bureau
plant: indoor plant, houseplant, pot plant, potted plant, house plant
rug: carpet, mat, area rug
bench: bank
cooker: stove, oven, cooktop
bath: bathtub, tub
toilet: toilet unit, loo, wc
sink: washbasin, basin, wash basin
stair: staircase, stairs, stairway
door: doorway, door frame
floor: ground
"""
_KIND_OF = {
    word.strip(): line.split(":")[0] for line in _SYNONYMS.strip().splitlines() for word in re.split("[:,]", line)
}
NARROWER = {"armchair", "arm chair", "easy chair", "recliner", "desk", "rack", "ottoman", "pouf", "pouffe"}
"""Synonyms that are a second choice: someone who says "chair" means the armchair only if no other will do."""
WALLS = {"wall", "window"}
FLOORS = {"floor", "rug"}
BUILDING = WALLS | FLOORS | {"ceiling"}
SEATS = {"chair", "stool"}
_FITTED = {"ceiling", "door", "stair", "pipe", "radiator", "railing", "handrail", "pillar", "beam", "blinds", "curtain"}
PLUMBED = {"sink", "toilet", "bath", "shower", "cooker", "dishwasher", "washer", "fridge", "counter", "fireplace"}
_HEAVY = {"sofa", "bed", "wardrobe", "shelf", "piano", "cabinet", "appliance"}
BUILT_IN = WALLS | FLOORS | _FITTED | PLUMBED
"""Kinds that are part of the building, or connected to it."""
SILLS = {"sill", "threshold", "curb", "kerb"}
"""Part of the building too. The readers go by `BUILT_IN`, so adding these to it would change stored scenes."""
FIXED = BUILT_IN | _HEAVY
"""Kinds that usually stay where they are."""
KINDS = FIXED | set(_KIND_OF.values())
UNLABELLED = "unlabelled"
NAMES_KEPT = 4096
"""Each phrase is compared with every name in the scene."""


@lru_cache(maxsize=NAMES_KEPT)
def label_of(name: str) -> str:
    """The words of a name, without its numbering: `SM_FloorLamp_01` and `Floor lamp.003` are both `floor lamp`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\d+x\d+", " ", name))
    return " ".join(word for word in re.findall(r"[^\W\d_]+", spaced.casefold()) if word not in _NOISE) or UNLABELLED


@lru_cache(maxsize=NAMES_KEPT)
def singular(word: str) -> str:
    if word in _KIND_OF or word in KINDS:
        return word
    return re.sub(r"(?<=[xh])es$|(?<=[^s])s$", "", word)


def is_plain(label: str) -> bool:
    """Whether a label is only a word for its kind, and describes nothing more."""
    words = [singular(word) for word in label.split()]
    return len(words) == 1 or " ".join(words) in _KIND_OF


@lru_cache(maxsize=NAMES_KEPT)
def kind_of(label: str) -> str:
    """The plain word for what a label names: its last noun, or that noun's usual synonym."""
    words = [singular(word) for word in re.split(r" (?:with|of|for) ", label)[0].split()]
    for start in range(len(words)):
        if " ".join(words[start:]) in _KIND_OF:
            return _KIND_OF[" ".join(words[start:])]
    return words[-1] if words else UNLABELLED


def is_generic(label: str) -> bool:
    """Whether a label is only what a modelling program calls a new mesh or group."""
    return all(word in _GENERIC for word in label.split())


def may_be_structure(kind: str) -> bool:
    """Whether a mesh of this kind could hold a floor or a wall. `Box` is also what some programs call any cuboid."""
    return kind not in KINDS or kind in ("floor", "wall", "box")


@lru_cache(maxsize=NAMES_KEPT)
def spelling(name: str) -> tuple[str, tuple[int, ...]]:
    """A name's letters and numbers, however they are separated."""
    return "".join(filter(str.isalpha, name.casefold())), tuple(map(int, re.findall(r"\d{1,18}", name)))
