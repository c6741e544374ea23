"""Saved, edited and hand-written plans."""

import json
import re
from copy import deepcopy
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.core import steps as vocabulary
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.plans.schema import PlanFile
from chois_scene.io.runs.records import read_record
from chois_scene.language.relations import RELATION_KINDS

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "plan.schema.json").read_text())
WRITTEN = {
    "start": [1, 2, 0],
    "steps": [
        {"action": "carry", "object": "box", "relation": "near", "landmarks": ["sofa"]},
        {"action": "Pull", "object": "the Lamp", "relation": "near", "landmarks": "plant"},
    ],
}


@pytest.fixture(scope="module")
def scene(room):
    return room(box=(1.5, 1), lamp=(5, 3.4), sofa=(6.4, 1.5, 180), plant=(0.5, 3.5), stool=(3.5, 3))


@pytest.fixture(scope="module")
def original(scene):
    return plan(plan=WRITTEN, scene=scene).to_json()


@pytest.fixture
def saved(original):
    return deepcopy(original)


def again(document, scene, **options):
    return plan(plan=document, scene=scene, **options).to_json()


def nearest(step, mover, point):
    track = np.array([row[mover]["position"][:2] for row in step["waypoints"]])
    between = np.concatenate([np.linspace(track[:-1], track[1:], 10)]).reshape(-1, 2)
    return np.linalg.norm(between - point, axis=1).min()


def test_the_published_schema_is_the_readers_and_admits_what_is_written(saved):
    assert {key: value for key, value in SCHEMA.items() if key != "$schema"} == PlanFile.model_json_schema()
    fields = SCHEMA["$defs"]["StoredStep"]["properties"]
    assert fields["action"]["enum"] == list(vocabulary.ACTIONS)
    assert fields["relation"]["anyOf"][0]["enum"] == list(RELATION_KINDS)
    jsonschema.validate(saved, SCHEMA)
    jsonschema.validate({"start": [1, 2], "steps": [{"action": "walk", "goal": [2, 3], "via": [[1, 1]]}]}, SCHEMA)
    for wrong in ({"action": "throw"}, {"action": "walk", "goal": [1]}, {"action": "walk", "goal": [1, 1e9]}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"steps": [wrong]}, SCHEMA)


def test_a_plan_that_is_written_read_and_written_again_is_the_same(scene, saved):
    assert again(json.loads(json.dumps(saved)), scene) == saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_saved_again_by_another_program_is_kept_exactly(scene, saved, tmp_path, encoding):
    text = re.sub(r"(\d)\.0\b", r"\1", json.dumps(saved, indent=4, sort_keys=True))
    (tmp_path / "plan.json").write_text(text, encoding=encoding, newline="\r\n")
    replayed = again(tmp_path, scene, seed=5)
    assert (replayed["steps"], replayed["warnings"], replayed["seed"]) == (saved["steps"], [], 5)


def test_an_edited_goal_is_planned_again_and_so_is_the_walk_that_follows(scene, saved, original):
    saved["steps"][0]["goal"]["position"][:2] = 3.0, 0.8
    first, second = (edited := again(saved, scene))["steps"]
    assert_allclose(first["goal"]["position"][:2], [3.0, 0.8], atol=1e-3)
    assert first["relation"] is None
    assert "relation was dropped" in edited["warnings"][0]
    assert second["waypoints"][0]["person"]["position"] == first["waypoints"][-1]["person"]["position"]
    assert second["goal"]["position"] == original["steps"][1]["goal"]["position"]


@pytest.mark.parametrize("waypoints", [True, False])
def test_an_edited_landmark_wins_over_the_goal_that_was_planned_and_over_the_sentence(scene, saved, waypoints):
    saved["steps"][0]["landmarks"] = ["stool"]
    if not waypoints:
        del saved["steps"][0]["waypoints"]
    edited = again(saved, scene)
    assert np.linalg.norm(edited["steps"][0]["goal"]["position"][:2] - scene["stool"].position[:2]) < 0.9
    assert "'stool'" in edited["instruction"]
    assert again(saved | {"instruction": "my own title"}, scene)["instruction"] == "my own title"


