"""Bake the bundled body from Anny (Apache-2.0 code, CC0 mesh).

    pip install -e ".[bake]" && python scripts/bake_body.py

Anny stands in an A-pose, z up and unclothed. This puts it in SMPL-X's T-pose and axes, and dresses it.
"""

import anny
import numpy as np
import trimesh
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from chois_scene.body import skeleton as sk
from chois_scene.body.body import BODY_FILE
from chois_scene.geometry.transforms import X, Y, Z, frame, rotate

RIG = {"rig": "mixamo", "topology": "anny", "skinning_method": "lbs"}
HEIGHT_M = 1.72
PHENOTYPE = {"age": 0.75, "gender": 0.15, "height": 0.36}
THUMB_DIRECTION = np.array([0.86, -0.3, 0.42])
SKIN, SHIRT, TROUSERS = (214, 164, 132), (42, 122, 168), (58, 62, 78)
SHOES, HAIR, EYES = (232, 230, 224), (62, 44, 34), (60, 50, 48)

_MIXAMO = """Hips LeftUpLeg RightUpLeg Spine LeftLeg RightLeg Spine1 LeftFoot RightFoot Spine2 LeftToeBase RightToeBase
Neck LeftShoulder RightShoulder Head LeftArm RightArm LeftForeArm RightForeArm LeftHand RightHand"""
MIXAMO_NAMES = _MIXAMO.split() + [
    f"{side.title()}Hand{finger.title()}{k}" for side in sk.SIDES for finger in sk.FINGERS for k in (1, 2, 3)
]


def read_rest(
    model: anny.Anny, phenotype: dict[str, float], **more: dict[str, float]
) -> tuple[Array, Array, Array, Array, Array]:
    """Vertices, faces, bone heads, bone tails and dense skin weights, y up and in SMPL-X's joint order."""
    rest = model(phenotype_kwargs=phenotype, **more)
    order = [model.bone_labels.index(f"mixamorig:{name}") for name in MIXAMO_NAMES]
    vertices, heads, tails = (
        rest[key][0].numpy()[:, [0, 2, 1]] * [1, 1, -1]
        for key in ("rest_vertices", "rest_bone_heads", "rest_bone_tails")
    )
    weights = np.zeros((len(vertices), len(order)))
    rows = np.arange(len(vertices))[:, None]
    np.add.at(weights, (rows, model.vertex_bone_indices.numpy()), model.vertex_bone_weights.numpy())
    return vertices, model.faces.numpy(), heads[order], tails[order], weights[:, order]


def t_pose_turns(heads: Array, tails: Array) -> Array:
    """The global rotation of each bone that straightens the legs and spreads the arms, palms down."""
    turns = np.tile(np.eye(3), (len(heads), 1, 1))
    for side, out in enumerate(sk.OUTWARD):
        hip, knee, ankle = sk.HIPS[side], sk.KNEES[side], sk.ANKLES[side]
        for bone, child in ((hip, knee), (knee, ankle)):
            turns[bone] = frame(-Y, X) @ frame(heads[child] - heads[bone], X).T
        shoulder, elbow, wrist = sk.SHOULDERS[side], sk.ELBOWS[side], sk.WRISTS[side]
        upper, lower = heads[elbow] - heads[shoulder], heads[wrist] - heads[elbow]
        turns[shoulder] = frame(out * X, -out * Y) @ frame(upper, np.cross(upper, lower)).T
        index, middle, pinky = sk.FINGER_JOINTS[side, :3, 0]
        across = heads[index] - heads[pinky]
        turns[elbow] = frame(out * X, Z) @ frame(lower, across).T
        turns[wrist] = turns[sk.FINGER_JOINTS[side]] = frame(out * X, Z) @ frame(heads[middle] - heads[wrist], across).T
        for bone in sk.FINGER_JOINTS[side, :4].ravel():
            turns[bone] = frame(out * X, Z) @ frame(tails[bone] - heads[bone], across).T
        thumb = sk.FINGER_JOINTS[side, 4]
        splayed = turns[wrist] @ (tails[thumb[-1]] - heads[thumb[0]])
        turns[thumb] = frame(THUMB_DIRECTION * [out, 1, 1], Y) @ frame(splayed, Y).T @ turns[wrist]
    return turns


def repose(vertices: Array, heads: Array, weights: Array, turns: Array) -> tuple[Array, Array]:
    joints = heads.copy()
    for joint, parent in enumerate(sk.PARENTS[1:], start=1):
        joints[joint] = joints[parent] + turns[parent] @ (heads[joint] - heads[parent])
    posed = np.einsum("vj,vjk->vk", weights, rotate(turns, vertices[:, None] - heads) + joints)
    floor, scale = posed[:, 1].min() * Y, HEIGHT_M / np.ptp(posed[:, 1])
    return (posed - floor) * scale, (joints - floor) * scale


