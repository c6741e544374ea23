"""What is taken stays in hand through other steps, and is put down later."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree

from chois_scene import ImpossibleError, InputError, plan, run
from chois_scene.geometry.transforms import placed, rigid, to_stance
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

ERRAND = "pick up the {}, walk to the plant, look at the sofa, then put it on the coffee table"


@pytest.fixture(scope="module")
def home(room):
    scene = room(
        door_m=1.0, table=(1.5, 2), box=(2.5, 0.6), plant=(4.5, 3.5), sofa=(6.4, 2, 180), coffee_table=(4.7, 0.6)
    )
    cup = Instance("cup", "cup", (block((-0.035, 0.035), (-0.035, 0.035), (0, 0.1), WHITE),))
    return scene.with_instance(cup.transformed(rigid(np.eye(3), np.array([1.8, 2.1, scene["table"].size[2]]))))


@pytest.fixture(scope="module", params=["cup", "box"])
def errand(request, home):
    return request.param, plan(ERRAND.format(request.param), scene=home)


def test_it_keeps_its_place_before_the_person_and_touches_nothing(home, errand):
    name, planned = errand
    take, *between, look, put = (one.timeline for one in planned.steps)
    carried = to_stance(take.root[-1], take.paths[name][-1, :3])
    walls = cKDTree(np.vstack([home[one].points for one in ("wall", "plant", "table")]))
    for timeline in (*between, look):
        assert timeline.holding.all()
        assert abs(to_stance(timeline.root, timeline.paths[name][:, :3]) - carried).max() < 0.05
        points = np.vstack([placed(home[name].shape.points[::20], pose) for pose in timeline.paths[name][::3]])
        assert walls.query(points)[0].min() > 0.01
    assert put.holding[0] and not put.holding[-1]
    assert_allclose(put.paths[name][0, :3], look.paths[name][-1, :3], atol=1e-3)
    bottom = placed(home[name].shape.points, put.paths[name][-1])[:, 2].min()
    assert bottom == pytest.approx(home["coffee_table"].size[2], abs=0.005)


def test_its_plan_file_is_followed_exactly_and_needs_the_take(home, errand):
    stored = json.loads(json.dumps(errand[1].to_json()))
    assert plan(plan=stored, scene=home).to_json()["steps"] == stored["steps"]
    alone = {key: value for key, value in stored["steps"][-1].items() if key not in ("stamp", "frames", "speed")}
    with pytest.raises(InputError, match="does not hold"):
        plan(plan={"steps": [alone]}, scene=home)


def test_it_rests_on_the_lap_of_someone_seated_and_rises_with_them(home):
    take, sit, wait, stand = (
        one.timeline for one in plan("take the cup, sit on the sofa, wait 1 s, get up", scene=home).steps
    )
    carried, risen = (to_stance(one.root[-1], one.paths["cup"][-1, :3]) for one in (take, stand))
    assert wait.paths["cup"][:, 2].max() < carried[2] - 0.1
    assert abs(np.diff(sit.paths["cup"][:, 2])).max() < 0.03
    assert_allclose(risen, carried, atol=0.005)


def test_it_is_put_back_where_it_stood(home):
    planned = plan("pick up the cup, wait, and put it back", scene=home)
    assert_allclose(planned.steps[-1].end[:3], home["cup"].position, atol=0.01)


def test_a_held_thing_does_not_go_through_a_door_that_is_too_narrow_for_it(room):
    scene = room(door_m=0.6, plant=(6, 3))
    scene = scene.with_instance(
        Instance("box", "box", (block((1, 1.62), (2, 2.62), (0, 0.4), WHITE),), given_mass_kg=2.0)
    )
    assert plan("walk to the plant", scene=scene, start=(2.8, 0.7)).steps
    with pytest.raises(ImpossibleError, match="Step 2: Cannot walk"):
        plan("pick up the box, walk to the plant, and wait", scene=scene, start=(2.8, 0.7))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("take the box, then take the cup", "one small thing in each hand"),
        ("take the cup in your left hand, wait, then put it on the sofa with your right hand", "other hands"),
    ],
)
def test_what_needs_other_hands_is_refused(home, words, cause):
    with pytest.raises(ImpossibleError, match=cause):
        plan(words, scene=home)


def test_the_motion_keeps_hold_until_it_is_put_down_and_is_reported(tmp_path, cli):
    made = run("pick up the box, walk to the sofa, wait 1 s, and put it down", out=tmp_path / "run")
    held = made.motion.hand_contact.all(axis=1)
    assert made.passed and np.count_nonzero(np.diff(held)) == 2
    assert held[np.isin(made.motion.step, (1, 2))].all()
    (folder,) = json.loads(cli("evaluate", made.folder, "--out", "report", "--json").stdout)["folders"]
    assert folder["outcomes"] == {"passed": 1}