def test_a_saved_name_that_is_gone_is_not_read_as_a_phrase(room):
    saved = plan("carry the crate to the sofa", scene=(scene := room(box=(1, 1), sofa=(6.4, 2, 180))), add="crate=box")
    with pytest.raises(InputError, match=r"steps\[0\]: There is no 'crate'"):
        again(saved.to_json() | {"added": []}, scene)


def test_a_turn_follows_its_object_to_an_edited_goal(room):
    scene = room(chair=(1, 1), sofa=(6.4, 2, 180), plant=(0.5, 3.5))
    saved = plan("carry the chair to the sofa, then turn it to face the plant", scene=scene).to_json()
    saved["steps"][0]["goal"]["position"][:2] = 3, 2
    assert np.linalg.norm(np.subtract(again(saved, scene)["steps"][1]["goal"]["position"][:2], [3, 2])) < 0.9


@pytest.mark.parametrize(("asked", "height", "warned"), [(0.2, 0.2, False), (0.75, 0.94, False), (1.6, 0.94, True)])
def test_a_goals_height_chooses_the_support(room, asked, height, warned):
    step = {"action": "move", "object": "box", "goal": [4.825, 1.75, asked]}
    planned = again({"steps": [step]}, room(box=(1, 1), table=(5, 2)))
    assert planned["steps"][0]["goal"]["position"][2] == pytest.approx(height, abs=0.05)
    assert any("`goal.position`" in warning for warning in planned["warnings"]) == warned


def test_an_edited_yaw_is_kept(scene, saved):
    saved["steps"][1]["goal"]["yaw"] += 20
    turn = again(saved, scene)["steps"][1]["goal"]["yaw"] - saved["steps"][1]["goal"]["yaw"]
    assert np.cos(np.radians(turn)) == pytest.approx(1)


def test_an_edited_speed_or_start_keeps_the_goal_and_the_steps_before(scene, saved, original):
    saved["steps"][1]["speed"] = 0.6
    first, second = again(saved, scene)["steps"]
    assert first == original["steps"][0]
    assert second["frames"] > 1.25 * original["steps"][1]["frames"]
    assert second["goal"]["position"] == original["steps"][1]["goal"]["position"]

    moved = again(original | {"start": {"position": [4, 0.6], "heading": 180}}, scene)
    assert moved["start"]["position"] == [4, 0.6]
    assert moved["steps"][0]["goal"]["position"] == original["steps"][0]["goal"]["position"]
    assert again(original, scene, start="4,0.6,180")["steps"] == moved["steps"]


@pytest.mark.parametrize(
    ("step", "mover"),
    [
        ({"action": "carry", "object": "box", "goal": [5, 1], "via": [[1.5, 3], [4, 2]]}, "object"),
        ({"action": "push", "object": "box", "goal": [5, 1], "via": [[3, 2]]}, "object"),
        ({"action": "walk", "goal": [5, 1], "via": [[2, 3.4], [2.5, 0.6]]}, "person"),
        ({"action": "move", "object": "box", "waypoints": [[1.5, 1], [2, 2.8], [5, 1]]}, "object"),
    ],
)
def test_via_points_and_bare_waypoints_steer_the_route(scene, step, mover):
    (planned,) = plan(plan={"start": [0.6, 2], "steps": [step]}, scene=scene).steps
    track = (planned.timeline.root if mover == "person" else planned.timeline.paths["box"])[:, :2]
    assert_allclose(track[-1], [5, 1], atol=1e-3)
    for point in step.get("via") or step["waypoints"]:
        assert np.linalg.norm(track - point, axis=1).min() < 0.3


def shift(row, by):
    for mover in ("object", "person"):
        row[mover]["position"][:2] = np.add(row[mover]["position"][:2], by).tolist()


