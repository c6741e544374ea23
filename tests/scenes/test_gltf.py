import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from trimesh.transformations import translation_matrix

from chois_scene import InputError, load_scene
from chois_scene.motion.rotations import transform


def write_room(path, scale=1.0):
    """Y up, with the floor's top at y = 1, and a chair in two meshes under one node."""
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(bounds=[[0, 0.9, 0], [5, 1, 4]]), node_name="Floor")
    scene.graph.update("Chair.001", matrix=translation_matrix([2, 1, 3]))
    for name, top in (("seat", [0.4, 0.45, 0.4]), ("back", [0.05, 0.9, 0.4])):
        scene.add_geometry(trimesh.creation.box(bounds=[[0, 0, 0], top]), node_name=name, parent_node_name="Chair.001")
    scene.apply_scale(scale).export(path)
    return path


def test_named_nodes_become_instances_in_the_world_frame(tmp_path):
    scene = load_scene(write_room(tmp_path / "room.glb").rename(tmp_path / "My room.GLB"))
    assert [(one.name, one.kind) for one in scene.instances] == [("Chair.001", "chair"), ("Floor", "floor")]
    assert_allclose(scene["Chair.001"].bounds, [[2, -3.4, 0], [2.4, -3, 0.9]], atol=1e-6)
    assert_allclose(transform(scene.world_from_scene, np.array([[2.0, 1, 3]])), [[2, -3, 0]], atol=1e-6)


def test_a_scene_in_centimetres_is_read_in_metres(tmp_path):
    scene = load_scene(write_room(tmp_path / "room.glb", scale=100))
    assert_allclose(scene["Chair.001"].size, [0.4, 0.4, 0.9], atol=1e-6)


@pytest.mark.parametrize("kept", [0.0, 0.01, 0.3, 0.95])
def test_a_file_cut_short_is_refused(tmp_path, kept):
    path = write_room(tmp_path / "room.glb")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"room\.glb"):
        load_scene(path)


def test_a_real_home_keeps_its_node_names(shared):
    scene = load_scene(shared / "data/scenes/homes/2-bedroom-apartment.glb")
    assert sum(one.label == "chair" for one in scene.instances) == 6
    assert scene["Corner sofa"].kind == "sofa"
    assert_allclose(scene["Round table"].bounds[:, 2], [0, 0.74], atol=1e-4)
