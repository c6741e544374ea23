"""`--frame scene` against the scene's own file, which is read here with none of the product's code."""

import shutil

import numpy as np
import pygltflib
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image
from plyfile import PlyData
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from chois_scene import export
from chois_scene.body import skeleton as sk
from chois_scene.geometry.transforms import Z, rigid, transform
from chois_scene.io.exports.gltf import scene_glb

UPSTAIRS_M = 2.8


def apart(one, other):
    return max(cKDTree(one).query(other)[0].max(), cKDTree(other).query(one)[0].max())


def check_handling(play, run, folder, source_vertices, up, floor, units_per_m=1.0):
    """The object starts where the file has it and is held, by a person who stands on the file's floor."""
    (name,), motion = run.motion.object_names.tolist(), run.motion
    glb, bvh = (play(export(run, folder / file, frame="scene")[0]) for file in ("take.glb", "take.bvh"))
    assert apart(glb.vertices(name, 0), source_vertices) < 1e-4 * units_per_m

    for frame in range(0, len(motion.joints), 20):
        joints = glb.joints(frame)
        assert_allclose((joints @ up - floor) / units_per_m, motion.joints[frame, :, 2], atol=0.01)
        assert_allclose([bvh.joints[joint][frame] for joint in sk.JOINT_NAMES], joints, atol=1e-3 * units_per_m)
        assert abs((glb.skin(frame) @ up).min() - floor) < 0.05 * units_per_m

    with np.load(export(run, folder / "take.npz", frame="scene")[0]) as amass:
        assert_allclose(amass["joints"][-1] * units_per_m, glb.joints(-1), atol=1e-3 * units_per_m)
        root = Rotation.from_rotvec(amass["root_orient"][-1]).as_matrix()
        assert_allclose(root, glb.matrices(-1)["pelvis"][:3, :3], atol=1e-3)

    own = trimesh.load(run.folder / "objects/0.ply", process=False).vertices
    (track,), held = bvh.objects["objects"], np.flatnonzero(motion.hand_contact.all(axis=1))
    for frame in (0, held[len(held) // 2], -1):
        reach = cKDTree(transform(motion.object_poses[frame, 0], own)).query(motion.joints[frame])[0]
        played = cKDTree(glb.vertices(name, frame)).query(glb.joints(frame))[0]
        assert_allclose(played / units_per_m, reach, atol=1e-3)
        linear = Rotation.from_quat(track["rotations"][frame]).as_matrix() * track["scale"]
        node = rigid(linear, np.array(track["translations"][frame]))
        assert_allclose(node, glb.matrices(frame)[name], atol=1e-4 * units_per_m)
    assert np.linalg.norm(glb.vertices(name, -1)[0] - glb.vertices(name, 0)[0]) > 0.3 * units_per_m
    return glb


def check_nodes(glb, source):
    """Every mesh has the transform and the vertices that it has in the source."""
    theirs, ours = source.matrices(), glb.matrices(0)
    names = [name for name, node in source.nodes.items() if node.mesh is not None and name in ours]
    for name in names:
        assert_allclose(ours[name], theirs[name], atol=1e-4, err_msg=name)
        assert apart(glb.vertices(name), source.vertices(name)) < 1e-3, name
    return names


@pytest.fixture(scope="module", params=[0, 1], ids=["ground", "upstairs"])
def scan_run(request, make_run, scanner, room, tmp_path_factory):
    """In a two-storey Replica mesh that is tilted by 1.3 degrees, turned and shifted."""
    storey, folder = room(box=(2.5, 2), sofa=(5, 2, 180)).instances, tmp_path_factory.mktemp("replica") / "room_9"
    upstairs = [one.transformed(rigid(np.eye(3), UPSTAIRS_M * Z)) for one in storey]
    scanner.write_replica(folder, [*scanner.with_ceiling(storey, 2.5), *upstairs], 0.15)
    return make_run("push the box near the sofa", folder, reading={"storey": request.param}), folder, request.param


def test_on_a_tilted_replica_mesh(play, scanner, scan_run, tmp_path):
    run, folder, storey = scan_run
    ply = PlyData.read(folder / "habitat/mesh_semantic.ply")
    points, faces = np.column_stack([ply["vertex"][axis] for axis in "xyz"]), ply["face"].data

    def source(name):
        return points[np.concatenate(faces["vertex_indices"][faces["object_id"] == int(name.split("_")[-1])])]

    up, origin = scanner.SCAN_FROM_WORLD[:3, 2], scanner.SCAN_FROM_WORLD[:3, 3]
    (box,), (sofa,) = run.motion.object_names, run.record["steps"][0]["landmarks"]
    glb = check_handling(play, run, tmp_path, source(box), up, origin @ up + storey * UPSTAIRS_M)
    assert apart(glb.vertices(sofa), source(sofa)) < 1e-4
    assert_allclose(glb.matrices(0)[box], np.eye(4), atol=1e-5)


def test_in_the_real_replica_cloud(play, gltf_errors, make_run, shared, tmp_path):
    path = shared / "data/scenes/replica/apartment_0/semantic_cloud.ply"
    run, cloud = make_run("walk to the sofa", path), PlyData.read(path)["vertex"]
    glb, points = play(export(run, tmp_path / "take.glb", frame="scene")[0]), np.column_stack([cloud[k] for k in "xyz"])
    sofa = glb.vertices(run.record["steps"][0]["landmarks"][0])
    assert np.median(cKDTree(points[cloud["class_id"] == 76]).query(sofa)[0]) < 0.02  # its noise is smoothed
    assert np.percentile(cKDTree(points).query(glb.vertices("floor_0"))[0], 95) < 1e-4
    for frame in (0, -1):
        x, y, z = (skin := glb.skin(frame))[skin[:, 2].argmin()]
        assert z == pytest.approx(-1.518 - 0.0346 * x - 0.0022 * y, abs=0.05)  # the floor, by the data's README
    assert gltf_errors(tmp_path / "take.glb") == []


def test_on_the_upper_storey_of_a_real_house(play, gltf_errors, make_run, shared, tmp_path):
    path = shared / "data/scenes/homes/3-bedroom-house-with-attic.glb"
    errand = "carry the chair farthest from the toilet to the left of the small square table"
    run, source = make_run(errand, path, reading={"storey": 1}), play(path)
    (chair,) = run.motion.object_names.tolist()
    glb = check_handling(play, run, tmp_path, source.vertices(chair), np.array([0, 1, 0]), 2.62)
    assert {chair, "Bath", "Piano"} <= set(check_nodes(glb, source))
    assert gltf_errors(tmp_path / "take.glb") == []


@pytest.fixture(scope="module")
def crate_run(make_run, room, tmp_path_factory):
    """In centimetres. The box has a tinted texture, and a node at its corner that is scaled and mirrored."""
    (path := tmp_path_factory.mktemp("crate") / "room.glb").write_bytes(scene_glb(room(sofa=(5, 2, 180))))
    scene, crate = trimesh.load(path), trimesh.creation.box(bounds=[[0, 0, 0], [1, 1, 1]])
    crate.visual = trimesh.visual.TextureVisuals(uv=crate.vertices[:, :2], image=Image.new("RGB", (4, 4), "red"))
    linear = Rotation.from_euler("y", 30, degrees=True).as_matrix() * [-0.5, 0.45, 0.4]
    scene.add_geometry(crate, "box", "box", transform=rigid(linear, np.array([2.7, 0, -2.3])))
    scene.export(path)
    gltf = pygltflib.GLTF2().load(path)
    gltf.nodes.append(pygltflib.Node(name="root", scale=[100, 100, 100], children=gltf.scenes[0].nodes))
    gltf.scenes[0].nodes = [len(gltf.nodes) - 1]
    gltf.save(path)
    return make_run("push the box near the sofa", path, reading={"unit": "cm"}), path


def test_a_files_unit_and_an_objects_pivot_are_kept(play, gltf_errors, crate_run, tmp_path):
    run, source = crate_run[0], play(crate_run[1])
    glb = check_handling(play, run, tmp_path, source.vertices("box"), np.array([0, 1, 0]), 0, units_per_m=100)
    assert "box" in check_nodes(glb, source) and glb.gltf.images
    assert gltf_errors(tmp_path / "take.glb") == []


@pytest.mark.skipif(not shutil.which("blender"), reason="needs `blender` on the PATH")
def test_a_tinted_texture_is_packed_into_an_fbx(crate_run, tmp_path):
    (file,) = export(crate_run[0], tmp_path / "take.fbx", frame="scene", no_scene=True, fps=2)
    assert file.read_bytes().startswith(b"Kaydara FBX Binary") and b"\x89PNG" in file.read_bytes()
