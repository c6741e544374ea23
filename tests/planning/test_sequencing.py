"""Several steps in a scene that remembers each."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.core.world import WorldState
from chois_scene.geometry.transforms import Z, about, placed, rigid, wrap
from chois_scene.planning import sequencing
from chois_scene.scenes.fronts import facade_of


def ends(scene, planned):
    """The points of each moved object where it is left, from the plan's numbers alone."""
    return {
        step.step.object: placed(scene[step.step.object].shape.points, step.end)
        for step in planned.steps
        if step.step.object
    }


def gap(first, second):
    return cKDTree(first).query(second[::5])[0].min()


def test_a_moved_object_is_a_support_and_a_landmark_and_can_be_moved_again(room):
    scene = room(coffee_table=(1.5, 1), box=(1.5, 3), stool=(3, 3.2), sofa=(6.4, 2, 180))
    words = "carry the box to the stool, push the coffee table to the sofa, put the box on the coffee table"
    planned = plan(f"{words}, then bring the stool to the box", scene=scene)
    left = ends(scene, planned)
    assert left["box"][:, 2].min() == pytest.approx(left["coffee_table"][:, 2].max(), abs=0.002)
    assert gap(left["coffee_table"], left["box"]) < 0.02
    assert gap(left["box"], left["stool"]) < 0.5
    left_at, taken_from = planned.steps[0].end, planned.steps[2].timeline.paths["box"][0]
    assert_allclose(taken_from[:3], left_at[:3])
    assert abs(wrap(taken_from[3] - left_at[3])) < 1e-9
    for before, after in pairwise(planned.steps):
        assert abs(wrap(after.timeline.root[0] - before.timeline.root[-1])).max() < 1e-4


def test_a_placed_object_is_walked_round(room):
    scene = room(box=(1, 3), plant=(6.5, 2))
    steps = [
        {"action": "carry", "object": "box", "goal": [3.5, 2]},
        {"action": "walk", "goal": [0.8, 2]},
        {"action": "walk", "goal": [5.5, 2]},
    ]
    planned = plan(plan={"steps": steps}, scene=scene)
    assert gap(ends(scene, planned)["box"][:, :2], planned.steps[2].timeline.root[:, :2]) > 0.18


def test_an_early_step_is_planned_again_if_it_takes_the_place_that_a_later_one_needs(room, monkeypatch):
    scene = room(box=(1, 1), stool=(1, 3), sofa=(6.4, 2, 180))
    first = {"action": "carry", "object": "box", "relation": "near", "landmarks": ["sofa"]}
    spot = plan(plan={"steps": [first]}, scene=scene).steps[0].end[:2].tolist()
    both = {"steps": [first, {"action": "carry", "object": "stool", "goal": spot, "hold": "carry"}]}
    both["steps"][1] |= {"relation": "near", "landmarks": ["sofa"]}
    left = ends(scene, plan(plan=both, scene=scene))
    assert_allclose(left["stool"][:, :2].mean(axis=0), spot, atol=0.01)
    assert gap(left["box"], left["stool"]) > 0.03
    assert gap(scene["sofa"].points, left["box"]) < 0.5
    monkeypatch.setattr(sequencing, "RETRIES", 0)
    with pytest.raises(ImpossibleError, match=r"steps\[1\]"):
        plan(plan=both, scene=scene)


@pytest.mark.parametrize(
    ("words", "objects"),
    [
        ("carry chair_2 to the sofa, then turn the chair to face the plant", ["chair_2", "chair_2"]),
        ("carry chair_2 to the sofa, then carry the other chair to the plant", ["chair_2", "chair"]),
        ("carry chair_2 to the sofa, then carry chair to the plant", ["chair_2", "chair"]),
        (
            "carry chair_2 to the sofa, walk to the other chair, and carry that chair to the plant",
            ["chair_2", None, "chair"],
        ),
        (
            "carry chair_2 and chair to the sofa, then carry the other chair to the plant",
            ["chair_2", "chair", "chair_2"],
        ),
        ("carry all the chairs to the sofa", ["chair", "chair_2"]),
    ],
)
def test_a_later_phrase_is_read_in_the_light_of_earlier_steps(room, words, objects):
    scene = room(chair=(1, 3), chair_2=(2.5, 1), sofa=(6.4, 2, 180), plant=(3.5, 3.6))
    assert [step.step.object for step in plan(words, scene=scene).steps] == objects


