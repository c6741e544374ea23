import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from chois_scene.planning.search.floorplan import NEIGHBOURS
from chois_scene.planning.search.shortest_paths import rows_of, shortest_paths

SHAPE = 6, 14, 11
OFFSETS = np.append(NEIGHBOURS @ [SHAPE[2], 1], [SHAPE[1] * SHAPE[2], -SHAPE[1] * SHAPE[2]])


def lattice(rng, share):
    return np.pad(rng.random((SHAPE[0], SHAPE[1] - 2, SHAPE[2] - 2)) < share, [(0, 0), (1, 1), (1, 1)])


def graph(free, weights):
    states = np.flatnonzero(free)
    ends = rows_of(states, free.size)[(states[:, None] + OFFSETS) % free.size]
    return csr_array((weights[ends >= 0], (np.nonzero(ends >= 0)[0], ends[ends >= 0])), (len(states),) * 2)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("share", [0.25, 0.9])
def test_costs_are_scipys_and_each_state_is_reached_by_its_cheapest_move(share, backwards):
    rng = np.random.default_rng(0)
    states = np.flatnonzero(free := lattice(rng, share))
    costs, kinds, factors = (
        rng.uniform(1, 9, (3, 10)),
        rng.integers(3, size=len(states)),
        rng.uniform(1, 5, len(states)),
    )
    edges, first_costs = graph(free, costs[kinds] * factors[:, None]), np.full(len(states), np.inf)
    edges, first_costs[[3, 50, 90]] = edges.T.tocsr() if backwards else edges, (0, 7, 500)
    rows = rows_of(states, free.size)
    found, before = shortest_paths(states, rows, OFFSETS, costs, kinds, factors, first_costs, backwards)
    assert found == pytest.approx((dijkstra(edges) + first_costs[:, None]).min(axis=0))
    moved = np.flatnonzero(before >= 0)
    assert len(moved) > 20 and found[moved] == pytest.approx(found[before[moved]] + edges[before[moved], moved])
    assert (found == first_costs)[before < 0].all()
