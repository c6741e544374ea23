"""Storeys are divided into rooms, which instructions can name."""

import pytest

from chois_scene import ImpossibleError, InputError, load_scene, plan

HOUSE = {
    "Floor": [(0, 0, -0.1), (8, 4, 0)],
    "Wall_S": [(0, -0.1, 0), (8, 0, 2.5)],
    "Wall_N": [(0, 4, 0), (8, 4.1, 2.5)],
    "Wall_W": [(-0.1, 0, 0), (0, 4, 2.5)],
    "Wall_E": [(8, 0, 0), (8.1, 4, 2.5)],
    "Wall_1": [(3.95, 0, 0), (4.05, 1.5, 2.5)],
    "Wall_2": [(3.95, 2.5, 0), (4.05, 4, 2.5)],
    "Bed": [(0.05, 0.05, 0), (2.05, 1.5, 0.55)],
    "Cooker": [(7.35, 0.05, 0), (7.95, 0.65, 0.9)],
    "Fridge": [(7.35, 0.7, 0), (7.95, 1.3, 1.8)],
    "Box": [(1.5, 2.8, 0), (1.9, 3.1, 0.35)],
    "Box.001": [(6, 3.2, 0), (6.4, 3.5, 0.35)],
}


@pytest.fixture(scope="module")
def house(boxes, tmp_path_factory):
    return load_scene(boxes(tmp_path_factory.mktemp("house") / "house.glb", HOUSE))


def test_a_doorway_parts_two_rooms_which_their_furniture_names(house):
    assert {room.name: (room.named_by, room.area_m2) for room in house.rooms} == {
        "bedroom": ("contents", pytest.approx(15.8, abs=1)),
        "kitchen": ("contents", pytest.approx(15.8, abs=1)),
    }


def test_the_files_own_name_for_a_room_wins(boxes, tmp_path):
    floors = {"Floor_Study": [(0, 0, -0.1), (4, 4, 0)], "Floor.001": [(4, 0, -0.1), (8, 4, 0)]}
    things = {name: box for name, box in HOUSE.items() if name != "Floor"}
    rooms = load_scene(boxes(tmp_path / "house.glb", things | floors)).rooms
    assert {room.name: room.named_by for room in rooms} == {"study": "file", "kitchen": "contents"}


@pytest.mark.parametrize(("source", "goal", "box"), [("bedroom", "kitchen", "Box"), ("kitchen", "bedroom", "Box.001")])
def test_a_thing_is_picked_by_its_room_and_taken_to_another(house, source, goal, box):
    (step,) = plan(f"carry the box in the {source} to the {goal}", scene=house).steps
    assert (step.step.object, step.step.relation, step.step.landmarks) == (box, "in", (goal,))
    assert (step.end[0] > 4) == (goal == "kitchen")


def test_a_walk_ends_in_the_room_and_is_planned_again_from_its_file(house):
    first = plan("go to the kitchen", scene=house, start=(2.5, 2.5))
    assert first.steps[0].end[0] > 4.3
    assert plan(plan=first.to_json(), scene=house).steps[0].step == first.steps[0].step


@pytest.mark.parametrize(
    ("instruction", "message"),
    [
        ("go to the bathroom", "bedroom.*kitchen|kitchen.*bedroom"),
        ("put the box under the kitchen", "has no sides"),
    ],
)
def test_what_no_room_allows_is_refused(house, instruction, message):
    with pytest.raises(InputError, match=message):
        plan(instruction, scene=house)


def test_a_shut_fridge_is_neither_a_room_nor_an_open_container(house):
    with pytest.raises(ImpossibleError, match="not open above"):
        plan("put the box into the fridge", scene=house)


def test_scene_lists_the_rooms(cli, house):
    rooms = [line.split()[0] for line in cli("scene", house.source).output.splitlines() if "contents" in line]
    assert sorted(rooms) == ["bedroom", "kitchen"]


def test_a_real_flat_has_its_rooms(shared):
    rooms = load_scene(shared / "data/scenes/homes/2-bedroom-apartment.glb").rooms
    kinds = ["bathroom", "bathroom", "bedroom", "bedroom", "hall", "kitchen", "living room"]
    assert sorted(room.kind for room in rooms) == kinds