def shod(bare: Array, dressed: Array, forefeet: Array) -> Array:
    """A shoe is the hull of the forefoot: it has no toes."""
    dressed = dressed.copy()
    for out in sk.OUTWARD:
        forefoot = forefeet & (bare[:, 0] * out > 0)
        hull = trimesh.convex.convex_hull(bare[forefoot])
        upper = hull.submesh([np.flatnonzero(hull.face_normals[:, 2] > -0.8)], append=True)
        skin = trimesh.sample.sample_surface(upper, 200_000, seed=0)[0]
        dressed[forefoot] = skin[cKDTree(skin).query(bare[forefoot])[1]]
    return dressed


def dress(vertices: Array, faces: Array, joints: Array) -> tuple[Array, Array]:
    """Vertices with the anatomy under the clothes smoothed away, and their colours."""
    x, y, z = np.abs(vertices[:, 0]), vertices[:, 1], vertices[:, 2]
    head, neck = joints[sk.HEAD], joints[sk.NECK]
    hems = [  # each is negative below, or inside, its line
        y - joints[sk.ANKLES[0], 1] - 0.02,
        y - joints[sk.PELVIS, 1] - 0.03,
        np.minimum(y - neck[1] + 0.45 * (z - neck[2]) + 0.005, 0.11 - x),
        x - joints[sk.WRISTS[0], 0] + 0.05,
        y - head[1] - np.interp(z - head[2], [-0.03, 0.0, 0.03, 0.06, 0.11], [0.03, 0.1, 0.1, 0.135, 0.155]),
    ]
    shoes, below_belt, below_collar, up_sleeve, below_hair = (hem < 0 for hem in hems)
    trousers, shirt, hair = below_belt & ~shoes, ~below_belt & below_collar & up_sleeve, ~below_hair

    mesh = trimesh.Trimesh(vertices, faces, process=False)
    parts = trimesh.graph.connected_component_labels(mesh.edges, node_count=len(vertices))
    eyes = (parts != np.bincount(parts).argmax()) & (y > head[1] + 0.04)
    colours = np.tile(SKIN, (len(vertices), 1))
    for region, colour in ((shoes, SHOES), (trousers, TROUSERS), (shirt, SHIRT), (hair, HAIR), (eyes, EYES)):
        colours[region] = colour

    clothed, dressed = shirt | trousers, vertices.copy()
    average = trimesh.smoothing.laplacian_calculation(mesh)
    chest = shirt & (x < 0.15) & (z > 0.05) & (y < neck[1] - 0.1) & (y > joints[sk.SPINE[1], 1])
    for region, rounds in ((chest, 40), (clothed, 5)):
        for _ in range(rounds):
            dressed[region] = (average @ dressed)[region]
    dressed += trimesh.Trimesh(dressed, faces, process=False).vertex_normals * (0.009 * clothed + 0.005 * hair)[:, None]
    dressed = shod(vertices, dressed, shoes & (z > joints[sk.TOES[0], 2] - 0.03))
    for hem in hems:  # colours live on vertices, so a hem is straight only if the vertices beside it are moved onto it
        inner, outer = mesh.edges[(hem[mesh.edges[:, 0]] < 0) & (hem[mesh.edges[:, 1]] >= 0)].T
        crossing = (hem[inner] / (hem[inner] - hem[outer]))[:, None]
        on_hem = dressed[inner] + crossing * (dressed[outer] - dressed[inner])
        for beside in (inner, outer):
            dressed[beside] += 0.8 * (on_hem - dressed[beside])
    return dressed, colours.astype(np.uint8)


def main() -> None:
    vertices, faces, heads, tails, weights = read_rest(anny.Anny(**RIG), PHENOTYPE)
    vertices, joints = repose(vertices, heads, weights, t_pose_turns(heads, tails))
    vertices, colours = dress(vertices, faces, joints)
    vertices[:, 1] = vertices[:, 1].clip(0, HEIGHT_M)
    bones = np.argsort(-weights, axis=1)[:, :4]
    weights = np.take_along_axis(weights, bones, axis=1)
    offsets = joints - np.where(np.array(sk.PARENTS)[:, None] < 0, 0.0, joints[list(sk.PARENTS)])
    offsets = (offsets + offsets[sk.MIRRORED] * [-1, 1, 1]) / 2
    np.savez_compressed(
        BODY_FILE,
        offsets=offsets.astype(np.float32),
        vertices=vertices.astype(np.float32),
        faces=faces.astype(np.uint16),
        colours=colours,
        bones=np.where(weights > 0, bones, 0).astype(np.uint8),
        weights=(weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
    )


if __name__ == "__main__":
    main()
