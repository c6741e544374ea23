"""Which of a rig's bones is which joint. The limbs and the head need names; the rest follows from the tree."""

import csv
import re
from collections.abc import Mapping
from pathlib import Path

from ..body import skeleton as sk
from ..errors import InputError
from ..scenes.readers.gltf.document import GltfDocument
from ..scenes.readers.gltf.hierarchy import path_to, walk

_PARTS = {
    "hip": "upleg thigh upperleg hip",
    "knee": "leg calf lowerleg shin knee",
    "ankle": "foot ankle",
    "shoulder": "arm upperarm",
    "elbow": "forearm lowerarm elbow",
    "wrist": "hand wrist",
}
"""As Mixamo, Unreal and VRM name the bone that starts at each joint."""
_JOINT_OF = {word: joint for joint, words in _PARTS.items() for word in words.split()}
NAMED = ("head", *(f"{side}_{joint}" for joint in _PARTS for side in sk.SIDES))
COLUMNS = "joint", "bone"
_PREFIXES = re.compile(r"^(.*[:|]|mixamorig\d*_?|j_bip_(c_)?|def-)", re.IGNORECASE)
_FINGER_WORDS = {"index": "index", "middle": "middle", "pinky": "pinky|little", "ring": "ring", "thumb": "thumb"}


def joint_named(bone: str) -> str | None:
    """`mixamorig:LeftForeArm`, `lowerarm_l` and `leftLowerArm` are all the left elbow."""
    words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _PREFIXES.sub("", bone)).lower())
    sides = [side for side in sk.SIDES if side in words or side[0] in words]
    part = "".join(word for word in words if word not in ("left", "right", "l", "r"))
    if len(sides) == 1 and part in _JOINT_OF:
        return f"{sides[0]}_{_JOINT_OF[part]}"
    return "head" if words == ["head"] else None


def read_table(path: Path) -> dict[str, str]:
    """The rig's own bone for each joint. The columns are those headed `joint` and `bone`, or else the only two."""
    try:
        lines = path.read_text("utf-8-sig").replace("\N{NO-BREAK SPACE}", " ").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"The table of bones {path} cannot be read as UTF-8 text: {error}.") from error
    rows = [[cell.strip() for cell in _cells(line)] for line in lines]
    headings = ([cell.lower() for cell in row] for row in rows)
    first, heading = next(((k, one) for k, one in enumerate(headings, 1) if {*COLUMNS} <= {*one}), (0, []))
    table = {}
    for number, row in enumerate(rows[first:], start=first + 1):
        chosen = [dict(zip(heading, row)).get(name, "") for name in COLUMNS] if heading else row
        if not (cells := [cell for cell in chosen if cell]) or cells[0].lower() == "joint":
            continue
        if len(cells) != 2 or not (joint := cells[0] if cells[0] in NAMED else joint_named(cells[0])):
            said = f"Line {number} of {path}, {lines[number - 1][:60]!r}, is not JOINT,BONE"
            raise InputError(f"{said}. The joints are: {', '.join(NAMED)}.")
        table[joint] = cells[1]
    if not table:
        raise InputError(f"The table of bones {path} has no rows. Give one such as `left_shoulder,BONE`.")
    return table


def _cells(line: str) -> list[str]:
    return next(csv.reader([line], delimiter=max(",;\t", key=line.count), skipinitialspace=True))


def named_bones(document: GltfDocument, table: Mapping[str, str]) -> dict[str, int]:
    """The node of each of `NAMED`: by the table, else by a VRM's own list, else by its name."""
    nodes, extensions = document["nodes"], document.header.get("extensions", {})
    skinning = {joint for skin in document["skins"] for joint in skin["joints"]}
    bones = [(nodes[k].get("name", ""), k) for _, k in walk(document, document.roots) if k in skinning]
    listed = [(one["bone"], one["node"]) for one in extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", ())]
    listed += [
        (k, one["node"]) for k, one in extensions.get("VRMC_vrm", {}).get("humanoid", {}).get("humanBones", {}).items()
    ]
    own = dict(reversed(bones))
    if set(sk.JOINT_NAMES[: sk.BODY_JOINTS]) <= own.keys():  # where `left_foot` is the ball of the foot
        listed, table = [], {joint: joint for joint in NAMED} | dict(table)
    found = {joint: node for name, node in reversed([*listed, *bones]) if (joint := joint_named(name))}
    if unknown := [bone for bone in table.values() if bone not in own]:
        raise InputError(f"it has no bone {unknown[0]!r}, which the table of bones names")
    found |= {joint: own[bone] for joint, bone in table.items()}
    if missing := [joint for joint in NAMED if joint not in found]:
        raise InputError(
            f"no bone has a Mixamo, Unreal or VRM name for {', '.join(missing)}. Give --bones a table with a row "
            f"such as `{missing[0]},BONE` for each. Its bones are: {', '.join(name for name, _ in bones[:70])}"
        )
    return found


def all_bones(document: GltfDocument, named: Mapping[str, int]) -> list[int | None]:
    """For each of the skeleton's joints. A rig may lack some of the spine, the collars, the toes and any finger."""
    paths, found = {joint: path_to(document, node) for joint, node in named.items()}, dict(named)
    legs = [k for k in paths["head"] if k in paths["left_hip"] and k in paths["right_hip"]]
    trunk = [k for k in paths["head"] if k in paths["left_shoulder"] and k in paths["right_shoulder"]]
    chains = [[f"{side}_{joint}" for joint in list(_PARTS)[k : k + 3]] for side in sk.SIDES for k in (0, 3)]
    limbs_hold = all(named[a] in paths[b][:-1] and named[b] in paths[c][:-1] for a, b, c in chains)
    if not (limbs_hold and 0 < len(legs) < len(trunk) < len(paths["head"])):
        raise InputError("its limbs and head do not hang from one spine, as in a control rig. Export a game skeleton")
    spine, neck = trunk[len(legs) :], paths["head"][len(trunk) : -1]
    found |= {"pelvis": legs[-1], "spine3": spine[-1]} | dict(zip(["neck"], neck))
    found |= dict(zip(["spine1"], spine[:-1])) | ({"spine2": spine[len(spine) // 2]} if len(spine) > 2 else {})
    for side in sk.SIDES:
        found |= dict(zip([f"{side}_collar"], paths[f"{side}_shoulder"][len(trunk) : -1]))
        found |= dict(zip([f"{side}_foot"], _below(document, named[f"{side}_ankle"], "toe|ball|_foot")))
        for finger, words in _FINGER_WORDS.items():
            found |= {
                f"{side}_{finger}{k}": node
                for k, node in zip((1, 2, 3), _below(document, named[f"{side}_wrist"], words))
            }
    return [found.get(joint) for joint in sk.JOINT_NAMES]


def _below(document: GltfDocument, top: int, words: str) -> list[int]:
    """The bones with one of the words in their names, nearest first. A finger's metacarpal is part of the palm."""
    names = {k: document["nodes"][k].get("name", "").lower() for above, k in walk(document, [top]) if above is not None}
    return [k for k, name in names.items() if re.search(words, name) and ("metacarpal" not in name or "thumb" in name)]
