"""USD, FBX, COLLADA, Blender's files and RoomPlan's JSON."""

import importlib.util
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from chois_scene import InputError, load_scene
from chois_scene.blender import find_blender, run_blender
from chois_scene.errors import MissingExtraError
from chois_scene.geometry.parts import area_of, triangles_of
from chois_scene.scenes.colours import texture_of
from chois_scene.scenes.readers import isolation
from chois_scene.scenes.readers.nodes import read_nodes
from chois_scene.scenes.readers.objects import read_object

ROOM = {
    "Floor": [(0, 0, -0.1), (5, 4, 0)],
    "Wall": [(0, 4, 0), (5, 4.1, 2.5)],
    "Crate": [(1, 1, 0), (1.5, 1.3, 0.4)],
}
HEAD = '#usda 1.0\n(\n metersPerUnit = 1\n upAxis = "Z"\n)\n'
BLEND = """
import sys, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
def cube(name, at):
    bpy.ops.mesh.primitive_cube_add(size=1, location=at)
    bpy.context.object.name = name
    return bpy.context.object
cube("Row", (0, 0, 0)).modifiers.new("", "ARRAY").count = int(sys.argv[-2])
cube("Hidden", (0, 2, 0)).hide_set(True)
cube("Unrendered", (0, 4, 0)).hide_render = True
library = bpy.data.collections.new("Library")
crate = cube("Crate", (0, 0, 1))
crate.users_collection[0].objects.unlink(crate)
library.objects.link(crate)
bpy.ops.object.collection_instance_add(collection="Library", location=(5, 0, 0))
bpy.ops.curve.primitive_bezier_circle_add(location=(9, 0, 0))
bpy.context.object.name, bpy.context.object.data.bevel_depth = "Hoop", 0.1
script = bpy.data.texts.new("start.py")
script.write(f"open({sys.argv[-1] + '.ran'!r}, 'w')")
script.use_module = True
bpy.context.view_layer.objects.active = bpy.data.objects["Row"]
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
"""


