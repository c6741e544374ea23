"""A rigged glTF, played and re-posed by the format's own rules, with none of the product's code."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
SPACING_M, MOST_CUTS = 0.004, 10


class Rig:
    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        end = 20 + struct.unpack_from("<I", content, 12)[0]
        self.gltf, self._blob = json.loads(content[20:end]), bytearray(content[end + 8 :])
        self.nodes = self.gltf["nodes"]
        self.numbers = {node.get("name"): number for number, node in enumerate(self.nodes)}

    def rows(self, number: int) -> np.ndarray:
        """A view, so that writing to it changes the file."""
        accessor = self.gltf["accessors"][number]
        view, kind = self.gltf["bufferViews"][accessor["bufferView"]], np.dtype(TYPES[accessor["componentType"]])
        shape, start = (
            (accessor["count"], WIDTHS[accessor["type"]]),
            view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
        )
        return np.ndarray(
            shape, kind, self._blob, start, (view.get("byteStride", shape[1] * kind.itemsize), kind.itemsize)
        )

    def worlds(self, animated: bool = True) -> np.ndarray:
        """By node and frame."""
        nodes = [node.copy() for node in self.nodes]
        for animation in self.gltf["animations"][:1] if animated else ():
            for one in animation["channels"]:
                nodes[one["target"]["node"]][one["target"]["path"]] = self.rows(
                    animation["samplers"][one["sampler"]]["output"]
                )
        frames = max(len(np.atleast_2d(node.get("rotation", 0))) for node in nodes)
        worlds, waiting = (
            np.tile(np.eye(4), (len(nodes), frames, 1, 1)),
            [(k, np.eye(4)) for k in self.gltf["scenes"][0]["nodes"]],
        )
        for number, parent in waiting:
            node, own = nodes[number], worlds[number]
            own[:, :3, :3] = Rotation.from_quat(np.array(node.get("rotation", [0, 0, 0, 1]))).as_matrix() * node.get(
                "scale", 1
            )
            own[:, :3, 3] = node.get("translation", 0)
            own[:] = parent @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else own)
            waiting += [(child, own) for child in node.get("children", ())]
        return worlds

    def skins(self, worlds: np.ndarray) -> Iterator[tuple[dict[str, Any], np.ndarray, np.ndarray]]:
        """For one frame's `worlds`: each skinned primitive, its vertices' matrices and their strongest bones."""
        for node in (node for node in self.nodes if "skin" in node):
            skin = self.gltf["skins"][node["skin"]]
            bones = worlds[skin["joints"]] @ self.rows(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT
            for one in self.gltf["meshes"][node["mesh"]]["primitives"]:
                joints, weights = (self.rows(one["attributes"][key]) for key in ("JOINTS_0", "WEIGHTS_0"))
                matrices = np.einsum("vk,vkij->vij", weights / weights.sum(axis=1, keepdims=True), bones[joints])
                yield one, matrices, np.array(skin["joints"])[joints[np.arange(len(joints)), weights.argmax(axis=1)]]

    def surface(self, worlds: np.ndarray, bones: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Points all over the faces that go with those bones, in one frame, and each one's bone."""
        found = []
        for one, matrices, strongest in self.skins(worlds):
            faces = self.rows(one["indices"]).reshape(-1, 3)
            faces = faces[np.isin(strongest[faces], bones).all(axis=1)]
            corners = _moved(matrices, self.rows(one["attributes"]["POSITION"]))[faces]
            longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
            cuts = np.ceil(longest / SPACING_M).clip(1, MOST_CUTS).astype(int)
            for count in np.unique(cuts):
                shares = np.array([(a, b, count - a - b) for a in range(count + 1) for b in range(count + 1 - a)])
                points, own = shares / count @ corners[cuts == count], faces[cuts == count]
                found.append((points.reshape(-1, 3), strongest[own[:, shares.argmax(axis=1)]].ravel()))
        return tuple(map(np.concatenate, zip(*found)))

    def rebind(self, turns: dict[str, list[float]]) -> None:
        """With those bones turned by rotation vectors in the file's axes, as the new rest pose and bind pose."""
        for name, vector in turns.items():
            node, world = self.nodes[self.numbers[name]], self.worlds(False)[self.numbers[name], 0, :3, :3]
            own = Rotation.from_rotvec(Rotation.from_matrix(world / np.linalg.norm(world, axis=0)).inv().apply(vector))
            node["rotation"] = (Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])) * own).as_quat().tolist()
        worlds = self.worlds(False)[:, 0]
        for primitive, matrices, _ in list(self.skins(worlds)):
            one = primitive["attributes"]
            positions, normals = self.rows(one["POSITION"]), self.rows(one["NORMAL"])
            positions[:], turned = _moved(matrices, positions), np.einsum("vij,vj->vi", matrices[:, :3, :3], normals)
            normals[:] = turned / np.linalg.norm(turned, axis=1, keepdims=True)
            self.gltf["accessors"][one["POSITION"]].update(
                min=positions.min(axis=0).tolist(), max=positions.max(axis=0).tolist()
            )
        for skin in self.gltf["skins"]:
            matrices = np.linalg.inv(worlds[skin["joints"]])
            matrices[:, 3] = 0, 0, 0, 1
            self.rows(skin["inverseBindMatrices"])[:] = matrices.mT.reshape(-1, 16)
            for key in ("min", "max"):
                self.gltf["accessors"][skin["inverseBindMatrices"]].pop(key, None)

    def save(self, path: Path) -> Path:
        text = json.dumps(self.gltf).encode()
        text += b" " * (-len(text) % 4)
        start = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self._blob), len(text), b"JSON")
        path.write_bytes(start + text + struct.pack("<I4s", len(self._blob), b"BIN\0") + self._blob)
        return path


def a_posed(unreal_named: Path, path: Path) -> Path:
    """As Unreal's mannequin stands: arms 45 degrees down, elbows bent forward, legs a little apart."""
    rig = Rig(unreal_named)
    for side, out in (("l", 1), ("r", -1)):
        turns = {
            "lowerarm": [0, -0.5 * out, 0],
            "upperarm": [0, 0, -0.8 * out],
            "thigh": [0, 0, 0.07 * out],
            "foot": [0, 0, -0.07 * out],
        }
        rig.rebind({f"{bone}_{side}": vector for bone, vector in turns.items()})
    return rig.save(path)


def _moved(matrices: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.einsum("vij,vj->vi", matrices[:, :3, :3], points) + matrices[:, :3, 3]
