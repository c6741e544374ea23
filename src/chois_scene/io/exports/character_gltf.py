"""The user's own character in a glTF animation: its file as it is, with its bones animated."""

from copy import deepcopy

from ...body import skeleton as sk
from ...body.body import CharacterFile
from ...body.kinematics import forward_kinematics
from ...characters.loading import character_of
from ...geometry.transforms import from_quaternion
from ...scenes.readers.gltf.document import GltfDocument
from ..runs.stored import Tracks
from .file_frames import FileFrame
from .gltf_files import ANIMATION, add_times, add_tracks, appended, glb_bytes, rotations_of


def with_character(glb: bytes, named: CharacterFile, name: str, tracks: Tracks, frame: FileFrame, rests: bool) -> bytes:
    """Under a node of that `name`. With `rests` it is at rest in its first pose, and else as its file has it."""
    character, scale = character_of(named), named.scale * frame.units_per_m
    own, (pelvis, quaternions) = deepcopy(character.document), frame.person(tracks)
    turns = forward_kinematics(pelvis, from_quaternion(quaternions), tracks.rest_offsets)[1]
    own.header["animations"] = [{"name": ANIMATION, "channels": [], "samplers": []}]
    times = add_times(own, len(pelvis), tracks.fps)
    for number, local in character.local_matrices(pelvis / scale, turns).items():
        moves = {"translation": local[:, :3, 3]} if number == character.bones[sk.PELVIS] else {}
        add_tracks(own, number, times, moves | {"rotation": rotations_of(own["nodes"][number], local)}, rests)
    for node in own["nodes"]:
        for key in ("camera", "extensions"):
            node.pop(key, None)
    own.roots[:] = [own.append("nodes", {"name": name, "scale": [scale] * 3, "children": own.roots.copy()})]
    document = GltfDocument.of_glb(glb)
    document.roots.extend(appended(document, glb_bytes(own)))
    return glb_bytes(document)
