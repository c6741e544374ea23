"""The paper's measures against the outputs of its released code, and against cases worked by hand."""

import numpy as np
import pytest

from chois_scene.body.skeleton import TOES
from chois_scene.checks.penetration import hand_depths
from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.transforms import X, rigid
from chois_scene.paper import long_term_measures as paper


@pytest.fixture(scope="module")
def reference(shared):
    with np.load(shared / "reference" / "metrics_io.npz") as stored:
        return {name: stored[name].astype(float) for name in stored}


@pytest.mark.parametrize(("given", "out"), [("long", "out_long"), ("pred", "out"), ("gt", "out_gt")])
def test_floor_sliding_and_contact(reference, given, out):
    joints, poses = reference[f"{given}_joints"], rigid(reference[f"{given}_obj_rot"], reference[f"{given}_obj_pos"])
    floor = paper.floor_height(joints[:, TOES])
    contact = paper.in_contact(joints[:, 22:], poses, Cloud(reference["obj_rest_verts"]))
    assert floor == pytest.approx(reference[f"{out}_floor_height_m"], rel=1e-5)
    assert 1000 * paper.foot_sliding(joints, floor) == pytest.approx(reference[f"{out}_foot_sliding_mm"], rel=1e-5)
    assert contact.mean() == pytest.approx(reference[f"{out}_contact_percent"])


def test_waypoint_errors(reference):
    frames = [0, *(110 * window + frame for window in range(2) for frame in (29, 59, 89, 119))]
    start, end, level = paper.waypoint_misses(reference["long_obj_pos"], frames, reference["long_target_pos"][frames])
    expected = [reference[f"out_long_t_{name}_mm"] / 1000 for name in ("s", "e", "xy")]
    assert [start, end, level.mean()] == pytest.approx(expected, rel=1e-5)


def test_a_lone_low_toe_and_no_still_toe(reference):
    floors = [paper.floor_height(toes) for toes in reference["floor_cases_toes"]]
    assert floors == pytest.approx(reference["out_floor_cases_m"], abs=1e-7)


@pytest.mark.parametrize(
    ("name", "as_released"), [("out_penetration_transposed_m", False), ("out_penetration_m", True)]
)
def test_hand_penetration(reference, name, as_released):
    grid, side, turns = reference["sdf"], reference["sdf_extents"].max(), reference["pred_obj_rot"]
    box, cell = reference["sdf_centroid"] + [[-side / 2], [side / 2]], side / (len(grid) - 1)

    def distance_at(points):
        return grid[tuple(np.rint((points - box[0]) / cell).astype(int).T)] * side / 2

    poses = rigid(turns.mT if as_released else turns, reference["pred_obj_pos"])
    depths = hand_depths(reference["pen_points"], poses, box, cell, distance_at)
    assert depths.mean() == pytest.approx(reference[name], rel=1e-5)


def test_the_floor_is_the_lowest_cluster():
    toes = np.zeros((40, 2, 3))
    toes[:, 0, 2], toes[:, 1, 2] = 0.06, np.linspace(0.02, 0.03, 40)
    assert paper.floor_height(toes) == pytest.approx(0.025)


@pytest.mark.parametrize(("height", "weight"), [(0.0, 1.0), (0.04, (2 - 2**0.5) / 2), (0.08, 0.0)])
def test_sliding_counts_less_with_height(height, weight):
    joints = np.zeros((10, 22, 3)) + 0.01 * np.arange(10)[:, None, None] * X + [0, 0, 0.02 + height]
    assert paper.foot_sliding(joints, 0.02) == pytest.approx(0.009 * weight, abs=1e-9)
