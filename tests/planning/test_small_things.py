from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, plan
from chois_scene.body.body import bundled_body
from chois_scene.body.fingers import _Hand, pinched_on
from chois_scene.core.clearing import Legs
from chois_scene.core.constraints import EffectorPose
from chois_scene.core.load_bearing import Burden, bearing
from chois_scene.geometry.sampling import surface_points
from chois_scene.geometry.shape import Shape
from chois_scene.geometry.transforms import X, Z, rigid, transform, turn_xy
from chois_scene.planning.handholds import handholds
from chois_scene.scenes.furniture import OAK, Sizes, block, turned
from chois_scene.scenes.household import SMALL_THINGS
from chois_scene.scenes.scene import Instance
from chois_scene.scenes.support import supports_in

LEVELS = 0.3, 0.7, 1.1, 1.5
FRONT_X = 0.45


def thing(kind, *position, mass_kg=0.5):
    made = Instance(kind, kind, tuple(SMALL_THINGS[kind](Sizes())), given_mass_kg=mass_kg)
    return made.transformed(rigid(np.eye(3), np.array(position, float)))


@pytest.fixture(scope="module")
def home(room):
    boards = [block((0.12, FRONT_X), (1.5, 2.5), (z - 0.02, z), OAK) for z in (*LEVELS, 1.95)]
    boards += [block((0.12, FRONT_X), (y, y + 0.02), (0, 1.95), OAK) for y in (1.48, 2.5)]
    things = thing("book", 0.32, 2, LEVELS[1]), thing("cup", 2.3, 2, 0.74), thing("basket", 1.3, 0.6, 0)
    scene = room(table=(2.4, 2))
    return replace(scene, instances=(*scene.instances, Instance("shelf", "shelf", tuple(boards)), *things))


@pytest.fixture(scope="module")
def book_plan(home):
    return plan("put the book on the table", scene=home)


def end_points(scene, step):
    return transform(step.timeline.tracks[step.step.object][-1], scene[step.step.object].shape.points)


def best_grasp(kind, mass_kg=0.5):
    burden = Burden(Shape.centred(surface_points(SMALL_THINGS[kind](Sizes()), 0.01)), mass_kg, kind)
    found = [one for turn in np.arange(8) * np.pi / 4 for one in handholds(burden, "right", 1.0, turn, (0.75, 0.75))]
    return burden, min(found, key=lambda pair: pair[0])[1]


def test_a_way_out_lifts_before_it_draws_and_ends_where_the_thing_rides():
    move = np.array([-0.3, 0.1, 0.5])
    way = Legs.of(np.array([0.2, 0.3]), move).at(np.linspace(0, 1, 200))
    assert_allclose(way[[0, -1]], [np.zeros(3), move], atol=1e-12)
    assert way[way[:, 2] < 0.14, 0].min() > -1e-3
    assert way[way[:, 0] > -0.2, 2].max() < 0.201


def test_a_cup_is_held_from_the_side_and_a_pan_by_its_handle():
    assert abs(best_grasp("cup")[1].normals[0, 2]) < 0.1
    burden, grasp = best_grasp("pan", 1.0)
    assert grasp.palms[0, 0] > burden.shape.points[:, 0].max() - 0.17


def test_a_pinch_bears_a_book_but_not_from_the_middle_of_its_cover():
    burden, grasp = best_grasp("book")
    assert bearing(burden, grasp.palms[:1], grasp.normals[:1], grasp.fingers[:1]).effort < 0.5
    large = Burden(Shape(2 * burden.shape.points), 0.5)
    assert bearing(large, np.array([0.03 * Z]), -Z[None], X[None]).effort > 1


def test_a_flat_hand_on_the_lid_of_a_round_box_is_no_hold():
    burden = Burden(Shape.centred(surface_points([turned([(0.15, 0), (0.15, 0.15)], OAK)], 0.01)), 0.3)
    near_tops = [one for _, one in handholds(burden, "right", 1.0, 0.0, (0.75, 0.75)) if one.normals[0, 2] < -0.5]
    assert not [one for one in near_tops if one.palms[0, 0] < 0]
    assert handholds(burden, "both", 1.0, 0.0, (0.75, 0.75))


