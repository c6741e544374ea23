"""What a refusal says when a scene has nothing for a phrase."""

from difflib import get_close_matches

from ...scenes.labels import FLOORS, KINDS, UNLABELLED, WALLS, is_generic, kind_of
from ...scenes.scene import Scene
from ..nouns import is_thing

LISTED = 30
MOSTLY_NAMED = 0.75
"""A scene with a smaller share of its things known by name is one of unnamed things."""
MISSPELT = 0.9
"""Words that are this like a name are that name, mistyped."""


def nearest_names(noun: str, scene: Scene, least: float = 0.7) -> str:
    labels = {instance.label for instance in scene.storey} - {UNLABELLED}
    known = {one.name.casefold(): one.name for one in (*scene.storey, *scene.rooms)}
    if not any(map(str.isdigit, noun)):
        known |= {word: word for word in (*labels, *map(kind_of, labels), *(room.label for room in scene.rooms))}
    close = [known[word] for word in get_close_matches(noun.casefold(), sorted(known), n=3, cutoff=least)]
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


def inventory(scene: Scene) -> str:
    labels = sorted({instance.label for instance in scene.storey} - {UNLABELLED})
    more = f", and {len(labels) - LISTED} more (see `chois-scene scene`)" if len(labels) > LISTED else ""
    return f" It has: {', '.join(labels[:LISTED])}{more}."


def how_to_name(scene: Scene) -> str:
    """Advice for a scene of unnamed things, and nothing for another."""
    things = [one for one in scene.storey if one.kind not in {*FLOORS, *WALLS, "ceiling"} and not one.added]
    if any(one.guessed for one in things):
        return " To correct what --recognise guessed, edit `scene --export labels.csv` and give it as --labels."
    unnamed = [one for one in things if one.kind not in KINDS and (is_generic(one.label) or not is_thing(one.kind))]
    if len(unnamed) <= (1 - MOSTLY_NAMED) * len(things):
        return ""
    return (
        f" {len(unnamed)} of its {len(things)} things have no name that says what they are. Add --recognise to name "
        "them by their look, or fill in `scene --export labels.csv` and give it as --labels."
    )