def test_all_leaves_out_what_is_already_there_and_another_needs_one_more(room):
    scene = room(stool=(1, 3), stool_2=(5.6, 2), sofa=(6.4, 2, 180))
    planned = plan("carry all the stools to the sofa", scene=scene)
    assert [step.step.object for step in planned.steps] == ["stool"]
    assert "'stool_2': it is already near" in planned.warnings[0]
    with pytest.raises(InputError, match="Step 2: There is no 'box' besides"):
        plan(
            "carry the box to the sofa, then carry another box to the sofa", scene=room(box=(1, 1), sofa=(6.4, 2, 180))
        )


def test_an_added_object_is_one_of_all_and_keeps_the_word_that_named_it(room):
    scene = room(box=(1, 3), table=(5.5, 2))
    add = "crate=box,at=2:1:0"
    assert {one.step.object for one in plan("carry all boxes to the table", scene=scene, add=add).steps} == {
        "box",
        "crate",
    }
    last = plan("carry the crate to the table, then put the box on the crate", scene=scene, add=add).steps[-1].step
    assert (last.object, last.landmarks) == ("box", ("crate",))


def test_a_step_that_fails_whatever_came_before_is_named(room):
    scene = room(stool=(1, 3), stool_2=(1, 1), lamp=(3, 0.5), sofa=(6.4, 2, 180))
    with pytest.raises(ImpossibleError, match="Step 2: Cannot carry 'lamp' under 'other stool'"):
        plan("carry the stool to the sofa, then put the lamp under the other stool", scene=scene)


def test_the_person_can_walk_on_from_a_tight_spot_where_a_step_ended(apartment):
    planned = plan("move all chairs to the sofa, then turn them to face the tv", scene=apartment)
    assert [one.step.action == "turn" for one in planned.steps] == [False, False, True, True]


def test_a_loaded_object_is_refused_until_it_is_cleared(room):
    scene = room(coffee_table=(3, 2), box=(1, 3), sofa=(6.4, 2, 180), plant=(0.5, 0.5))
    loading, moving = "put the box on the coffee table", "push the coffee table to the sofa"
    with pytest.raises(ImpossibleError, match=r"Step 2: .*'box' stands on it"):
        plan(f"{loading}, then {moving}", scene=scene)
    assert len(plan(f"{loading}, then carry the box to the plant, then {moving}", scene=scene).steps) == 3


def test_a_slip_in_the_last_step_is_found_before_any_is_planned(apartment, monkeypatch):
    monkeypatch.delattr(sequencing, "plan_order")
    with pytest.raises(InputError, match=r"Step 2: There is no 'lmap'.*'lamp'"):
        plan("put the box on the table, then pull the lmap to the shelf", scene=apartment)


def test_a_front_turns_with_its_object_and_is_not_changed_by_others(room):
    scene = room(table=(3.5, 0.5), box=(6, 3))
    front = facade_of(scene, scene["table"]).front
    blocked = scene.with_moved("box", rigid(np.eye(3), np.array([3.5, 1.25, 0.2])))
    assert facade_of(blocked, blocked["table"]).front == front
    turned = blocked.with_moved("table", rigid(about(Z, 1.0), scene["table"].position + [0, 2, 0]))
    assert facade_of(turned, turned["table"]).front == pytest.approx(front + 1.0)
    assert_allclose(facade_of(turned, turned["table"]).stance[:2], [3.5, 2.5], atol=0.02)


def test_a_moved_thing_that_is_left_out_of_a_trial_stays_out(room):
    scene = room(box=(2, 2), chair=(5, 2))
    state = WorldState(poses={name: scene[name].pose + [0, 1, 0, 0] for name in ("box", "chair")})
    tried = replace(scene, instances=tuple(one for one in scene.instances if one.name != "box")).at(state)
    assert [one.name for one in tried.instances] == ["floor", "chair"]
    assert_allclose(tried["chair"].pose, state.poses["chair"])
