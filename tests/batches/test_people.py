import json

import numpy as np
import pytest

import chois_scene
from chois_scene.body.people import body_of
from chois_scene.body.traits import Traits
from chois_scene.io.runs.index import read_index
from chois_scene.io.runs.replay import load_replay
from chois_scene.options import Options
from chois_scene.pipeline.bodies import chosen_traits, person_to_plan_for
from chois_scene.planning.search.person import Person

WALKS = ("populate", "apartment", "--actions", "walk", "--steps", "1", "--plan-only")


def test_populate_draws_people_records_them_and_lets_options_fix_them(cli, here, tmp_path):
    cli(*WALKS, "--count", "4", "--out", "drawn")
    entries = read_index(tmp_path / "drawn")
    assert (
        len({one.people[0]["top_colour"] for one in entries})
        == 4
        < 2 * len({one.people[0]["height"] for one in entries})
    )
    for entry in entries:
        plan = json.loads((tmp_path / "drawn" / entry.folder / "plan.json").read_text())
        assert entry.people == [{"height": plan["height"], **plan["traits"]}]
        assert plan["steps"][0]["speed"] == plan["traits"]["pace"]

    cli(*WALKS, "--count", "2", "--out", "fixed", "--traits", "age=70", "--height", "1.6", "--speed", "0.9")
    for entry, free in zip(read_index(tmp_path / "fixed"), entries):
        (person,) = entry.people
        assert [person[name] for name in ("age", "height", "pace", "skin")] == [70, 1.6, 0.9, free.people[0]["skin"]]
    assert "`traits` was" in cli(*WALKS, "--count", "4", "--out", "drawn", "--traits", "default").stderr


def test_a_batch_that_began_with_the_default_person_resumes_with_them(cli, here, tmp_path):
    cli(*WALKS, "--count", "1", "--out", "old", "--traits", "default")
    header = json.loads((path := tmp_path / "old/batch.json").read_text())
    del header["options"]["traits"]
    path.write_text(json.dumps(header))
    cli(*WALKS, "--count", "2", "--out", "old")
    assert [one.people for one in read_index(tmp_path / "old")] == [[{"height": 1.72}]] * 2


def test_a_table_gives_each_row_its_person(cli, here, tmp_path):
    rows = [
        "instruction,traits",
        "walk to the sofa,",
        'walk to the sofa,"sex=female,hair=bun"',
        "walk to the sofa,age=3",
    ]
    (tmp_path / "jobs.csv").write_text("\n".join(rows))
    cli("batch", "jobs.csv", "--scene", "apartment", "--plan-only", "--out", "listed")
    usual, given, bad = read_index(tmp_path / "listed")
    assert usual.people == [{"height": 1.72}] and given.people[0]["hair"] == "bun" and "Line 4" in bad.reason


def test_a_stout_person_is_planned_more_room(room):
    stout, slim = (person_to_plan_for(Traits(build=build), 1.72) for build in (1, -1))
    assert stout.radius_m - 0.02 > slim.radius_m == Person().radius_m
    narrow, asked = room(door_m=0.44, sofa=(6.2, 2, 180)), {"start": (1.5, 2), "height": 1.72}
    chois_scene.plan("walk to the sofa", scene=narrow, traits="sex=male,build=-1", **asked)
    with pytest.raises(chois_scene.ImpossibleError):
        chois_scene.plan("walk to the sofa", scene=narrow, traits="sex=male,build=1", **asked)


def test_a_drawn_person_keeps_the_limits_and_is_the_same_in_a_replay(make_run):
    run = make_run("put the box on the table", "apartment", traits="sex=female,build=0.9,hair=long")
    replay, plan = load_replay(run.folder), chois_scene.plan(plan=run.folder)
    body = body_of(plan.traits, plan.height_m)
    assert run.passed and plan.traits == replay.record.traits and plan.traits.build == 0.9
    assert np.allclose(replay.body.vertices, body.vertices, atol=1e-4) and (replay.body.colours == body.colours).all()
    assert np.allclose(run.motion.rest_offsets, body.skeleton.offsets, atol=1e-6)
    edited = chois_scene.plan(plan=run.folder, traits="hair=bob,pace=0.7")
    assert edited.steps[0].step.speed == 0.7
    assert (edited.traits.hair, edited.traits.face) == ("bob", plan.traits.face)


def test_a_plan_file_with_a_bad_trait_is_refused():
    with pytest.raises(chois_scene.InputError, match=r"`traits` is .*from 18 to 85"):
        chois_scene.plan(plan={"traits": {"age": 5}, "steps": [{"action": "wait"}]})


def test_another_look_leaves_a_plans_speeds_alone():
    slow = {"steps": [{"action": "walk", "relation": "near", "landmarks": ["sofa"], "speed": 0.7}]}
    assert chois_scene.plan(plan=slow, traits="hair=bob").steps[0].step.speed == 0.7


def test_a_drawn_pace_is_less_for_short_legs_and_a_fixed_one_stays():
    def pace(height_m, traits):
        return chosen_traits(Options.checked(seed=3, height=height_m, traits=traits)).pace

    assert pace(1.9, "random") == pace(1.72, "random")
    assert pace(1.5, "random") == pytest.approx(pace(1.72, "random") * 1.5 / 1.72, abs=0.006)
    assert pace(1.5, "pace=1") == 1
