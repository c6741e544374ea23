import pytest
import trimesh
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.core.world import Addition
from chois_scene.scenes.additions import add, parse_addition


def test_settings_are_read_as_people_type_them():
    assert parse_addition(" parcel = Box, Height=0.3 ,at=1:-2:90") == Addition("parcel", "box", 0.3, (1, -2, 90))


@pytest.mark.parametrize(
    "text", ["", "dragon", "box.obj", "box,height=0,3", "box,height=nan", "box,at=1", "box,size=2"]
)
def test_bad_settings_are_refused(text):
    with pytest.raises(InputError, match="--add"):
        parse_addition(text)


def test_an_addition_has_its_height_and_place(room):
    bounds = add(room(), parse_addition("box,height=0.3,at=2:1:90"))["box"].bounds
    assert_allclose([*bounds.mean(axis=0)[:2], *bounds[:, 2]], [2, 1, 0, 0.3], atol=1e-3)


@pytest.mark.parametrize("at", ["2:2", "20:2"])
def test_an_addition_needs_free_floor(room, at):
    with pytest.raises(ImpossibleError, match="no free floor"):
        plan("walk to the sofa", scene=room(sofa=(2, 2)), add=f"box,at={at}")


def test_any_mesh_file_is_added_upright_under_its_stem(room, tmp_path):
    path = tmp_path / "odd, tall thing.stl"
    trimesh.creation.cone(radius=20, height=90).export(path)
    scene = add(room(), parse_addition(f"{path},height=0.6,up=z,at=2:1"))
    assert_allclose(scene["odd, tall thing"].bounds[:, 2], [0, 0.6], atol=1e-4)


def test_a_file_is_found_by_any_word_of_its_name_and_moved_whatever_that_says(room, tmp_path):
    trimesh.creation.cylinder(radius=0.15, height=0.7).export(tmp_path / "lampRoundFloor.ply")
    planned = plan("carry the lamp to the sofa", scene=room(sofa=(6.4, 2, 180)), add=f"{tmp_path}/lampRoundFloor.ply")
    assert planned.steps[0].step.object == "lampRoundFloor"


def test_an_addition_keeps_off_the_start_and_leaves_the_bodys_name_alone(room):
    scene, instruction = room(sofa=(6.4, 2, 180)), "push the box near the sofa"
    start = plan(instruction, scene=scene, add="box").added[0].at[:2]
    planned = plan(instruction, scene=scene, add="person=box", start=start)
    assert (planned.added[0].name, planned.to_json()["start"]["position"]) == ("person_2", list(start))


@pytest.mark.parametrize(
    ("instruction", "added", "names"),
    [
        ("carry the box between the chairs", "chair,at=5:3", {"box", "chair", "chair_2"}),
        ("carry box near box_2", "box,at=5:3", {"box", "box_2"}),
    ],
)
def test_an_added_object_plays_one_part_and_leaves_the_rest_to_others(room, instruction, added, names):
    step = plan(instruction, scene=room(box=(1, 1), chair=(5, 1)), add=added).steps[0].step
    assert {step.object, *step.landmarks} == names


def test_an_added_object_wins_its_phrase(room):
    planned = plan("push the box near the sofa", scene=room(box=(4, 2), sofa=(6.4, 2, 180)), add="box")
    assert planned.steps[0].step.object == planned.added[0].name == "box_2"
