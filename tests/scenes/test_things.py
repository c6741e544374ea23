"""What a scene's things are called, what they weigh, and what they rest on."""

import numpy as np
import pytest

from chois_scene import ImpossibleError, InputError, load_scene, plan
from chois_scene.scenes.labels import kind_of
from chois_scene.scenes.mass import mass_kg, parse_mass
from chois_scene.scenes.readers.names import engine_label
from chois_scene.scenes.support import supports_in

ROOM = {
    "Floor": [(0, 0, -0.1), (6, 5, 0)],
    "Sofa": [(4, 0.1, 0), (5.9, 1, 0.85)],
    "Crate": [(1, 3, 0), (1.5, 3.4, 0.4)],
}
TABLE = {"Table": [(2, 1, 0), (3.2, 1.8, 0.75)]}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("SM_FloorLamp_A", "lamp"),
        ("Chair (2)(Clone)", "chair"),
        ("SM_Chair_Wood_B", "chair"),
        ("TableLamp", "lamp"),
        ("SM_DoorLeaf", "door"),
    ],
)
def test_an_engines_name_is_read_by_its_head_noun(name, kind):
    assert kind_of(engine_label(name)) == kind


def test_a_name_that_is_written_backwards_is_read_by_its_size(boxes, tmp_path):
    things = {"Lamp_Floor_LOD0 (2)(Clone)": [(1, 1, 0), (1.3, 1.3, 1.6)], "Table_Coffee": [(4, 3, 0), (5, 3.6, 0.4)]}
    scene = load_scene(boxes(tmp_path / "room.glb", ROOM | things))
    assert [scene[name].label for name in things] == ["floor lamp", "coffee table"]


def test_helper_meshes_and_coarser_copies_are_left_out(boxes, tmp_path):
    copies = dict.fromkeys(["Table_LOD0", "Table_LOD1", "UCX_Table_00", "Cutter.001"], TABLE["Table"])
    assert {one.name for one in load_scene(boxes(tmp_path / "room.glb", ROOM | copies)).instances} == {
        *ROOM,
        "Table_LOD0",
    }


def test_the_coffee_table_is_the_low_one_and_the_plan_says_so(boxes, tmp_path):
    low = {"Table.001": [(4, 3, 0), (5, 3.6, 0.4)]}
    planned = plan("carry the crate to the coffee table", scene=boxes(tmp_path / "room.glb", ROOM | TABLE | low))
    assert planned.steps[0].step.landmarks == ("Table.001",)
    assert any("'Table.001' was taken for 'coffee table'" in one for one in planned.to_json()["warnings"])


def test_a_shelving_unit_that_is_labelled_a_cabinet_is_a_shelf(shared):
    scene = shared / "data/scenes/replica_cad/configs/scenes/apt_0.scene_instance.json"
    assert "wall_cabinet" in plan("walk to the shelf", scene=scene).steps[0].step.landmarks[0]


@pytest.mark.parametrize("home", ["studio", "2-bedroom-apartment", "3-bedroom-house-with-attic", "4-bedroom-house"])
def test_a_home_that_was_read_rightly_is_unchanged(shared, home):
    before, now = (load_scene(shared / f"data/scenes/homes/{home}.glb", reader=reader) for reader in (1, 2))
    assert ([one.name for one in now.instances], now.warnings) == ([one.name for one in before.instances], ())
    assert np.array_equal([one.bounds for one in now.instances], [one.bounds for one in before.instances])


def test_a_given_mass_decides_between_lifting_sliding_and_neither(boxes, tmp_path):
    file, table = boxes(tmp_path / "room.glb", ROOM), tmp_path / "labels.csv"
    assert 1 < mass_kg(load_scene(file)["Crate"]) < 10
    table.write_text("name,label,Mass (kg)\nCrate,,40\n")
    scene = load_scene(file, labels=table)
    assert plan("move the crate to the sofa", scene=scene).steps[0].step.action in ("push", "pull")
    with pytest.raises(ImpossibleError, match="at 40 kg it is too heavy for one person to lift"):
        plan("carry the crate to the sofa", scene=scene)
    with pytest.raises(ImpossibleError, match=r"at 80 kg .* slide"):
        plan("push the stool to the sofa", scene=file, add="stool,mass=80")


@pytest.mark.parametrize(
    ("text", "mass"), [("12.5", 12.5), ("12,5", 12.5), (" 3 KG", 3), ("7.5E+00", 7.5), ("1,200", None), ("0", None)]
)
def test_a_mass_is_read_as_typed_unless_it_is_unclear(text, mass):
    if mass:
        assert parse_mass(text) == mass
    else:
        with pytest.raises(InputError, match="mass"):
            parse_mass(text)


@pytest.mark.parametrize(("gap_m", "rests"), [(-0.05, True), (0, True), (0.06, True), (0.3, False)])
def test_a_thing_placed_by_eye_rests_on_its_table(boxes, tmp_path, gap_m, rests):
    vase = {"Vase": [(2.5, 1.3, 0.75 + gap_m), (2.7, 1.5, 1.05 + gap_m)]}
    scene = load_scene(boxes(tmp_path / "room.glb", ROOM | TABLE | vase))
    assert supports_in(scene).loads(scene["Table"]) == [(scene["Vase"], "on")] * rests


def test_a_screen_on_a_bracket_hangs_and_does_not_stand_on_the_box_under_it(boxes, tmp_path):
    mounted = {
        "Monitor": [(2, 0.03, 1.1), (2.7, 0.2, 1.6)],
        "Bracket": [(2.1, 0.0, 1.0), (2.6, 0.03, 1.5)],
        "Router": [(2.27, 0.035, 1.0), (2.43, 0.18, 1.08)],
    }
    scene = load_scene(boxes(tmp_path / "room.glb", ROOM | mounted))
    assert supports_in(scene).of(scene["Monitor"]).relation == "against"


def test_a_scene_files_links_lead_only_into_its_own_store(shared, tmp_path):
    source = shared / "data/scenes/replica_cad"
    for number, file in enumerate(one for one in source.rglob("*") if one.is_file()):
        (link := tmp_path / "snapshots/main" / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        (blob := tmp_path / "blobs" / str(number)).parent.mkdir(exist_ok=True)
        blob.write_bytes(file.read_bytes())
        link.symlink_to(blob)
    name = "configs/scenes/apt_0.scene_instance.json"
    linked, plain = (load_scene(folder / name) for folder in (tmp_path / "snapshots/main", source))
    assert [one.name for one in linked.instances] == [one.name for one in plain.instances]
    link = tmp_path / "snapshots/main/objects/frl_apartment_sofa.glb"
    link.unlink()
    link.symlink_to(source / "objects/frl_apartment_sofa.glb")
    outside = load_scene(tmp_path / "snapshots/main" / name)
    assert len(outside.instances) < len(plain.instances)
