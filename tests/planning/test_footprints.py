import networkx
import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt
from scipy.spatial import cKDTree

from chois_scene.core.grasps import HOLDS, WALK
from chois_scene.geometry.transforms import from_stance, transform, upright
from chois_scene.planning.grasp_search import find_grasps
from chois_scene.planning.search import ways as ways_module
from chois_scene.planning.search.components import Components
from chois_scene.planning.search.corridors import floor_plan
from chois_scene.planning.search.footprints import SLACKS_M, held_object, rim
from chois_scene.planning.search.lattice import Lattice
from chois_scene.planning.search.person import USUAL
from chois_scene.planning.search.workspace import Workspace
from chois_scene.scenes.grid import CELL_M, distance_to, short_distance_to
from chois_scene.scenes.space import Space
from chois_scene.scenes.sweeps import FEW_RAYS, swept_through


@pytest.mark.parametrize(
    ("share", "most_m"), [(0.0, 0.6), (0.001, 0.6), (0.02, 0.1), (0.3, 0.4), (0.002, 0.29), (0.003, 2.0)]
)
def test_short_distances_are_exact_up_to_their_limit(share, most_m):
    mask = np.random.default_rng(0).random((90, 71)) < share
    short, whole = short_distance_to(mask, most_m), distance_to(mask)
    assert short.clip(max=most_m) == pytest.approx(whole.clip(max=most_m))
    assert not mask.any() or whole == pytest.approx(CELL_M * distance_transform_edt(~mask))
    assert (short_distance_to(mask, most_m, 2) == short[::2, ::2]).all()


@pytest.mark.parametrize("share", [0.0, 0.1, 0.2, 0.6])
def test_components_found_by_runs_are_those_of_single_states(share):
    free = np.pad(np.random.default_rng(0).random((5, 20, 17)) < share, ((0, 0), (1, 1), (1, 1)))
    moves = [(0, x, y) for x in (0, 1) for y in (-1, 0, 1)] + [(1, 0, 0)]
    graph = networkx.Graph()
    for turn, x, y in np.argwhere(free).tolist():
        ends = [((turn + by) % 5, x + ahead, y + aside) for by, ahead, aside in moves]
        graph.add_edges_from(((turn, x, y), end) for end in ends if free[end])
    numbers = Components(free).numbers
    found = [set(map(tuple, np.argwhere(numbers == k).tolist())) for k in range(1, numbers.max() + 1)]
    assert found == sorted(networkx.connected_components(graph), key=min)


