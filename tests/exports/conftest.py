"""Players written from the formats' specifications, and short runs to export."""

import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygltflib
import pytest
from scipy.spatial.transform import Rotation

from chois_scene.geometry.transforms import rigid, transform
from chois_scene.io.exports.gltf import scene_glb

ROOT = Path(__file__).parents[2]
TYPES = {5126: "f4", 5121: "u1", 5123: "u2", 5125: "u4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb:
    """A frame of None is the rest pose."""

    def __init__(self, path):
        self.gltf = pygltflib.GLTF2().load(path)
        self.nodes = {node.name: node for node in self.gltf.nodes}

    def read(self, index):
        accessor = self.gltf.accessors[index]
        view, width = self.gltf.bufferViews[accessor.bufferView], WIDTHS[accessor.type]
        offset = view.byteOffset + (accessor.byteOffset or 0)
        values = np.frombuffer(self.gltf.binary_blob(), TYPES[accessor.componentType], accessor.count * width, offset)
        return values.reshape(-1, width)

    @property
    def times(self):
        (shared,) = {sampler.input for sampler in self.gltf.animations[0].samplers}
        return self.read(shared)[:, 0]

    def matrices(self, frame=None, by_number=False):
        local = [vars(node).copy() for node in self.gltf.nodes]
        for channel in self.gltf.animations[0].channels if frame is not None else []:
            sampler = self.gltf.animations[0].samplers[channel.sampler]
            local[channel.target.node][channel.target.path] = self.read(sampler.output)[frame].tolist()
        matrices, waiting = {}, [(node, np.eye(4)) for node in self.gltf.scenes[self.gltf.scene].nodes]
        for number, parent in waiting:
            node = local[number]
            linear = Rotation.from_quat(node["rotation"] or [0, 0, 0, 1]).as_matrix() * (node["scale"] or 1)
            own = rigid(linear, np.array(node["translation"] or [0, 0, 0], float))
            matrices[number] = parent @ (np.reshape(node["matrix"], (4, 4)).T if node["matrix"] else own)
            waiting += [(child, matrices[number]) for child in node["children"]]
        return matrices if by_number else {self.gltf.nodes[number].name: one for number, one in matrices.items()}

    def vertices(self, name, frame=None):
        primitives = self.gltf.meshes[self.nodes[name].mesh].primitives
        return transform(self.matrices(frame)[name], np.vstack([self.read(p.attributes.POSITION) for p in primitives]))

    def bones(self, frame=None):
        matrices = self.matrices(frame)
        return np.array([matrices[self.gltf.nodes[joint].name] for joint in self.gltf.skins[0].joints])

    def joints(self, frame=None):
        return self.bones(frame)[:, :3, 3]

    def skin(self, frame=None):
        mesh = self.gltf.meshes[self.nodes["person"].mesh].primitives[0].attributes
        bones = self.bones(frame) @ self.read(self.gltf.skins[0].inverseBindMatrices).reshape(-1, 4, 4).mT
        blended = np.einsum("vk,vkij->vij", self.read(mesh.WEIGHTS_0), bones[self.read(mesh.JOINTS_0)])
        return transform(blended, self.read(mesh.POSITION)[:, None])[:, 0]


def read_bvh(path):
    """`rest` and `joints` are positions by name."""
    head, body = path.read_text().split("MOTION\n")
    (count, interval, *rows), rest, poses, lineage, column = body.splitlines(), {}, {}, [], 0
    values = np.loadtxt(rows)
    assert count == f"Frames: {len(values)}"
    for word, *more in map(str.split, head.splitlines()):
        if word in ("ROOT", "JOINT", "End"):
            lineage.append(more[0])
        elif word == "}":
            lineage.pop()
        elif word == "OFFSET":
            offset = np.array(more, float)
        elif word == "CHANNELS":
            *_, parent, name = None, *lineage
            own, column = values[:, column : column + int(more[0])], column + int(more[0])
            turns = Rotation.from_euler("".join(channel[0] for channel in more[-3:]), own[:, -3:], degrees=True)
            local = rigid(turns.as_matrix(), offset + own[:, :3] * (parent is None))
            rest[name], poses[name] = rest.get(parent, 0) + offset, poses.get(parent, np.eye(4)) @ local
    assert column == values.shape[1]
    return SimpleNamespace(
        fps=1 / float(interval.split()[-1]),
        angles=values[:, 3:],
        rest=rest,
        joints={name: pose[:, :3, 3] for name, pose in poses.items()},
        objects=json.loads(path.with_suffix(".objects.json").read_text()),
    )


@pytest.fixture(scope="session")
def play():
    return lambda path: {".glb": Glb, ".bvh": read_bvh}[path.suffix](path)


@pytest.fixture(scope="session")
def gltf_errors():
    """What the Khronos validator finds in some files."""
    if not (ROOT / "build/validator/node_modules/gltf-validator").exists():
        missing = pytest.fail if os.environ.get("CHOIS_SCENE_REQUIRE_VALIDATOR") else pytest.skip
        missing("needs gltf-validator: run `make validator`")

    def errors(*files):
        printed = subprocess.run(["node", ROOT / "scripts/validate_gltf.cjs", *files], check=True, capture_output=True)
        reports = zip(files, json.loads(printed.stdout), strict=True)
        return [
            (file.name, one["code"]) for file, issues in reports for one in issues["messages"] if not one["severity"]
        ]

    return errors


@pytest.fixture(scope="session")
def short_run(make_run, room, tmp_path_factory):
    """A short person pushes a box through a door, in a scene that has a file."""
    path = tmp_path_factory.mktemp("scene") / "room.glb"
    path.write_bytes(scene_glb(room(door_m=1.6, box=(2.9, 2), sofa=(5.6, 2, 180))))
    return make_run("push the box near the sofa", path, start=(1.9, 2, 0), height=1.6)
