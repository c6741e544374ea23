"""Word lists for nouns and adjectives, which the grammar uses with no scene to find names and resolve pronouns."""

import re
from difflib import get_close_matches

from ..scenes.room_words import ROOM_NOUNS


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FIXTURES = _set(
    "door doorway window wall fridge refrigerator sink counter fireplace radiator stove oven stair entrance"
)
BULKY = FIXTURES | _set(
    "sofa couch settee bed table desk shelf bookcase bookshelf wardrobe closet cabinet dresser piano"
)
LEGGED = _set(
    "table desk bed chair armchair stool bench nightstand sofa couch shelf counter sideboard cart trolley ottoman"
)
"""What a thing can be put under."""
SURFACES = LEGGED | _set("bookcase bookshelf cabinet dresser countertop worktop ottoman stand rug carpet mat floor")
SEATS = _set(
    "chair armchair stool barstool bench sofa couch settee loveseat recliner ottoman pouf pouffe beanbag seat bed"
)
TABLES = _set("table desk counter bar island piano")
"""What a person sits at."""
CONTAINERS = _set("box crate carton suitcase chest trunk")
PORTABLE = _set(
    "cup mug glass bowl plate dish bottle jar kettle vase candle book magazine newspaper laptop tablet phone remote "
    "keyboard cushion pillow blanket towel toy ball doll shoe boot hat umbrella bag backpack handbag parcel package "
    "pan pot camera phone jug teapot apple banana spoon fork knife sponge pen pencil key flower control"
)
"""What is too small to be a likely landmark."""
STANDING = _set("chair armchair stool table desk bench lamp bin can sofa couch nightstand ottoman plant")
"""What usually stands on the floor."""
FURNITURE = (BULKY | SURFACES | CONTAINERS | STANDING) - _set("floor wall can")
OVERHEAD = _set("window tv television shelf mirror picture painting clock stair light lamp wall rug carpet mat")
"""What even a bulky thing may stand on or under."""
FITTED = FIXTURES | _set("curtain blind mirror painting picture poster clock shelf handle knob plant tv television")
"""What may tell one wall, door or window from another."""
ROOMS = ROOM_NOUNS | {"corner"}
VAGUE = _set(
    "left right side front back middle centre center top bottom end edge place spot position location way bit little "
    "other same rest stuff lot few couple half first last next second former latter noon night angle shoulder"
)
"""These name nothing by themselves."""
ABSTRACT = _set(
    "speed pace own behalf leisure convenience force purpose risk time care call turn order volume music use life sale "
    "boil dry dim max maximum minimum normal double high low peek look break nap moment minute second favor favour "
    "present"
)
"""Nor does a name that ends in one of these: "at full speed", "by the window to dry"."""
THINGS = (FURNITURE | OVERHEAD | ROOMS).union(
    _set(
        """
        floor ground ceiling can seat loveseat recliner rocker sectional futon beanbag bag pouf pouffe footstool
        footrest barstool highchair crib cot mattress headboard cushion pillow blanket duvet comforter cupboard armoire
        drawer bureau credenza console buffet hutch vanity locker rack shelving unit island bar top surface ledge sill
        windowsill mantel mantelpiece hearth frame panel board whiteboard screen monitor display computer pc laptop
        keyboard mouse printer speaker stereo radio telly set phone tablet remote control camera tripod easel uplight
        uplighter lantern torchiere shade lampshade chandelier candle bulb fan heater purifier humidifier conditioner
        vacuum cleaner hoover broom mop bucket pail basket hamper trashcan dustbin wastebasket trash garbage rubbish
        waste recycling laundry parcel package case briefcase backpack rucksack handbag luggage barrel tub container jar
        bottle cup mug glass bowl plate dish tray pot pan kettle toaster microwave blender maker machine washer dryer
        dishwasher freezer cooker cooktop hob hood appliance toilet bath bathtub shower stall basin washbasin tap faucet
        towel paper tissue holder dispenser organizer organiser hanger hook tree houseplant planter flower flowerpot
        vase fern cactus palm sculpture statue ornament decoration art poster photo book magazine newspaper toy ball
        bear doll guitar bike bicycle shoe boot coat jacket hat umbrella clothes clothing cloth curtain blind blinds
        pillar column post pole beam pipe vent railing rail handrail banister staircase stairway step ladder stepladder
        plug outlet socket switch knob handle leg arm base lid cover runner divider partition gate exit balcony patio
        porch nook area station centre center system aquarium tank cage safe cooler pedestal podium workbench longue
        lounger chaise cube cylinder sphere cone plane object item thing mesh model prop block pallet tool toolbox kit
        equipment utensil knife bedside side end corner front back left right copy doormat pile stack coffee tea
        stroller pram pushchair wheelchair walker scooter skateboard dolly wagon wheelbarrow hassock divan daybed bunk
        bassinet cradle playpen highboy tallboy chiffonier etagere lectern projector router amplifier amp subwoofer
        dumbbell kettlebell treadmill mannequin globe urn teapot jug pitcher thermos binder folder notebook duffel
        hatstand coatrack dehumidifier extinguisher shredder scanner grill barbecue hammock parasol keg cello harp
        watch key scissors headphone spoon fork spatula sponge apple banana fruit pen pencil wallet saucepan
        """
    )
)
SIZES = {
    **dict.fromkeys(_set("small smaller smallest little littlest tiny tiniest"), ("bulk", -1)),
    **dict.fromkeys(_set("big bigger biggest large larger largest huge"), ("bulk", 1)),
    **dict.fromkeys(_set("tall taller tallest high higher highest"), ("height", 1)),
    **dict.fromkeys(_set("low lower lowest short shorter shortest"), ("height", -1)),
    **dict.fromkeys(_set("long longer longest wide wider widest"), ("length", 1)),
    **dict.fromkeys(_set("narrow narrower narrowest"), ("length", -1)),
}
"""Each with what it measures, and whether the most or the least is meant."""
COLOURS = _set("red orange yellow green blue purple pink brown black white grey gray")
NEAREST = _set("nearest closest")
QUALITIES = COLOURS | NEAREST | set(SIZES)
ADJECTIVES = QUALITIES | _set(
    "wooden wood metal plastic leather wicker cardboard round square flat old new heavy empty spare dark beige "
    "standing mounted dining living reading rocking folding rolling swivel potted indoor storage filing washing "
    "writing dressing night arm foot work computer double single modern"
)
NUMBERS = {
    word: k for k, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
NEVER_IN_A_NAME = _set(
    """
    , . ; the a an this that these those my our your his her their its some any all both each every another other such
    i me we us you he him she they them it itself myself yourself themselves one ones something anything everything
    someone everyone somewhere anywhere everywhere nowhere here there where what which who whose why how
    and but so then than as because since though although until till once before after also too yet again twice first
    of for from with off out up down over around about above across along among amid through past via beyond opposite
    outside towards per like using is are was were be been being am do does did done has have had having should must
    could would will shall may might need needs want wants goes belongs very quite almost just still already even more
    less most much many several few times ever always soon later today tomorrow tonight afterwards afterward beforehand
    together alone upright upside closer nearer farthest furthest next close straight ahead far
    """
)
NEVER_MOVED = _set("hand head foot feet knee eye finger body button plug curtain blind stair page alarm timer")
"""With these, a verb of moving means something else: "push the button", "take the stairs"."""
OTHER_VERBS = _set(
    "run sit look lie jump dance sleep wait stay kneel crouch crawl climb hop lean hide read eat cook wash clean dust "
    "water open shut paint fix break hang flip tip tilt swap replace keep watch play relax work sweep wipe fold empty "
    "switch plug hook tap light vacuum hoover mop shower cover block phone pile post pipe vent exit frame screen shade "
    "bear toy panel board seat center centre end back side top square double paper coat trash waste control copy "
    "display model prop bar ground surface stall pump iron"
)
"""A clause with no verb cannot start with these, though some are things too."""
ONE_THING = _set(
    "flowers keys scissors headphones shelves drawers stairs steps blinds curtains clothes scales canvas atlas lens "
    "thermos"
)


def head_of(noun: str) -> str:
    """The word that says what kind of thing it is: `chair` of "dining chairs" or "chair_2", `box` of "box of toys"."""
    return singular_of(["", *re.findall(r"[^\W\d_]+", noun.split(" of ")[0])][-1])


def singular_of(word: str) -> str:
    return (
        word
        if word.endswith(("ss", "us"))
        else re.sub(r"(?:(?<=x)|(?<=[cs]h)|(?<=ss))es$|s$", "", word.replace("lves", "lf"))
    )


def is_plural(noun: str) -> bool:
    last = noun.split(" of ")[0].rpartition(" ")[2]
    return last.replace("-", "").isalpha() and len(last) > 2 and last != singular_of(last) and last not in ONE_THING


def is_known(word: str) -> bool:
    """Whether it is a word for a thing or its looks, or has the digits or marks of an instance's name."""
    parts = word.split("-")
    return bool(re.search(r"[\d_.:]", word)) or parts[-1] in ADJECTIVES or is_thing(parts[-1])


def is_thing(word: str) -> bool:
    return word in THINGS or singular_of(word) in THINGS


def is_misspelt_thing(word: str) -> bool:
    """So that "coffee tabel" gets as far as the scene, which can offer the nearest names."""
    alike = [thing for thing in THINGS if thing[0] == word[0] and abs(len(thing) - len(word)) < 2]
    return len(word) > 3 and bool(get_close_matches(word, alike, n=1, cutoff=0.75))


def singular_noun(noun: str) -> str:
    kind, of, rest = noun.partition(" of ")
    return singular_of(kind) + of + rest
