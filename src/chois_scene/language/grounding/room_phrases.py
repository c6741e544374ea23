"""Which rooms some words mean."""

from ...core.steps import Name
from ...errors import InputError
from ...scenes.labels import spelling
from ...scenes.room_words import ANY_ROOM, MAIN, is_plain_room, room_kind
from ...scenes.rooms import Room
from ...scenes.scene import Scene
from .not_found import how_to_name

STANDS_IN_FOR = {"terrace": "balcony", "balcony": "terrace"}


def rooms_called(noun: str, scene: Scene) -> list[Room]:
    """Those of the working storey that words mean, or else those of other storeys."""
    if not room_kind(noun):
        return []
    here = [room for room in scene.rooms if room.storey == scene.storey_number]
    everywhere = list(scene.rooms)
    return _exactly(noun, here) or _exactly(noun, everywhere) or _loosely(noun, here) or _loosely(noun, everywhere)


def _exactly(noun: str, rooms: list[Room]) -> list[Room]:
    if isinstance(noun, Name):
        return [room for room in rooms if room.name == noun]
    if any(map(str.isdigit, noun)):
        return [room for room in rooms if spelling(room.name) == spelling(noun)]
    kind, letters = room_kind(noun), spelling(noun)[0].removesuffix("s")
    if kind == ANY_ROOM:
        return rooms
    labelled = [room for room in rooms if spelling(room.label)[0].endswith(letters)]
    return labelled or [room for room in rooms if room.kind == kind and is_plain_room(noun)]


def _loosely(noun: str, rooms: list[Room]) -> list[Room]:
    """The main bedroom is the largest, and a room with a dining table will do for the dining room."""
    kind = room_kind(noun)
    if isinstance(noun, Name) or any(map(str.isdigit, noun)):
        return []
    if noun.partition(" ")[0] in MAIN:
        return [room for room in rooms if room.kind == kind][:1]
    if not is_plain_room(noun):
        return []
    return [room for room in rooms if kind in room.uses or STANDS_IN_FOR.get(room.kind) == kind]


def rooms_for(noun: str, scene: Scene) -> list[Room]:
    """As `rooms_called`, on the working storey. Raises `InputError` if it has none."""
    rooms = rooms_called(noun, scene)
    if not rooms:
        raise InputError(f"There is no {noun!r} in the scene. {listed(scene)}{how_to_name(scene)}")
    if rooms[0].storey != scene.storey_number:
        raise InputError(
            f"There is no {noun!r} on this storey. "
            f"Go to {rooms[0].name!r} first, or start on its storey with --storey {rooms[0].storey}."
        )
    return rooms


def listed(scene: Scene) -> str:
    names = [room.name for room in scene.rooms if room.storey == scene.storey_number]
    return f"Its rooms{' on this storey' if scene.storey_heights[1:] else ''} are: {', '.join(names)}."


def room_before(noun: str) -> tuple[str, str] | None:
    """The room and the thing in words such as "kitchen table"."""
    words = noun.split()
    cuts = (cut for cut in range(len(words) - 1, 0, -1) if room_kind(" ".join(words[:cut])))
    return next(((" ".join(words[:cut]), " ".join(words[cut:])) for cut in cuts), None)
