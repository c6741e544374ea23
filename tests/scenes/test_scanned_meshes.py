"""ScanNet, HM3D and the repair of scanned meshes. Neither data set may be shared, so these are stand-ins."""

import json
import shutil

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image
from plyfile import PlyData, PlyElement
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from chois_scene import InputError, load_scene, plan
from chois_scene.geometry.parts import with_faces
from chois_scene.geometry.transforms import transform
from chois_scene.scenes.readers import hm3d, scannet

BOXES = {
    "floor": [(0, 0, -0.001), (4, 4, 0)],
    "cardboard box": [(1, 1, 0), (1.4, 1.4, 0.45)],
    "table": [(2.2, 2.4, 0), (3.4, 3.2, 0.7)],
}
MESHES = [trimesh.creation.box(bounds=corners).subdivide_to_size(0.15) for corners in BOXES.values()]
COLOURS = np.array([(10, 200, 30), (200, 10, 30), (90, 90, 200)], np.uint8)
NAMES = ["floor_1", "cardboard-box_2", "table_3"]


def write_scannet(folder, meshes=MESHES, labels=tuple(BOXES), shift=(0, 0, 0)):
    """A mesh with no label is in a segment that no object lists."""
    whole, stem = trimesh.util.concatenate(meshes), folder / "scene0001_00"
    vertices = np.rec.fromarrays((whole.vertices + shift).T, names=[*"xyz"])
    faces = np.array([(face,) for face in whole.faces], [("vertex_indices", "i4", 3)])
    PlyData([PlyElement.describe(vertices, "vertex"), PlyElement.describe(faces, "face")]).write(
        f"{stem}{scannet.MESH_SUFFIX}"
    )
    segments = np.repeat(100 + np.arange(len(meshes)), [len(mesh.vertices) for mesh in meshes]).tolist()
    groups = [{"objectId": k, "label": label, "segments": [100 + k]} for k, label in enumerate(labels)]
    (folder / f"{stem.name}{scannet.SEGMENTS_SUFFIX}").write_text(json.dumps({"segIndices": segments}))
    (folder / f"{stem.name}{scannet.OBJECTS_SUFFIX}").write_text(json.dumps({"segGroups": groups}))
    return folder


def write_hm3d(folder, how="texture"):
    whole = trimesh.util.concatenate(MESHES)
    rows = np.repeat(np.arange(3), [len(mesh.vertices) for mesh in MESHES])
    if how == "texture":
        picture = Image.fromarray(COLOURS[:, None].repeat(4, axis=0).repeat(4, axis=1))
        uv = np.column_stack([np.full(len(rows), 0.5), 1 - (rows + 0.5) / 3])
        whole.visual = TextureVisuals(uv, PBRMaterial(baseColorTexture=picture, baseColorFactor=[99, 99, 99, 255]))
    else:
        linear = np.rint(255 * ((COLOURS / 255 + 0.055) / 1.055) ** 2.4).astype(np.uint8)
        whole.visual.vertex_colors = (linear if how == "linear" else COLOURS)[rows]
    trimesh.Scene(whole).export(folder / "home.semantic.glb")
    lines = [f'{k},{bytes(colour).hex().upper()},"{label}",0' for k, colour, label in zip((1, 2, 3), COLOURS, BOXES)]
    (folder / "home.semantic.txt").write_text("\n".join(["HM3D Semantic Annotations", *lines, ""]))
    return folder


def names_in(scene):
    return [one.name for one in scene.instances if not one.derived]


def area(instance):
    return sum(part.area for part in instance.parts)


@pytest.mark.parametrize("given", ["", "scene0001_00_vh_clean_2.ply"])
def test_scannet_is_read_from_its_folder_or_its_mesh(tmp_path, given):
    scene = load_scene(write_scannet(tmp_path) / given)
    assert names_in(scene) == NAMES
    assert scene["cardboard-box_2"].kind == "box"
    assert_allclose(scene["table_3"].bounds, BOXES["table"], atol=2e-3)


@pytest.mark.parametrize("how", ["texture", "vertex", "linear"])
def test_hm3d_is_read_from_textures_or_vertex_colours(tmp_path, how):
    scene = load_scene(write_hm3d(tmp_path, how))
    assert (names_in(scene), scene.warnings) == (NAMES, ())
    assert_allclose(scene["table_3"].bounds, BOXES["table"], atol=2e-3)


def test_an_hm3d_list_that_ends_early_is_warned_of(tmp_path):
    listing = write_hm3d(tmp_path) / "home.semantic.txt"
    listing.write_text("".join(listing.read_text().splitlines(True)[:-1]))
    assert "may be cut off" in load_scene(tmp_path).warnings[0]


@pytest.mark.parametrize("given", ["scene9999_00", "home.semantic.glb"])
def test_the_shared_scans_have_their_things(shared, given):
    scene = load_scene(shared / "cases/scenes" / given)
    assert [one.label for one in scene.instances if not one.derived] == ["floor", "wall", "box", "sofa", "table"]
    assert plan("put the box on the table", scene=scene).steps[0].step.object == "box_3"