def middle_of(step):
    moving = [number for number, row in enumerate(step["waypoints"]) if row["phase"] == "move"]
    return moving[len(moving) // 2]


def test_edited_waypoints_are_followed_unless_they_collide_or_part_hands_and_object(scene, saved, room):
    step = saved["steps"][0]
    number = middle_of(step)
    shift(row := step["waypoints"][number], [0, 0.3])
    assert_allclose(
        again(saved, scene)["steps"][0]["waypoints"][number]["person"]["position"], row["person"]["position"]
    )

    in_the_way = room(
        box=(1.5, 1), lamp=(5, 3.4), sofa=(6.4, 1.5, 180), plant=(0.5, 3.5), stool=row["person"]["position"]
    )
    with pytest.raises(ImpossibleError, match=rf"steps\[0\]: `waypoints\[{number}\].person`.* collides with 'stool'"):
        again(saved, in_the_way)
    row["object"]["position"][1] += 0.5
    with pytest.raises(InputError, match=rf"`waypoints\[{number}\].object`: it is out of the person's hands"):
        again(saved, scene)


def test_hand_written_whole_waypoints_bind(scene):
    def walk(y):
        rows = [{"person": [x, y, 0]} for x in (2, 2.6, 3.4, 4.2, 4.8, 4.8)]
        return again({"steps": [{"action": "walk", "waypoints": rows}]}, scene)["steps"][0]

    assert [row["person"]["position"][0] for row in walk(2)["waypoints"]] == [2, 2.6, 3.4, 4.2, 4.8, 4.8]
    with pytest.raises(ImpossibleError, match=r"`waypoints\[2\].person`.* collides with 'stool'"):
        walk(3)


def test_unedited_waypoints_are_planned_again_when_the_scene_has_changed(saved, room):
    spot = saved["steps"][0]["waypoints"][middle_of(saved["steps"][0])]["person"]["position"]
    edited = again(saved, room(box=(1.5, 1), lamp=(5, 3.4), sofa=(6.4, 1.5, 180), plant=(0.5, 3.5), stool=spot))
    assert "collides with 'stool'" in edited["warnings"][0]
    assert nearest(edited["steps"][0], "person", spot) > 0.3


def edit_both(step):
    shift(step["waypoints"][middle_of(step)], [0, 0.1])
    step["speed"] = 0.8


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (edit_both, "`speed` conflicts with the given `waypoints`"),
        (lambda step: step["waypoints"].pop(4), r"`waypoints\[4\].frame`"),
        (lambda step: step.update(frames=100), "`frames` is 100"),
        (lambda step: step.update(contact_frames=[1, 2]), "`contact_frames`"),
        (lambda step: step.update(hold="push"), "`hold` 'push' conflicts"),
        (lambda step: step["waypoints"][middle_of(step)].update(phase="approach"), r"`waypoints\[\d+\].phase`"),
        (lambda step: step["waypoints"][0]["object"].update(yaw=40), r"`waypoints\[0\].object`: it moves"),
        (lambda step: step["grasp"].update(palms=[[1, 1, 1], [0, 0, 0]]), "`grasp`"),
    ],
)
def test_a_conflict_in_an_edited_plan_names_its_field(scene, saved, edit, named):
    edit(saved["steps"][0])
    with pytest.raises(InputError, match=rf"steps\[0\]: {named}"):
        again(saved, scene)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"action": "throw"}, r"`steps\[0\].action` is \"throw\".*'carry'"),
        ({"gaol": [1, 1]}, r"`steps\[0\].gaol` is not a field there. Did you mean `goal`"),
        ({"goal": [1, "2,5"]}, r"`steps\[0\].goal.position\[1\]`"),
        ({"goal": [float("nan"), 1]}, "finite"),
        ({"goal": [5, 1, 90]}, "its third number is a height"),
        ({"speed": 3}, r"`steps\[0\].speed` is 3"),
        ({"via": [1, 2]}, r"`steps\[0\].via\[0\]`"),
        ({"via": [[3, 2], [30, 2]]}, r"no floor under `via\[1\]`"),
        ({"goal": [2, 2]}, "`goal` conflicts with `relation`"),
        ({"relation": "between"}, "`landmarks` has 1"),
        ({"relation": None, "landmarks": []}, "`relation` with `landmarks`, or a `goal`"),
        ({"object": None}, "`object` is missing"),
        ({"object": "bx"}, r"steps\[0\]: There is no 'bx'"),
        ({"hold": "pull"}, "`hold` 'pull' conflicts"),
        ({"goal": [5.5, 1], "waypoints": [[2, 2], [5.5, 2]]}, "`goal` is not where the `waypoints` end"),
    ],
)
def test_a_mistake_in_a_hand_written_plan_names_its_field(scene, change, named):
    with pytest.raises(InputError, match=named):
        again({"steps": [WRITTEN["steps"][0] | change]}, scene)


