"""The small scenes of `cases/scenes`, each with its right result. The glTF and scan rows are tested beside those."""

import os
import subprocess
import sys

import numpy as np
import pygltflib
import pytest
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, load_scene, plan, run
from chois_scene.scenes.colours import texture_of
from chois_scene.scenes.movable import why_fixed

CARRY = "carry the chair near the sofa"
START = (0.8, 1)


def kinds(scene):
    return sorted(one.kind for one in scene.instances)


def only(scene, kind):
    (found,) = [one for one in scene.instances if one.kind == kind]
    return found


def test_a_room_of_two_walls_is_y_up(cases):
    scene = load_scene(cases / "corner_room.glb")
    assert not scene.warnings
    assert_allclose(scene["Chair"].bounds[:, 2], [0, 0.9], atol=0.04)


@pytest.mark.parametrize(("file", "factor"), [("scale_x2", 1 / 2.2), ("scale_x4", 1 / 4), ("scale_half", 2)])
def test_a_scene_is_brought_to_life_size(cases, file, factor):
    scene = load_scene(cases / f"{file}.glb")
    (warning,) = scene.warnings
    unit = warning.split("--unit ")[1].split(". ")[0]
    assert float(unit) == pytest.approx(factor, rel=0.1)
    assert scene["Chair"].size[2] == pytest.approx(0.9, rel=0.1)
    assert_allclose(load_scene(cases / f"{file}.glb", unit=unit)["Chair"].bounds, scene["Chair"].bounds)
    assert not load_scene(cases / f"{file}.glb", unit="m").warnings
    assert plan(CARRY, scene=scene).steps


def test_a_small_room_has_its_floor(cases):
    assert only(load_scene(cases / "small_room.glb"), "floor").size[:2].prod() == pytest.approx(4, rel=0.25)


def test_sketchups_unit_line_is_heeded(cases):
    assert_allclose(only(load_scene(cases / "sketchup_inches.obj"), "floor").size[:2], 5, atol=0.01)


def test_names_in_any_script_are_listed_in_any_terminal(cases):
    command = [sys.executable, "-m", "chois_scene", "scene", cases / "gltf/cjk.gltf"]
    ended = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (ended.returncode, b"instances of" in ended.stdout) == (0, True)


@pytest.mark.parametrize(
    "file",
    ["roomplan.json", "room.usda", "unity_clone.glb", "sketchup_metres.obj", "chair_in_two.glb", "chairs_one_mesh.glb"],
)
def test_a_whole_chair_is_found_and_carried(cases, file):
    scene = load_scene(cases / file)
    (step,) = plan(CARRY, scene=scene).steps
    assert_allclose(scene[step.step.object].extent, [0.44, 0.44, 0.88], atol=0.04)
    assert kinds(scene).count("chair") == (3 if file == "chairs_one_mesh.glb" else 1)


@pytest.mark.parametrize("file", ["far50k.glb", "far_utm.glb"])
def test_a_scene_far_from_its_origin_is_planned_in_near_it(cases, file):
    scene = load_scene(cases / file)
    assert np.abs([one.bounds for one in scene.instances]).max() < 10
    assert plan("put the box on the table", scene=scene).steps


def test_an_object_of_the_wrong_size_says_its_size(cases, cli):
    lamp = f"lamp={cases / 'lamp_10_units.glb'}"
    result = cli("plan", "carry the lamp near the sofa", "--scene", cases / "control.glb", "--add", lamp)
    message = " ".join(result.output.split())
    assert (result.exit_code, "0.11 m" in message, "height=" in message) == (3, True, True)


@pytest.mark.parametrize("file", ["one_mesh.glb", "chairs_one_mesh.glb", "chair_in_two.glb", "blender_room/room.glb"])
def test_an_exported_table_changes_nothing(cases, cli, file):
    assert cli("scene", cases / file, "--export", "labels.csv").exit_code == 0
    plain, again = (load_scene(cases / file, labels=table).instances for table in (None, "labels.csv"))
    assert {one.name: (one.label, *one.size) for one in again} == {one.name: (one.label, *one.size) for one in plain}


def test_a_room_in_one_mesh_is_taken_apart(cases):
    assert kinds(load_scene(cases / "one_mesh.glb")) == ["ceiling", "chair", "floor", "sofa", "table", "wall"]


@pytest.mark.parametrize("suffix", ["obj", "fbx"])
def test_blenders_room_is_the_same_in_each_format(cases, suffix):
    glb, other = (load_scene(cases / f"blender_room/room.{one}") for one in ("glb", suffix))
    assert (kinds(other), other.warnings) == (kinds(glb), ())
    assert_allclose(other["SM_Chair_01"].bounds, glb["SM_Chair_01"].bounds, atol=1e-3)
    floor = other["Floor_Plane"].parts[0]
    assert (texture_of(floor) is not None, floor.visual.uv.max()) == (True, pytest.approx(8))


@pytest.mark.parametrize(
    ("instruction", "landmark"),
    [
        ("put the box on the table", "Cube.004"),
        ("pull the lamp to the window", "SM_Window_Glass"),
        ("carry the chair to the door", "Door_Hinge"),
        ("walk to the hall", "hall"),
    ],
)
def test_plain_words_find_an_artists_things(cases, instruction, landmark):
    scene = load_scene(cases / "blender_room/room.glb")
    assert len(scene["Cube.004"].members) == 5
    assert plan(instruction, scene=scene).steps[0].step.landmarks == (landmark,)


def test_only_the_body_is_called_person(cases, tmp_path):
    made = run('carry "person" near the sofa', scene=cases / "named_person.glb", out=tmp_path / "run")
    names = [node.name for node in pygltflib.GLTF2().load(made.folder / "animation.glb").nodes]
    assert (names.count("person"), names.count("person.001")) == (1, 1)


@pytest.mark.parametrize(
    ("file", "instruction", "reason"),
    [
        ("heavy_washing_machine", "carry the washing machine near the sofa", r"about \d+ kg it is too heavy"),
        ("heavy_german_name", "carry the Kühlschrank near the sofa", r"about \d+ kg it is too heavy"),
        ("glass_near", "carry the box near the sofa", "no way there.*'Glass'"),
        ("pool", "carry the box near the sofa", "no way there"),
    ],
)
def test_what_nobody_could_do_is_refused(cases, file, instruction, reason):
    with pytest.raises(ImpossibleError, match=reason):
        plan(instruction, scene=cases / f"{file}.glb", start=START)


@pytest.mark.parametrize(
    ("file", "name", "reason"),
    [
        ("load_hover", "coffee table", "'vase' stands on it"),
        ("load_shelf", "coffee table", "'wine rack' stands on it"),
        ("load_sunk", "coffee table", "'vase' stands on it"),
        ("load_runner", "coffee table", "'mat' stands on it"),
        ("load_inside", "box", "'vase' is in it"),
    ],
)
def test_a_load_is_found(cases, file, name, reason):
    scene = load_scene(cases / f"{file}.glb")
    assert why_fixed(scene, scene[name]) == reason


def test_a_load_that_hovers_is_moved_first(cases):
    planned = plan("push the coffee table near the sofa", scene=cases / "load_hover.glb", start=START)
    assert [one.step.object for one in planned.steps] == ["vase", "coffee table"]
