from dataclasses import replace

import numpy as np
import pytest
from trimesh import PointCloud

import chois_scene
from chois_scene.body.footsteps import footsteps
from chois_scene.errors import ImpossibleError, InputError
from chois_scene.geometry.terrain import FLAT
from chois_scene.geometry.transforms import Z, rigid, transform
from chois_scene.interaction.riding import riding
from chois_scene.planning.stooping import stooped_m
from chois_scene.rendering.storeys import floors_shown, instances_shown
from chois_scene.scenes.flights import flights_to, levels_of
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance, Scene
from chois_scene.scenes.space import Space
from chois_scene.scenes.staircases import SHAPES, staircase

UPPER_M = 2.6


def slab(name, x, y, z):
    return Instance(name, name.partition("_")[0], (block(x, y, z, WHITE),))


def lifted(instance, by_m):
    return instance.transformed(rigid(np.eye(3), by_m * Z))


def two_storeys(shape, *more):
    """The stairs have a name that says nothing."""
    stairs = staircase(shape, UPPER_M, 14, 0.26, 1.0)
    far = stairs.opening[1][1]
    floors = slab("floor", (-3.5, 0), (0, 7), (-0.1, 0)), slab("floor_2", (-3.5, 0), (far, 7), (2.5, UPPER_M))
    return Scene("two", (*floors, Instance("Cube", "cube", tuple(stairs.parts)), *more), storey_heights=(0.0, UPPER_M))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_flight_is_found_from_its_geometry_with_every_tread(shape):
    (flight,) = flights_to(two_storeys(shape), UPPER_M)
    heights = flight.terrain.height(flight.walkable.places[flight.way])
    assert np.unique((heights / UPPER_M * 14).round(1)).tolist() == [*range(15)]


def test_a_flight_is_found_in_a_noisy_cloud():
    rng, scene = np.random.default_rng(0), two_storeys("quarter")
    clouds = [PointCloud(one.points + rng.normal(0, 0.004, one.points.shape)) for one in scene.instances]
    instances = tuple(replace(one, parts=(cloud,)) for one, cloud in zip(scene.instances, clouds))
    (flight,) = flights_to(replace(scene, instances=instances, uneven=True), UPPER_M)
    treads = flight.terrain.height(flight.walkable.places[flight.way]) / UPPER_M * 14
    assert np.median(np.abs(treads - treads.round())) < 0.12


@pytest.fixture(scope="module")
def home(room):
    furniture = room(box=(-2.5, 3.0), stool=(-2.7, 6.3))
    return two_storeys("straight", furniture["box"], lifted(furniture["stool"], UPPER_M))


@pytest.fixture(scope="module")
def errand(home):
    return chois_scene.plan("carry the box near the stool, then go downstairs", scene=home)


def test_a_load_goes_up_clear_of_the_stairs_and_is_set_down_there(errand, home):
    assert [one.step.action for one in errand.steps] == ["take", "walk", "carry", "walk"]
    up, box = errand.steps[1].timeline, home["box"].shape
    assert up.terrain.above(transform(up.tracks["box"], box.probes)).min() > 0.05
    assert errand.steps[2].end[2] == pytest.approx(UPPER_M + box.rest_height_m, abs=0.005)
    down = errand.steps[3].timeline
    assert down.terrain.height(down.root[[0, -1]]) == pytest.approx([UPPER_M, 0.0], abs=1e-4)


def test_a_stored_plan_across_storeys_is_read_back_unchanged(errand, home):
    assert chois_scene.plan(plan=errand.to_json(), scene=home).to_json()["steps"] == errand.to_json()["steps"]


def test_pictures_show_the_storey_that_the_feet_are_on(home):
    joints = np.array([0.0, 1.0, 2.4, 3.2])[:, None, None] * np.ones((22, 3))
    assert floors_shown(home, joints).tolist() == [0, 0, UPPER_M, UPPER_M]
    assert {one.name for one in instances_shown(home.on_level(UPPER_M))} == {"floor_2", "Cube", "stool"}