def test_every_way_of_finding_slack_agrees_with_testing_each_disc(room):
    space, rng, footprint = Space.of(room(door_m=0.7)), np.random.default_rng(0), USUAL.walking
    positions = space.grid.centres(rng.permutation(np.argwhere(space.floor))[:400])
    headings = rng.uniform(0, 2 * np.pi, 5)
    stances = np.array([[[*position, heading] for heading in headings] for position in positions])
    truth = np.min(
        [
            space.clearance(layer.band)[space.grid.cells(from_stance(stances, centre))] - layer.radius_m
            for layer in footprint.layers
            for centre in layer.centres
        ],
        axis=0,
    )
    assert truth.min() < -0.1 and truth.max() > 0.3
    assert footprint.slack(space, stances) == pytest.approx(truth)
    assert footprint.slack_by_heading(space, positions, headings) == pytest.approx(truth.clip(-0.055, 0.2), abs=0.001)
    window = slice(1, space.grid.shape[0] // 2 - 3), slice(5, space.grid.shape[1] // 2)
    even = space.grid.centres(2 * np.moveaxis(np.mgrid[window], 0, -1).reshape(-1, 2))
    fits = footprint.fits_by_heading(space, window, headings, 0.018).reshape(len(headings), -1).T
    assert fits.any() and (fits == (footprint.slack_by_heading(space, even, headings) >= -0.018)).all()
    slack = SLACKS_M[footprint.slack_in(space, window, headings).reshape(len(headings), -1).T]
    assert (slack[fits] == footprint.slack_by_heading(space, even, headings)[fits]).all()


def test_a_lattices_components_are_the_states_that_a_search_joins(room):
    plan = floor_plan(room(door_m=0.3, table=(1.5, 2)))
    lattice = Lattice(plan.space, plan.free, USUAL.walking, WALK, 0.1)
    states = lattice.nearest(np.array([[2.8, 1, 0.1], [0.5, 3.5, -0.2], [5, 2, 0.1], [3.5, 1, 0]]))
    here, behind_table, beyond_wall, in_wall = lattice.part_of(states)
    assert here == behind_table != beyond_wall != in_wall == 0
    ways = lattice.search(states[0])
    assert np.isfinite(ways.costs).all() and list(np.isfinite(ways.cost_of(states))) == [True, True, False, False]


def test_rays_for_the_near_parts_of_an_object_find_what_rays_for_all_of_it_do(room):
    scene = room(door_m=0.7, table=(1.5, 2), sofa=(6, 2, 180))
    table, share = scene["table"], np.linspace(0, 1, 150)
    poses = upright(np.column_stack([1 + 5 * share, 2 + 0.3 * np.sin(7 * share), np.full(150, 0.8), 3 * share]))
    workspace = Workspace.whole(scene, table, USUAL)
    truth = workspace.obstacles.crossed(transform(poses, table.shape.probes))
    assert len(poses) * len(table.shape.probes) > FEW_RAYS and 0.1 < truth.mean() < 0.9
    for may_touch in (workspace.may_touch, workspace.obstacles.surface_near(poses[:, :2, 3], 2.0).touches):
        assert (swept_through(workspace.obstacles, poses, table.shape.probes, may_touch) == truth).all()


def test_the_contours_of_a_shape_give_the_outline_of_all_its_points(apartment):
    shape = apartment["chair"].shape
    assert len(shape.contours) < len(shape.points) / 4
    for low_m in (-1.0, 0.05, 0.3):
        few, every = (rim(own[own[:, 2] >= low_m]) for own in (shape.contours, shape.points))
        assert cKDTree(few).query(every)[0].max() < 0.035  # about half their spacing


def test_a_coarse_search_reaches_what_a_fine_one_does_by_about_as_short_a_way(room, monkeypatch):
    plan = floor_plan(room(door_m=0.6, table=(1.5, 2), sofa=(6.4, 2, 180)))
    lattice = Lattice(plan.space, plan.free, USUAL.walking, WALK, 0.1)
    first, last = lattice.nearest(np.array([[0.5, 3.5, -0.2], [5, 0.6, 2.0]]))
    coarse = lattice.search(first)
    monkeypatch.setattr(ways_module, "FEW_STATES", np.inf)
    fine = lattice.search(first)
    assert type(coarse) is not type(fine) and (coarse.states == fine.states).all()
    assert np.percentile(np.abs(coarse.costs - fine.costs) / (fine.costs + 1), 95) < 0.2
    path, best = coarse.trace(last)[0], fine.trace(last)[0]
    assert (path[[0, -1]] == best[[0, -1]]).all() and len(path) <= 1.05 * len(best)
    assert np.abs(np.diff(path[:, :2], axis=0)).max() < 0.051 and USUAL.walking.slack(plan.space, path).min() >= 0


@pytest.mark.parametrize(("name", "solid"), [("bin", True), ("box", True), ("chair", False), ("table", False)])
def test_only_what_stands_on_no_legs_has_its_outline_filled(apartment, name, solid):
    shape = apartment[name].shape
    outline = held_object(shape, find_grasps(shape, HOLDS["push"])[0][1])
    assert (len(outline.filled().layers[0].centres) > 1.5 * len(outline.layers[0].centres)) == solid


def test_distances_are_exact_across_a_large_plan():
    mask = np.zeros((900, 1100), bool)
    mask[3, 5] = mask[0, 400] = True
    assert np.abs(distance_to(mask) - CELL_M * distance_transform_edt(~mask)).max() < 1e-5
