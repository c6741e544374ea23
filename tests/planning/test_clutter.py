"""What stands on the object or in its way is moved first, and "all" does as many as it can."""

import json
from dataclasses import replace

import numpy as np
import pytest

from chois_scene import ImpossibleError, load_run, plan
from chois_scene.core.steps import Name, Step
from chois_scene.geometry.transforms import placed
from chois_scene.io.runs.index import read_index
from chois_scene.planning import advancing, opening_first
from chois_scene.planning.blocked import Prerequisite
from chois_scene.planning.clutter import Clutter, ways_aside
from chois_scene.planning.skills.table import SKILLS
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

HEAVY = "heavy=lamp,mass=300"


def changed(scene, name, **fields):
    one = replace(scene[name], **fields)
    return replace(scene, instances=tuple(one if other.name == name else other for other in scene.instances))


def with_blocks(scene, **boxes):
    for name, (label, *spans) in boxes.items():
        scene = scene.with_instance(Instance(name, label, (block(*spans, WHITE),)))
    return scene


@pytest.fixture(scope="module")
def laden(room):
    scene = room(coffee_table=(2.5, 2), table=(1, 3.3), sofa=(6.4, 2, 180))
    top_m = scene["coffee_table"].bounds[1, 2]
    return with_blocks(scene, box=("box", (2.46, 2.54), (1.96, 2.04), (top_m, top_m + 0.08)))


def test_what_stands_on_the_object_is_put_on_something_else_first(laden):
    planned = plan("push the coffee table to the sofa", scene=laden)
    first, second = (one.step for one in planned.steps)
    assert (first.object, first.relation, first.landmarks, second.object) == ("box", "on", ("table",), "coffee_table")
    assert "'box' is moved first, since it rests on 'coffee_table'." in planned.warnings
    assert len(plan(plan=planned, scene=laden).steps) == 2


def test_a_load_that_cannot_be_moved_is_still_the_reason(laden):
    with pytest.raises(ImpossibleError, match="'box' stands on it"):
        plan("push the coffee table to the sofa", scene=changed(laden, "box", given_mass_kg=60.0))


def test_only_what_blocks_the_doorway_is_moved_and_it_ends_off_the_way(room):
    scene = room(door_m=0.9, chair=(3.3, 2, 180), stool=(2.9, 0.9), sofa=(6.4, 2, 180))
    planned = plan("walk to the sofa", scene=scene, start=(0.7, 2))
    assert [one.step.object for one in planned.steps] == ["chair", None]
    assert "'chair' is moved first, since it is in the way." in planned.warnings
    chair = placed(scene["chair"].shape.points, planned.steps[0].end)[::20, :2]
    assert np.linalg.norm(planned.steps[1].timeline.root[:, None, :2] - chair, axis=2).min() > 0.18


def test_what_stands_in_the_way_by_a_landmark_is_moved_though_the_landmark_could_be_too(room):
    scene = room(box=(5, 2), table=(0.6, 2), bin=(1.85, 2))
    spans = (0.7, 1.3), (2.7, 3.3)
    sides = [block((0, 1.9), y, (0, 2), WHITE) for y in spans] + [
        block((1.05, 1.9), y, (0, 2), WHITE) for y in ((1.3, 1.65), (2.35, 2.7))
    ]
    scene = scene.with_instance(Instance("wall", "wall", tuple(sides)))
    steps = plan("push the box under the table", scene=scene).steps
    assert [one.step.object for one in steps] == ["bin", "box"]


def test_a_box_with_no_room_above_it_is_taken_down_to_be_stacked_on(room):
    scene = with_blocks(
        room(coffee_table=(4, 2)),
        unit=("cabinet", (1, 1.4), (1, 2), (0, 0.9)),
        above=("cupboard", (1, 1.4), (1, 2), (1.06, 1.3)),
        big=("box", (1.27, 1.39), (1.3, 1.42), (0.9, 0.97)),
        counter=("counter", (6, 6.4), (3, 3.8), (0, 0.9)),
        little=("box", (6.02, 6.08), (3.3, 3.36), (0.9, 1.0)),
    )
    steps = [(one.step.object, one.step.landmarks) for one in plan("stack the two boxes", scene=scene).steps]
    assert steps == [("big", ("coffee_table",)), ("little", ("big",))]


def test_on_a_full_support_a_flat_thing_goes_on_its_like(room):
    scene = with_blocks(
        room(),
        stand=("stand", (4, 4.2), (2, 2.2), (0, 0.7)),
        there=("book", (4.02, 4.18), (2.02, 2.18), (0.7, 0.74)),
        counter=("counter", (1, 1.4), (1, 2), (0, 0.9)),
        book_2=("book", (1.29, 1.39), (1.4, 1.47), (0.9, 0.94)),
    )
    planned = plan("put book_2 on the stand", scene=scene)
    assert planned.steps[0].step.landmarks == ("there",) and "on 'stand' itself" in planned.warnings[-1]