@pytest.mark.parametrize("key", ["via", "waypoints"])
def test_a_point_of_the_route_inside_furniture_is_refused(scene, key):
    step = {"action": "push", "object": "box", "goal": [5, 1], key: [[2, 2], [6.4, 1.5], [5, 1]]}
    with pytest.raises(ImpossibleError, match=rf"`{key}\[1\]`, at 6.4,1.5, collides with 'sofa'"):
        again({"steps": [step]}, scene)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"steps": [\n{"action": "walk",}]}', "line 2"),
        ("[]", "A plan is a JSON object"),
        ('{"format": 3, "legs": []}', "Upgrade"),
        ('{"steps": [], "steps": []}', "`steps` is given twice"),
        ('{"steps": [], "blocked": []}', "could not be planned"),
        (json.dumps({"steps": [{"action": "walk"}] * 51}), "at most 50"),
        ("[" * 100_000, "not JSON"),
        ('{"added": [{"object": "lost.obj"}], "steps": [{"action": "walk", "goal": [1, 1]}]}', r"`added\[0\].object`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_plan_is_refused_by_name(tmp_path, text, named):
    (tmp_path / "my.json").write_text(text)
    with pytest.raises(InputError, match=rf"my.json: .*{named}"):
        plan(plan=tmp_path / "my.json")


def test_a_plan_finds_its_scene_and_objects_from_any_folder(tmp_path, monkeypatch, scene):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    Path("room.glb").write_bytes(scene_glb(scene))
    first = plan("carry the bin to the sofa", scene="room.glb", add="bin", ignore="stool", out="planned").to_json()
    monkeypatch.chdir(tmp_path)
    second = plan(plan="work/planned/plan.json").to_json()
    assert (second["steps"], second["added"]) == (first["steps"], first["added"])
    assert second["options"]["ignore"] == "stool"


def test_a_plan_that_moves_with_its_files_finds_them(tmp_path, scene):
    (project := tmp_path / "project").mkdir()
    (project / "room.glb").write_bytes(scene_glb(scene))
    trimesh.creation.box([0.4, 0.35, 0.3]).export(project / "case.obj")
    first = plan(
        "carry the case to the sofa", scene=project / "room.glb", add=project / "case.obj", out=project / "plan"
    )
    moved = project.rename(tmp_path / "moved")
    second = plan(plan=moved / "plan").to_json()
    assert second["steps"] == first.to_json()["steps"]
    assert (second["scene"], second["added"][0]["object"]) == (str(moved / "room.glb"), str(moved / "case.obj"))
    assert read_record(moved / "plan").scene_path == str(moved / "room.glb")


def test_the_manuals_example_is_planned_as_written(apartment):
    example = json.loads((DOCS / "plans.md").read_text().split("```json")[1].split("```")[0])
    carry, pull, walk = again(example, apartment)["steps"]
    assert (carry["object"], pull["speed"], pull["goal"]["yaw"] % 360) == ("crate", 0.8, 90)
    assert walk["goal"]["position"][:2] == [4.3, 6.5]
