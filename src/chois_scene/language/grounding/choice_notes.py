"""Says which instance was taken for a phrase, where that was not the only one it could plainly mean."""

from collections.abc import Iterator

from ...core.steps import Name, Step
from ...scenes.labels import is_plain, kind_of, label_of, singular, spelling
from ...scenes.room_words import ANY_ROOM, MAIN, room_kind
from ...scenes.rooms import Room, rooms_holding
from ...scenes.scene import Instance, Scene
from ..phrases import describe
from .everyday import is_other_word_for
from .matching import ground
from .mentions import Other
from .room_phrases import room_before

RIVALS_LISTED = 4


def what_was_taken(asked: Step, done: Step, scene: Scene) -> Iterator[str]:
    names = (done.object, *done.landmarks)
    for phrase, name in zip((asked.object, *asked.landmarks), names):
        if not (phrase and name) or isinstance(phrase, Name):
            continue
        said, taken, groups = describe(phrase), scene[name], ground(phrase, scene)
        any_will_do = isinstance(phrase, Other) or (asked.action, said.noun, taken.kind) == ("sit", "table", "table")
        if not (said.picks or said.other or any_will_do) and not {one.name for one in groups[0]} & set(names):
            yield f"{name!r} was taken for {phrase!r}, since it could not be done with a closer match."
        elif why := _why_loose(said.noun, taken, scene):
            yield f"{name!r} was taken for {phrase!r}: {why}."
        elif rivals := [one.name for one in _rivals(phrase, taken, groups) if one.name not in names]:
            more = f" and {len(rivals) - RIVALS_LISTED} more" if len(rivals) > RIVALS_LISTED else ""
            which = "The one of that very name" if name == phrase else repr(name)
            yield f"{which} was taken for {phrase!r}, and not {', '.join(map(repr, rivals[:RIVALS_LISTED]))}{more}."


def _rivals(phrase: str, taken: Instance, groups: list[list[Instance]]) -> list[Instance]:
    """Walls and floors come in pieces that nobody tells apart, and "another chair" asks for any."""
    if describe(phrase).other or taken.kind in ("wall", "floor"):
        return []
    return [one for group in groups for one in group if taken.kind == "table" or taken in group]


def _why_loose(noun: str, taken: Instance, scene: Scene) -> str | None:
    if spelling(noun) == spelling(taken.name):
        return None
    if isinstance(taken, Room):
        if room_kind(noun) not in (taken.kind, ANY_ROOM):
            return "the scene has no room of that kind, and this one serves as it"
        return "it is the largest" if noun.partition(" ")[0] in MAIN and noun != taken.label else None
    if spelling(noun) in map(spelling, taken.members) and kind_of(label_of(noun)) != taken.kind:
        return "that is one of its parts"
    label = label_of(noun)
    if set(map(singular, label.split())) <= set(map(singular, taken.label.split())) or taken.added:
        return None
    if (split := room_before(noun)) and not is_other_word_for(noun, taken.label):
        within = any(room_kind(split[0]) in (room.kind, *room.uses) for room in rooms_holding(scene, taken))
        if within or kind_of(label) == taken.kind != "table":
            return None
        return f"the scene has no {split[1]} in a {split[0]}"
    narrower = label != kind_of(label) and kind_of(label) in ("table", "chair", "lamp", "sofa")
    if is_other_word_for(noun, taken.label) or (kind_of(label) == taken.kind and is_plain(label) and not narrower):
        return None
    length, depth, height = taken.extent
    return f"it is labelled {taken.label!r}, and measures {length:.1f} x {depth:.1f} x {height:.1f} m"