def test_a_skill_may_ask_for_a_step_before_its_own(room, monkeypatch):
    def wait_by_the_sofa(task):
        if task.state.stance[0] < 4:
            raise Prerequisite(Step("walk", None, "near", (Name("sofa"),)), "to be seen")
        return wait(task)

    wait = SKILLS["wait"]
    monkeypatch.setitem(SKILLS, "wait", wait_by_the_sofa)
    planned = plan("wait", scene=room(sofa=(6.4, 2, 180)), start=(1, 2))
    assert [one.step.action for one in planned.steps] == ["walk", "wait"]
    assert planned.warnings == ("The person has to walk first, to be seen.",)


def test_all_names_what_cannot_be_done_and_does_the_rest(room):
    scene = changed(room(stool=(1, 3), stool_2=(2, 1), sofa=(6.4, 2, 180)), "stool", given_mass_kg=200.0)
    planned = plan("carry all the stools to the sofa", scene=scene)
    assert [one.step.object for one in planned.steps] == ["stool_2"]
    (missed,) = planned.to_json()["left_out"]
    assert missed["object"] == "stool" and "too heavy" in missed["reason"]
    assert plan(plan=planned, scene=scene).left_out == planned.left_out
    with pytest.raises(ImpossibleError, match=r"None of them.*'stool'.*'stool_2'"):
        plan("carry all the stools to the sofa", scene=changed(scene, "stool_2", given_mass_kg=200.0))


def test_a_task_that_is_done_in_part_exits_4_everywhere(cli, here, tmp_path):
    words = "pull all the lamps near the shelf"
    result = cli("plan", words, "--add", HEAVY)
    assert result.exit_code == 4 and "'heavy'" in result.stderr
    job = {"instruction": words, "scene": "apartment", "add": HEAVY}
    (tmp_path / "jobs.jsonl").write_text(json.dumps(job))
    assert cli("batch", "jobs.jsonl", "--out", "batch").exit_code == 4
    (entry,) = read_index(tmp_path / "batch")
    assert entry.outcome == "incomplete" and "'heavy'" in entry.reason
    assert not load_run(tmp_path / "batch" / entry.folder).passed
    figures = json.loads(cli("evaluate", "batch", "--out", "report", "--json").stdout)
    assert figures["folders"][0]["outcomes"] == {"incomplete": 1}


def test_clutter_is_never_to_be_put_inside_the_fridge(apartment):
    thing, (x, y, _) = Name("bin"), apartment["fridge"].position
    everywhere_else = [[a, b, 0.05] for a in np.arange(0, 4, 0.1) for b in np.arange(4, 9, 0.1)]
    way = np.array([one for one in everywhere_else if np.hypot(one[0] - x, one[1] - y) > 0.4])
    clutter = Clutter({thing: "it is in the way"}, Step("move", Name("table"), None, ()), way)
    assert not list(ways_aside(apartment, thing, clutter))
    assert list(ways_aside(apartment, thing, replace(clutter, way=way[:0])))


@pytest.mark.parametrize(("stool", "quick"), [((1.0, 0.9), True), ((3.1, 1.1), False)])
def test_furniture_far_from_the_bottleneck_gets_only_a_quick_trial(room, monkeypatch, stool, quick):
    trials, plan_order = [], advancing.plan_order

    def noted(order, referents, state, config, rng):
        trials.extend([config.quick] if config.trial else [])
        return plan_order(order, referents, state, config, rng)

    monkeypatch.setattr(advancing, "plan_order", noted)
    counters = {f"counter_{y[0]}": ("counter", (3.4, 3.9), y, (0, 0.9)) for y in ((0, 1.7), (2.3, 4))}
    scene = with_blocks(room(table=(1.2, 2), stool=stool, sofa=(6.4, 2, 180)), **counters)
    with pytest.raises(ImpossibleError, match="no way there is wide enough"):
        plan("push the table to the sofa", scene=scene)
    assert trials == [quick]


def test_a_search_that_is_cut_short_says_so(room, monkeypatch):
    scene = room(table=(2, 2), stool=(2.25, 2), sofa=(6.4, 2, 180))  # it takes a regrasp
    monkeypatch.setattr(opening_first, "FOR_AN_ORDER", 1)
    with pytest.raises(ImpossibleError, match=r"'stool': .*\. The search was cut short"):
        plan("carry the stool near the sofa", scene=scene)
    with pytest.raises(ImpossibleError) as refusal:
        plan("push the sofa near the table", scene=scene)
    assert "cut short" not in str(refusal.value)
