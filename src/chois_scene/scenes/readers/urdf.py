"""Reads a URDF with every joint at zero: furniture with its doors and drawers shut."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial.transform import Rotation
from trimesh import Trimesh

from ...geometry.transforms import X, rigid
from ..colours import GREY, painted
from .habitat_assets import MeshLibrary, PlacedMesh, check_totals, moved, numbers, scaling
from .habitat_dataset import CONFIG_BYTES, reading
from .limits import checked_bytes

SPHERE_SUBDIVISIONS = 2
MOST_PARTS = 2_000
_PARTS = {"link", "visual", "collision"}
_MOVING = ("revolute", "prismatic")


@dataclass(frozen=True, eq=False)
class MovingLink:
    """A link on a joint that is not fixed, with all that hangs from it."""

    name: str
    slides: bool
    frame: Float[Array, "4 4"]
    axis: Float[Array, "3"]
    """In the joint's `frame`."""
    limits: tuple[float, float]
    pieces: list[PlacedMesh]


def read_urdf(path: Path, assets: MeshLibrary) -> tuple[list[PlacedMesh], list[MovingLink]]:
    """Every link's meshes, and the links that move against the base.

    Both are in the root link's inertial frame, which is the one that Habitat places.
    """
    with reading(path, "URDF file"):
        robot = fromstring(checked_bytes(path, CONFIG_BYTES))
        if robot.tag != "robot":
            raise ValueError(f"its top element is <{robot.tag}>, not <robot>")
        if (count := sum(element.tag in _PARTS for element in robot.iter())) > MOST_PARTS:
            raise ValueError(f"it has {count:,} links and shapes, and the limit is {MOST_PARTS:,}")
        links = {link.attrib["name"]: link for link in robot.findall("link")}
        joints = {_part(joint, "child").attrib["link"]: joint for joint in robot.findall("joint")}
        pieces, moves_with = [], dict[str, MovingLink]()
        for name, base_from_link in _link_poses(robot, links).items():
            if name in joints:
                above = moves_with.get(_part(joints[name], "parent").attrib["link"])
                if link := above or _moving_link(name, joints[name], base_from_link):
                    moves_with[name] = link
            for shape in links[name].findall("visual") or links[name].findall("collision"):
                own = moved(base_from_link @ _origin(shape), _pieces(shape, path, assets))
                pieces += own
                check_totals(path, len(pieces))
                if name in moves_with:
                    moves_with[name].pieces.extend(own)
        return pieces, [link for link in dict.fromkeys(moves_with.values()) if link.pieces]


def _moving_link(name: str, joint: Element, frame: Float[Array, "4 4"]) -> MovingLink | None:
    """None if the joint is fixed, or turns without limit as a wheel does."""
    axis, limit = joint.find("axis"), joint.find("limit")
    if joint.get("type") not in _MOVING or limit is None:
        return None
    lower, upper = (float(_numbers(limit, end, 1, "0")[0]) for end in ("lower", "upper"))
    direction = X if axis is None else _numbers(axis, "xyz", 3, "1 0 0")
    return MovingLink(name, joint.get("type") == "prismatic", frame, direction, (lower, upper), [])


def _link_poses(robot: Element, links: dict[str, Element]) -> dict[str, Float[Array, "4 4"]]:
    joints_from, children = defaultdict(list), []
    for joint in robot.findall("joint"):
        parent, child = (_part(joint, end).attrib["link"] for end in ("parent", "child"))
        joints_from[parent].append((child, joint))
        children.append(child)
    order = list(links.keys() - children)
    if len(order) != 1 or sorted([*order, *children]) != sorted(links):
        raise ValueError("its joints do not join its links into one tree")
    poses = {order[0]: np.linalg.inv(_origin(links[order[0]].find("inertial")))}
    for parent in order:  # grows as the tree is walked
        for child, joint in joints_from[parent]:
            poses[child] = poses[parent] @ _origin(joint)
            order.append(child)
    if len(poses) < len(links):
        raise ValueError("some of its joints form a loop")
    return poses


def _pieces(shape: Element, path: Path, assets: MeshLibrary) -> list[PlacedMesh]:
    geometry = _part(shape, "geometry/*")
    if geometry.tag == "mesh":
        pieces = assets.pieces(path.parent / geometry.attrib["filename"], f"{path.stem} lacks that part")
        return moved(scaling(_numbers(geometry, "scale", 3, "1 1 1")), pieces)
    colour = shape.find("material/color")
    red, green, blue = GREY if colour is None else np.rint(255 * _numbers(colour, "rgba", 4)[:3].clip(0, 1))
    return [PlacedMesh(painted(_primitive(geometry), (red, green, blue)), np.eye(4))]


def _primitive(geometry: Element) -> Trimesh:
    if geometry.tag == "box":
        return trimesh.creation.box(_numbers(geometry, "size", 3))
    if geometry.tag == "sphere":
        return trimesh.creation.icosphere(SPHERE_SUBDIVISIONS, _numbers(geometry, "radius", 1)[0])
    if geometry.tag == "cylinder":
        return trimesh.creation.cylinder(_numbers(geometry, "radius", 1)[0], _numbers(geometry, "length", 1)[0])
    raise ValueError(f"it has a <{geometry.tag}>, and only a mesh, box, sphere or cylinder can be read")


def _origin(element: Element | None) -> Float[Array, "4 4"]:
    origin = None if element is None else element.find("origin")
    if origin is None:
        return np.eye(4)
    rotation = Rotation.from_euler("xyz", _numbers(origin, "rpy", 3, "0 0 0")).as_matrix()
    return rigid(rotation, _numbers(origin, "xyz", 3, "0 0 0"))


def _part(element: Element, path: str) -> Element:
    if (found := element.find(path)) is None:
        raise ValueError(f"a <{element.tag}> lacks its {path.removesuffix('/*')}")
    return found


def _numbers(element: Element, name: str, count: int, default: str = "") -> Float[Array, "count"]:
    """ReplicaCAD puts commas between some."""
    return numbers(element.get(name, default).replace(",", " ").split(), count, name)
