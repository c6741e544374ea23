"""Shortest paths on a navmesh, in a frame with z up: a graph search picks the polygons, and a funnel the corners."""

from collections import defaultdict
from itertools import combinations, groupby, pairwise, product
from math import dist

import networkx as nx
import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...scenes.readers.navmesh import Navmesh
from .funnel import pull_taut
from .snapping import Spot

CROSSING_SPACING_M, MOST_CROSSINGS = 0.5, 8
"""The search crosses an edge at its ends or at points between: by middles alone it often picks the wrong way round."""
STEP_COST_M = 1e-4
"""Added to each step, so that circling a corner is never free."""

_START, _END = "start", "end"
_Crossing = tuple[int, int, int, float, float]
"""A polygon, one of its edges, the polygon beyond that, and a point on the edge."""


class NavmeshPaths:
    def __init__(self, navmesh: Navmesh) -> None:
        self.navmesh, self._graph = navmesh, nx.Graph()
        self._edges_of: dict[int, list[list[_Crossing]]] = defaultdict(list)
        for polygon, edge in np.argwhere(navmesh.neighbours > np.arange(len(navmesh.corners))[:, None]).tolist():
            beyond = int(navmesh.neighbours[polygon, edge])
            crossings = [(polygon, edge, beyond, x, y) for x, y in self._points_on(polygon, edge).tolist()]
            self._edges_of[polygon].append(crossings)
            self._edges_of[beyond].append(crossings)
        for polygon, edges in self._edges_of.items():
            pairs = (pair for two_edges in combinations(edges, 2) for pair in product(*two_edges))
            steps = ((a, b, dist(a[3:], b[3:]) + STEP_COST_M) for a, b in pairs)
            self._graph.add_weighted_edges_from(steps, polygon=polygon)

    def between(self, start: Spot, end: Spot) -> Float[Array, "n 2"] | None:
        """The corners of the path in plan, with its ends."""
        portals = [] if start.polygon == end.polygon else self._portals(start, end)
        if portals is None:
            return None
        return pull_taut(start.point[:2], np.reshape(portals, (-1, 2, 2)), end.point[:2])

    def _points_on(self, polygon: int, edge: int) -> Float[Array, "n 2"]:
        corner, along = self.navmesh.corners[polygon, edge, :2], self.navmesh.edges[polygon, edge, :2]
        count = min(int(np.linalg.norm(along) / CROSSING_SPACING_M) + 2, MOST_CROSSINGS)
        return corner + np.linspace(0, 1, count)[:, None] * along

    def _portals(self, start: Spot, end: Spot) -> list[Float[Array, "2 2"]] | None:
        """The edges that the shortest way crosses."""
        for name, spot in ((_START, start), (_END, end)):
            self._graph.add_node(name)
            steps = ((name, to, dist(spot.point[:2], to[3:])) for edge in self._edges_of[spot.polygon] for to in edge)
            self._graph.add_weighted_edges_from(steps, polygon=spot.polygon)
        try:
            steps_taken = pairwise(nx.bidirectional_dijkstra(self._graph, _START, _END)[1])
            by_polygon = groupby(steps_taken, lambda step: self._graph.edges[step]["polygon"])
            entries = [(polygon, next(within)[0]) for polygon, within in by_polygon]
        except nx.NetworkXNoPath:
            return None
        finally:
            self._graph.remove_nodes_from((_START, _END))
        return [self._portal(crossing, polygon) for polygon, crossing in entries[1:]]

    def _portal(self, crossing: _Crossing, entered: int) -> Float[Array, "2 2"]:
        """Left end, then right. Corners run anticlockwise, so an edge starts on the left of someone coming in."""
        polygon, edge = crossing[:2]
        ends = self.navmesh.corners[polygon].take([edge, edge + 1], axis=0, mode="wrap")[:, :2]
        return ends if entered == polygon else ends[::-1]