def test_thumb_and_fingers_close_on_opposite_sides_of_a_remote():
    (burden, grasp), skeleton = best_grasp("remote"), bundled_body().skeleton
    wrist = grasp.contacts("", 0, 0)[0].target_from_wrist(skeleton)
    points = _Hand(skeleton, 1, wrist).points(pinched_on(burden.shape, skeleton, 1, wrist, resting=True))
    middle, thumb = points[[1, 4], -1, -1]
    assert burden.shape.cloud.distances(np.array([middle, thumb])).max() < 0.025
    assert middle[1] * thumb[1] < 0
    assert points[..., 2].min() > -burden.shape.rest_height_m


def test_a_book_slides_off_its_shelf_in_one_hand_and_lies_well_on_the_table(home, book_plan):
    step = book_plan.steps[0]
    (handling,), track = step.timeline.handlings, transform(step.timeline.tracks["book"], home["book"].shape.points)
    assert handling.grasp.used.sum() == 1
    assert handling.grasp.tilt == 0
    inside = (track[..., 0] < FRONT_X) & (np.abs(track[..., 1] - 2) < 0.5)
    assert LEVELS[1] - 1e-3 < track[inside][:, 2].min() < track[inside][:, 2].max() < LEVELS[2] - 0.02
    (low, high), end = home["table"].bounds, track[-1]
    assert end[:, 2].min() == pytest.approx(high[2], abs=0.002)
    assert min((end - low)[:, :2].min(), (high - end)[:, :2].min()) > 0.08


def test_the_empty_hand_is_guided_to_the_grasp_by_the_books_own_way(book_plan, skeleton):
    timeline = book_plan.steps[0].timeline
    (reach, withdrawal), contact = timeline.constraints(EffectorPose), timeline.contacts[0]
    assert (reach.frames[-1], withdrawal.frames[0]) == (contact.first - 1, contact.last + 1)
    grasping = timeline.tracks["book"][0] @ contact.target_from_wrist(skeleton)
    assert_allclose(reach.world_from_joint[-1], grasping, atol=0.002)
    way = turn_xy((reach.world_from_joint[0] - grasping)[:3, 3], -timeline.root[contact.first, 2])
    assert way[0] < -0.5 * timeline.handlings[0].grasp.clearing[0, 1] < 0


def test_a_stored_plan_keeps_the_way_in_and_out(home, book_plan):
    again = plan(plan=book_plan.to_json(), scene=home)
    assert not again.warnings
    assert_allclose(again.steps[0].timeline.paths["book"], book_plan.steps[0].timeline.paths["book"], atol=1e-3)


@pytest.mark.parametrize(("level", "height_m"), [("top", LEVELS[-1]), ("bottom", LEVELS[0])])
def test_a_cup_goes_on_the_level_that_was_asked_for(home, level, height_m):
    step = plan(f"put the cup on the {level} shelf", scene=home).steps[0]
    assert end_points(home, step)[:, 2].min() == pytest.approx(height_m, abs=0.003)


def test_a_table_has_no_middle_shelf(home):
    with pytest.raises(ImpossibleError, match="no middle shelf"):
        plan("put the book on the middle shelf of the table", scene=home)


def test_things_that_hover_side_by_side_rest_on_the_table_and_not_on_each_other(room):
    scene = room(table=(2, 2)).with_instance(thing("cup", 2, 2, 0.83)).with_instance(thing("bottle", 2.085, 2, 0.829))
    assert [supports_in(scene).of(scene[name]).instance.name for name in ("cup", "bottle")] == ["table", "table"]


def test_a_cup_goes_over_the_rim_and_rests_in_the_basket(home):
    step, basket = plan("put the cup in the basket", scene=home).steps[0], home["basket"]
    assert end_points(home, step)[:, 2].min() < 0.02
    track = transform(step.timeline.tracks["cup"], home["cup"].shape.probes)
    assert not home["basket"].cloud.touches(track[track[..., 2] > 0.03], 0.006).any()
    assert np.linalg.norm(step.end[:2] - basket.position[:2]) < 0.12


def test_nothing_is_put_in_what_is_not_open_above(home):
    with pytest.raises(ImpossibleError, match="not open above"):
        plan("put the book in the cup", scene=home)