def test_the_first_reader_takes_an_hm3d_mesh_for_a_model(shared):
    assert {one.kind for one in load_scene(shared / "cases/scenes/home.semantic.glb", reader=1).instances} <= {
        "floor",
        "wall",
    }


@pytest.mark.parametrize(
    ("write", "pattern", "change", "cause"),
    [
        (write_scannet, "*.ply", lambda data: data[:-500], "cut off"),
        (write_scannet, "*.segs.json", lambda data: data[:-500], "cut off"),
        (write_scannet, "*.segs.json", lambda data: data.replace(b"100, ", b"", 1), "has segments for"),
        (write_scannet, "*.segs.json", lambda data: data.ljust(scannet.JSON_BYTES + 1), "limit of 20 MB"),
        (write_scannet, "*.segs.json", None, "does not exist"),
        (write_scannet, "*.aggregation.json", lambda data: data[:-9], "cut off"),
        (write_scannet, "*.aggregation.json", lambda data: data.replace(b'"table"', b"7"), "does not list"),
        (write_hm3d, "*.glb", lambda data: data[:-500], "cut off"),
        (write_hm3d, "*.txt", lambda data: data[:-7], "line 4 is cut off"),
        (write_hm3d, "*.txt", lambda data: data[:20], "lists no objects"),
        (write_hm3d, "*.txt", lambda data: b'1,FFFFFF,"floor",0', "same scan"),
        (write_hm3d, "*.txt", lambda data: data.ljust(hm3d.LIST_BYTES + 1), "limit of 2 MB"),
    ],
)
def test_a_damaged_or_oversized_file_is_refused(tmp_path, write, pattern, change, cause):
    (path,) = write(tmp_path).glob(pattern)
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(InputError, match=cause):
        load_scene(tmp_path)


def test_textures_are_measured_before_they_are_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(hm3d, "TEXTURE_PIXELS", 40)
    with pytest.raises(InputError, match="million pixels"):
        load_scene(write_hm3d(tmp_path))


def test_a_folder_of_several_scans_is_refused(tmp_path):
    shutil.copy(write_hm3d(tmp_path) / "home.semantic.glb", tmp_path / "other.semantic.glb")
    with pytest.raises(InputError, match="holds 2 scans"):
        load_scene(tmp_path)


def test_the_shared_box_gets_its_unlabelled_top_back(shared):
    clean, patched = (load_scene(shared / "cases/scenes" / name) for name in ("scan_clean", "scan_unlabelled_patch"))
    assert names_in(patched) == names_in(clean)
    assert area(patched["box_3"]) == pytest.approx(area(clean["box_3"]))
    assert_allclose(patched["box_3"].bounds, clean["box_3"].bounds)
    assert "unlabelled_0" in names_in(load_scene(shared / "cases/scenes/scan_unlabelled_patch", reader=1))


@pytest.mark.parametrize("unlabelled", [lambda centres: centres[:, 2] > 0.3, lambda centres: centres[:, 2] < 0.2])
def test_unlabelled_faces_go_to_their_thing_and_floating_ones_are_dropped(tmp_path, unlabelled):
    floor, box, table = MESHES
    patch, speck = unlabelled(box.triangles_center), trimesh.creation.box(bounds=[(2, 1, 1), (2.05, 1.05, 1.05)])
    stranger = trimesh.creation.box(bounds=[(3, 0.5, 0), (3.5, 1, 0.5)])
    meshes = [floor, with_faces(box, ~patch), table, with_faces(box, patch), speck, stranger]
    scene = load_scene(write_scannet(tmp_path, meshes))
    assert_allclose(scene["cardboard-box_2"].bounds, BOXES["cardboard box"], atol=2e-3)
    assert area(scene["cardboard-box_2"]) == pytest.approx(box.area)
    assert_allclose(scene["unlabelled_0"].bounds, stranger.bounds, atol=2e-3)


def test_a_table_whose_top_was_not_seen_is_a_support(tmp_path):
    floor, box, table = MESHES
    frame = with_faces(table, np.abs(table.face_normals[:, 2]) < 0.5)
    scene = load_scene(write_scannet(tmp_path, [floor, box, frame]))
    goal = plan("put the box on the table", scene=scene).steps[0].end
    assert goal[2] - scene["cardboard-box_2"].shape.rest_height_m == pytest.approx(0.7, abs=0.01)


def test_a_scan_far_from_its_origin_is_brought_there(tmp_path):
    shift = np.array([500_000, 4_000_000, 120])
    scene = load_scene(write_scannet(tmp_path, shift=shift))
    assert "far from its origin" in scene.warnings[0]
    assert np.abs(scene["floor_1"].bounds).max() < 4
    assert_allclose(transform(scene.world_from_scene, BOXES["table"] + shift), scene["table_3"].bounds, atol=2e-3)