@pytest.fixture(scope="module")
def writers():
    spec = importlib.util.spec_from_file_location("writers", Path(__file__).parents[2] / "benchmarks/writers.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.WRITERS


@pytest.fixture
def blender():
    if not shutil.which("blender") and not os.environ.get("CHOIS_SCENE_REQUIRE_BLENDER"):
        pytest.skip("needs Blender on the PATH")
    return find_blender("is tested", "unset CHOIS_SCENE_REQUIRE_BLENDER")


def bounds_by_name(path):
    return {node.name: node.bounds for node in read_nodes(path).nodes}


def usda(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(HEAD + text + "\n")
    return path


@pytest.mark.parametrize("suffix", [".usda", ".usdz", ".dae", ".fbx", ".blend"])
def test_a_room_is_the_same_in_each_format_through_a_link_and_refused_if_cut_off(
    request, writers, boxes, tmp_path, suffix
):
    if suffix in (".fbx", ".blend"):
        request.getfixturevalue("blender")
    file = writers[f"as {suffix}"](boxes(tmp_path / "room.glb", ROOM), tmp_path)
    (link := tmp_path / "snapshots/abc" / file.name).parent.mkdir(parents=True)
    (tmp_path / "blobs").mkdir()
    link.symlink_to(file.rename(tmp_path / "blobs/0123"))
    scene = load_scene(link)
    assert ({one.name for one in scene.instances}, scene.warnings) == (set(ROOM), ())
    for name, corners in ROOM.items():
        assert_allclose(scene[name].bounds, corners, atol=1e-4)
    file.write_bytes(link.read_bytes()[: link.stat().st_size * 6 // 10])
    with pytest.raises(InputError, match="cut off"):
        load_scene(file)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match=r"USD.*\[formats\]"):
        load_scene(usda(tmp_path / "room.usda", 'def Cube "Floor" {}'))


def test_a_usd_stage_is_composed_and_only_what_it_shows_is_read(tmp_path):
    usda(tmp_path / "parts/crate.usda", 'def Cube "Crate" { double size = 1 \n}')
    text = """
    def "Stack" (instanceable = true
        references = @parts/crate.usda@</Crate>) {
        double3 xformOp:translate = (3, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Off" { token visibility = "invisible"
        def Cube "Inside" {}
    }
    def Cube "Guide" { uniform token purpose = "guide" \n}
    def Cylinder "Roll" { uniform token axis = "X"
        double height = 6 \n}
    def PointInstancer "Many" {
        rel prototypes = [</Many/Ball>]
        int[] protoIndices = [0, 0, 0]
        int64[] invisibleIds = [1]
        point3f[] positions = [(0, 5, 0), (0, 7, 0), (0, 9, 0)]
        def Sphere "Ball" {}
    }"""
    found = bounds_by_name(usda(tmp_path / "room.usda", text))
    assert set(found) == {"Stack", "Roll", "Ball", "Ball.001"}
    assert_allclose(found["Stack"], [(2.5, -0.5, -0.5), (3.5, 0.5, 0.5)])
    assert_allclose([found["Roll"][1], found["Ball.001"].mean(axis=0)], [(3, 1, 1), (0, 9, 0)], atol=1e-6)


def test_a_usd_mesh_keeps_its_notch_and_its_packed_texture(tmp_path):
    from pxr import UsdUtils

    Image.new("RGB", (4, 4), "red").save(tmp_path / "tiles.png")
    text = """
    def Mesh "Floor" (prepend apiSchemas = ["MaterialBindingAPI"]) {
        point3f[] points = [(2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0)]
        texCoord2f[] primvars:st = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)] (interpolation = "vertex")
        int[] faceVertexCounts = [6]
        int[] faceVertexIndices = [0, 1, 2, 3, 4, 5]
        rel material:binding = </Tiles>
    }
    def Material "Tiles" {
        token outputs:surface.connect = </Tiles/Surface.outputs:surface>
        def Shader "Surface" { uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </Tiles/Picture.outputs:rgb>
            token outputs:surface \n}
        def Shader "Picture" { uniform token info:id = "UsdUVTexture"
            asset inputs:file = @./tiles.png@
            float3 outputs:rgb \n}
    }"""
    (tmp_path / "sent").mkdir()
    UsdUtils.CreateNewUsdzPackage(str(usda(tmp_path / "room.usda", text)), str(tmp_path / "sent/room.usdz"))
    for file in ("room.usda", "sent/room.usdz"):
        ((floor,),) = [node.parts for node in read_nodes(tmp_path / file).nodes]
        assert (area_of(triangles_of([floor])).sum(), texture_of(floor) is not None) == (pytest.approx(3), True)
        assert_allclose(floor.visual.uv, floor.vertices[:, :2])


@pytest.mark.parametrize(("chosen", "warnings"), [("plain", 0), ("fine", 1)])
def test_a_missing_usd_layer_is_warned_of_if_it_is_needed(tmp_path, chosen, warnings):
    text = f"""def Cube "Crate" (variants = {{ string detail = "{chosen}" }}
        prepend variantSets = "detail") {{
        variantSet "detail" = {{ "plain" {{}}
            "fine" (references = @fine.usda@</Crate>) {{}} }}
    }}"""
    file = read_nodes(usda(tmp_path / "room.usda", text))
    assert (len(file.nodes), sum("fine.usda" in one for one in file.warnings)) == (1, warnings)


def test_a_collada_mesh_outlives_its_missing_material(writers, boxes, tmp_path):
    file = writers["as .dae"](boxes(tmp_path / "room.glb", ROOM), tmp_path)
    bound = '<bind_material><technique_common><instance_material symbol="a" target="#gone"/></technique_common>'
    text, count = re.subn(
        r"(<instance_geometry [^>]*?) ?/>", rf"\1>{bound}</bind_material></instance_geometry>", file.read_text()
    )
    file.write_text(text)
    assert (count, set(bounds_by_name(file))) == (3, set(ROOM))


def test_a_usd_file_draws_on_nothing_outside_its_folder(tmp_path):
    name = "../crate.usda"
    usda(tmp_path / "crate.usda", 'def Cube "Crate" {}')
    with pytest.raises(InputError, match=f"draws on {name}, which is not in its folder"):
        load_scene(usda(tmp_path / "set/room.usda", f'def "Crate" (references = @{name}@</Crate>) {{}}'))


def test_usd_references_that_multiply_are_refused(tmp_path):
    levels = "".join(
        f'def "L{level}" {{\n' + "".join(f'def "c{k}" (references = </L{level + 1}>) {{}}\n' for k in range(9)) + "}\n"
        for level in range(9)
    )
    with pytest.raises(InputError, match="limit"):
        load_scene(usda(tmp_path / "room.usda", levels + 'def Cube "L9" {}'))


def test_an_added_object_has_its_files_axis_and_unit(tmp_path):
    (file := tmp_path / "pole.usda").write_text(
        '#usda 1.0\n(\n metersPerUnit = 0.1\n upAxis = "Z"\n)\ndef Cylinder "Pole" { double height = 3 \n}\n'
    )
    assert_allclose(read_object(file)[0].extents, [0.2, 0.2, 0.3])


def test_a_blend_file_is_read_as_it_is_shown_and_its_scripts_are_not_run(blender, tmp_path):
    (script := tmp_path / "make.py").write_text(BLEND)
    run_blender(blender, script, 3, tmp_path / "room.blend")
    found = bounds_by_name(tmp_path / "room.blend")
    assert sorted(found) == ["Crate", "Hoop", "Row"]
    assert_allclose([found["Row"][1], found["Crate"].mean(axis=0)], [(2.5, 0.5, 0.5), (5, 0, 1)])
    assert not list(tmp_path.glob("*.ran"))


def test_sketchups_collada_has_its_names_and_is_brought_to_life_size(shared):
    scene = load_scene(shared / "data/scenes/wild/sketchup_room.dae")
    assert [round(one.size[2], 1) for one in scene.instances if one.kind == "door"] == [2.1] * 3


def test_a_real_roomplan_scan_has_its_furniture_doorways_and_room(shared):
    scene = load_scene(shared / "data/scenes/wild/roomplan.json")
    labels = sorted(one.label for one in scene.instances if one.kind not in ("floor", "wall", "door", "window"))
    assert labels == ["cabinet", "coffee table", "office chair", "sofa", "table"]
    assert [room.name for room in scene.rooms] == ["living_room"]
    doorway = scene["Door.001"].bounds.mean(axis=0)
    assert min(one.cloud.tree.query(doorway)[0] for one in scene.instances) > 0.3
    assert max(abs(one.bounds[0, 2]) for one in scene.instances if one.label in labels) < 0.02


def test_a_roomplan_scan_without_floors_gets_one(shared, tmp_path):
    room = json.loads((shared / "data/scenes/wild/roomplan.json").read_text())
    del room["floors"]
    (tmp_path / "room.json").write_text(json.dumps(room), encoding="utf-16")
    assert_allclose(load_scene(tmp_path / "room.json")["Floor"].extent, [4.62, 3.33, 0], atol=0.05)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1, 2]", "not a RoomPlan scan"),
        ('{"walls": [{"dimen', "cut off"),
        ('{"walls": [{}]}', "damaged"),
        (json.dumps({"walls": [{}] * 2001}), "the limit is 2,000"),
        (json.dumps({"walls": [{"dimensions": [np.nan] * 3, "transform": [0] * 16}]}), "damaged"),
    ],
    ids=range(5),
)
def test_other_json_is_refused(tmp_path, text, message):
    (tmp_path / "room.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_scene(tmp_path / "room.json")