def test_what_cannot_be_done_across_storeys_is_refused(home):
    with pytest.raises(InputError, match="no storey below"):
        chois_scene.plan("go downstairs", scene=home)
    with pytest.raises(ImpossibleError, match="Say 'carry'"):
        chois_scene.plan("push the box near the stool", scene=home)
    with pytest.raises(ImpossibleError, match=r"No stairs.*--storey 1"):
        chois_scene.plan("go upstairs", scene=replace(home, instances=home.instances[:2]))


@pytest.mark.parametrize("ramp", [False, True])
def test_a_sunken_room_is_reached_by_its_step_or_its_ramp(room, ramp):
    furniture, drop_m = room(box=(1, 2), stool=(6.3, 2)), 0.4 if ramp else 0.2
    floors = [slab("floor", (0, 2.5), (0, 4), (-0.5, 0)), slab("floor_2", (2.5, 7), (0, 4), (-0.5, -drop_m))]
    wedge = PointCloud([(x, y, z) for y in (1, 3) for x, z in ((2.5, 0), (2.5, -0.4), (4.5, -0.4))]).convex_hull
    floors += [Instance("ramp", "ramp", (wedge,))] if ramp else []
    scene = Scene("sunken", (*floors, furniture["box"], lifted(furniture["stool"], -drop_m)))
    assert levels_of(scene) == [-drop_m, 0.0]
    last = chois_scene.plan("carry the box near the stool", scene=scene).steps[-1]
    assert last.end[2] == pytest.approx(scene["box"].shape.rest_height_m - drop_m, abs=0.005)


def test_a_pushed_thing_is_carried_over_a_sill_that_is_low_enough(room):
    def across(height_m):
        scene = room(door_m=1.0, chair=(2, 2), stool=(6.6, 2))
        return scene.with_instance(slab("sill", (3.42, 3.58), (1.5, 2.5), (0, height_m)))

    timeline = chois_scene.plan("push the chair near the stool", scene=across(0.2)).steps[0].timeline
    assert [one.grasp.hold.name for one in timeline.handlings] == ["carry", "push"]
    (steps,) = footsteps(timeline.root, timeline.terrain)
    assert steps[0].stance[0] < 3.4 < steps[-1].stance[0] and not any(one.height_m for one in steps)
    assert Space.of(across(0.35)).crossings is None


def test_a_slid_chair_rides_on_a_rug_and_a_level_floor_stays_flat(room, lamp_timeline):
    scene = room(chair=(1.2, 2), stool=(6, 2)).with_instance(slab("rug", (2.5, 4.5), (0, 4), (0, 0.03)))
    timeline, chair = chois_scene.plan("push the chair near the stool", scene=scene).steps[0].timeline, scene["chair"]
    planned = timeline.tracks["chair"]
    gaps = [
        timeline.terrain.above(transform(track, chair.shape.underside)).min(axis=1)
        for track in (planned, riding(planned, chair.shape, timeline.terrain))
    ]
    assert gaps[0].min() < -0.025 and np.abs(gaps[1]).max() < 0.008
    assert lamp_timeline.terrain is FLAT


def test_a_low_thing_that_must_be_lifted_over_a_sill_is_carried_until_a_short_push_is_left(room):
    scene = room(door_m=1.0, box=(0.9, 2), stool=(6.6, 3.5)).with_instance(
        slab("sill", (3.42, 3.58), (1.5, 2.5), (0, 0.15))
    )
    timeline = chois_scene.plan("push the box near the stool", scene=scene).steps[0].timeline
    assert [one.grasp.hold.name for one in timeline.handlings] == ["carry", "push"]
    assert 0.2 < stooped_m(timeline, timeline.handlings[1]) < 1.7


def test_a_load_that_is_hoisted_over_a_sill_comes_down_gently_just_behind_it(room):
    scene = room(door_m=1.0, chair=(2, 2)).with_instance(slab("sill", (3.42, 3.58), (1.5, 2.5), (0, 0.2)))
    heights = chois_scene.plan("carry the chair", scene=scene, goal=(4.5, 2)).steps[0].timeline.paths["chair"][:, 2]
    assert np.ptp(heights) > 0.15 and np.abs(np.diff(heights)).max() < 0.04
