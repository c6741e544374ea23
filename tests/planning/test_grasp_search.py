import numpy as np
import pytest

from chois_scene import plan
from chois_scene.body.skeleton import SIDES
from chois_scene.core.grasps import FARTHEST_GRIP_M, HOLDS
from chois_scene.core.load_bearing import Burden
from chois_scene.errors import ImpossibleError
from chois_scene.geometry.shape import Shape
from chois_scene.planning.grasp_search import approach_headings, find_grasps
from chois_scene.planning.symmetry import Symmetry
from chois_scene.scenes.loading import load_scene


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
@pytest.mark.parametrize("name", ["lamp", "box", "chair", "bin", "stool"])
def test_palms_lie_on_the_object_within_reach(apartment, name, hold):
    shape = apartment[name].shape
    grasps = [grasp for _, grasp in find_grasps(shape, hold)]
    assert grasps
    for grasp in grasps:
        palms = grasp.as_faced(grasp.palms)
        assert shape.cloud.tree.query(grasp.palms)[0].max() < 0.02
        assert palms[:, 0].mean() + grasp.stand_off[0] <= FARTHEST_GRIP_M
        assert np.abs(np.sum(grasp.normals * grasp.fingers, axis=1)).max() < 1e-6


def test_a_bed_offers_no_carry(apartment):
    assert find_grasps(apartment["bed"].shape, HOLDS["carry"]) == []


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
@pytest.mark.parametrize("height_m", [1.3, 1.4, 1.5])
def test_both_hands_on_a_pole_stay_clear_of_its_shade(apartment, hold, height_m):
    lamp = apartment["lamp"].shape
    shape = Shape(lamp.points * [1, 1, height_m / lamp.height_m])
    wide = shape.points[np.linalg.norm(shape.points[:, :2], axis=1) > 0.05]
    palms = find_grasps(shape, hold)[0][1].palms
    assert np.abs(wide[:, None, 2] - palms[:, 2]).min() > 0.045  # half a hand's width


@pytest.mark.parametrize("side", SIDES)
def test_one_hand_works_on_its_own_side_and_lifts_only_what_it_closes_round(apartment, side):
    carry = HOLDS["carry"].taken(side, 1.0)
    _, grasp = find_grasps(apartment["lamp"].shape, carry)[0]
    assert grasp.used.tolist() == [one == side for one in SIDES]
    assert (grasp.as_faced(grasp.palms)[0, 1] + grasp.stand_off[1] > 0) == (side == "left")
    assert find_grasps(apartment["box"].shape, carry) == []


def best(instance, hold, mass_kg):
    found = find_grasps(instance.shape, HOLDS[hold], burden=Burden(instance.shape, mass_kg, instance.kind))
    return found[0][1] if found else None


def test_hands_take_a_box_above_the_floor_and_slide_to_its_bottom_edge(apartment):
    grasp = best(apartment["box"], "carry", 4.0)
    heights_m = grasp.palms[:, 2] + apartment["box"].shape.rest_height_m
    assert heights_m.min() >= 0.12
    assert heights_m == pytest.approx(grasp.slide_m, abs=0.01)
    assert 0.75 <= grasp.transit[2] + grasp.palms[0, 2] - grasp.slide_m <= 1.2


@pytest.mark.parametrize("mass_kg", [1.0, 24.0])
def test_a_box_is_held_about_its_centre_of_mass(apartment, mass_kg):
    grasp = best(apartment["box"], "carry", mass_kg)
    assert abs(grasp.as_faced(grasp.palms)[0, 0]) < 0.05


def test_a_table_is_pulled_from_under_its_edge_and_pushed_by_its_top(apartment):
    assert best(apartment["table"], "pull", 23.0).normals[:, 2].tolist() == [1, 1]
    assert best(apartment["table"], "push", 23.0).normals[:, 2].tolist() == [-1, -1]


def test_a_plant_is_carried_by_its_pot_or_stem(apartment):
    shape = Shape(apartment["plant"].shape.points * 0.7)
    (_, unweighed), *_ = find_grasps(shape, HOLDS["carry"])
    (_, weighed), *_ = find_grasps(shape, HOLDS["carry"], burden=Burden(shape, 6.0, "plant"))
    assert weighed.palms[:, 2].max() < 0.46 - shape.rest_height_m < unweighed.palms[:, 2].min()


def test_what_no_grasp_bears_is_refused_with_the_reason(room):
    scene = room(plant=(2, 2), sofa=(5.5, 2))
    with pytest.raises(ImpossibleError, match="its leaves would not bear it"):
        plan("carry the plant near the sofa", scene=scene)
    assert plan("move the plant near the sofa", scene=scene).steps[0].step.action in ("push", "pull")


def test_a_tub_chair_is_slid_since_the_only_edge_that_bears_it_is_reached_through_its_sides(shared):
    scene = load_scene(shared / "data/scenes/replica_cad/configs/scenes/v3_sc0_staging_00.scene_instance.json")
    chair = scene["frl_apartment_chair_01_0"]
    assert best(chair, "carry", 22.0) is None
    assert best(chair, "pull", 22.0).normals[:, 2].tolist() == [-1, -1]


@pytest.mark.parametrize(("name", "folds"), [("lamp", 16), ("stool", 4), ("box", 2), ("chair", 1), ("nightstand", 1)])
def test_sides_that_are_alike_share_a_grasp_which_lies_on_each(apartment, name, folds):
    shape = apartment[name].shape
    assert Symmetry.of(shape, approach_headings(shape)[0]).folds == folds
    grasps = [grasp for _, grasp in find_grasps(shape, HOLDS["carry"])]
    assert len({round(one.heading, 3) for one in grasps}) == len(approach_headings(shape))
    for grasp in grasps:
        assert shape.cloud.distances(grasp.palms).max() < 0.012
        assert grasp.as_faced(grasp.palms)[:, 1].mean() + grasp.transit[1] == pytest.approx(0, abs=1e-9)
