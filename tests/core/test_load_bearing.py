import numpy as np
import pytest
from trimesh.creation import box, cylinder

from chois_scene.core.load_bearing import Burden, Purchase, bearing, firm_up_to
from chois_scene.geometry.sampling import surface_points
from chois_scene.geometry.shape import SPACING_M, Shape
from chois_scene.geometry.transforms import X, Y, Z, from_rotvec, unit

INWARDS, AHEAD_AND_DOWN = np.array([-Y, Y]), np.tile(unit(X - 1.5 * Z), (2, 1))


def solid(mesh):
    return Shape(surface_points([mesh], SPACING_M))


CUBE, SLAB = solid(box([0.6, 0.6, 0.6])), solid(box([0.8, 1.2, 0.04]))


def on_the_sides(x, z, mass_kg=14.0):
    return bearing(Burden(CUBE, mass_kg), np.array([[x, 0.3, z], [x, -0.3, z]]), INWARDS, AHEAD_AND_DOWN)


def test_fingers_under_a_box_bear_what_flat_palms_cannot():
    flat, under = on_the_sides(0, 0.1), on_the_sides(0, -0.29)
    assert (flat.purchases, under.purchases) == ((Purchase.FLAT,) * 2, (Purchase.HOOKED,) * 2)
    assert flat.effort > 1 > 2 * under.effort


def test_the_top_edge_is_no_help_in_lifting():
    assert on_the_sides(0, 0.27).purchases == (Purchase.FLAT,) * 2


def test_effort_grows_with_the_mass_and_with_the_distance_from_its_centre():
    assert on_the_sides(0, -0.29, 20).effort == pytest.approx(2 * on_the_sides(0, -0.29, 10).effort)
    assert on_the_sides(-0.2, -0.29).effort > 2 * on_the_sides(0, -0.29).effort


def test_effort_does_not_depend_on_the_frame():
    turn, palms = from_rotvec(np.array([0.4, -0.9, 0.3])), np.array([[-0.1, 0.3, -0.29], [-0.1, -0.3, -0.29]])
    vectors = (one @ turn.T for one in (palms, INWARDS, AHEAD_AND_DOWN))
    turned = bearing(Burden(Shape(CUBE.points @ turn.T), 14.0), *vectors, up=turn @ Z)
    assert turned.effort == pytest.approx(on_the_sides(-0.1, -0.29).effort)


@pytest.mark.parametrize(("side", "way", "bears"), [(1, -X, False), (1, X, True), (-1, -X, True)])
def test_a_table_is_pushed_by_its_top_but_pulled_from_under_its_edge(side, way, bears):
    palms = np.array([[-0.35, 0.15, 0.02 * side], [-0.35, -0.15, 0.02 * side]])
    borne = bearing(Burden(SLAB, 23.0), palms, np.tile(-side * Z, (2, 1)), np.array([X, X]), way)
    assert (borne.effort < 1) == bears


def test_one_hand_lifts_by_a_pole_but_not_by_a_wire_or_a_wall():
    def effort(shape, y):
        return bearing(Burden(shape, 6.0), y * Y[None], -Y[None], X[None]).effort

    assert effort(solid(cylinder(0.015, 1.5)), 0.015) < 0.5
    assert effort(solid(cylinder(0.002, 1.5)), 0.002) > 1
    assert effort(CUBE, 0.3) > 1


def test_a_plant_is_lifted_by_its_pot_or_stem_but_not_by_its_leaves(apartment):
    shape = apartment["plant"].shape

    def effort(kind, height_m):
        palms = np.outer([1, -1], 0.25 * Y) + (height_m - shape.rest_height_m) * Z
        return bearing(Burden(shape, 8.0, kind), palms, INWARDS, AHEAD_AND_DOWN).effort

    assert firm_up_to(shape) + shape.rest_height_m == pytest.approx(0.66, abs=0.04)
    assert effort("plant", 0.88) > 1 > max(effort("plant", 0.2), effort("statue", 0.88))
