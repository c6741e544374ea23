"""A person's head: eyes, brows, lips, beard and hair. Short hair is the scalp pushed out, and long hair a further mesh.

Lengths are in metres from the point between the eyes, for someone of the usual height.
"""

from dataclasses import replace

import numpy as np
import trimesh
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from . import skeleton as sk
from .body import Body
from .clothes import hemmed, rgb, skin_colour
from .traits import Traits

THICKNESS_M = {"balding": 0.004, "cropped": 0.002, "short": 0.014, "curly": 0.036, "bun": 0.006, "ponytail": 0.006}
FALLS_TO_M = {"bob": -0.1, "long": -0.25}
HAIRLINE_M = (-0.15, -0.115, -0.1, -0.075, -0.055, -0.035, 0.0), (-0.07, -0.05, 0.02, 0.02, 0.0, 0.045, 0.062)
"""From the nape to the forehead: how far ahead, and how high."""
KNOTS_M = {"bun": ((0.0, 0.075, -0.175), (0.045, 0.042, 0.045)), "ponytail": ((0.0, -0.04, -0.2), (0.032, 0.115, 0.03))}
"""The centre and the radii of an ellipsoid."""
EYE_WHITE, IRIS, LIP_TINT = (222, 216, 208), (48, 36, 30), (0.9, 0.7, 0.72)
COLUMNS, ROWS = 48, 14


def groomed(body: Body, traits: Traits) -> Body:
    mesh = trimesh.Trimesh(body.vertices, body.faces, process=False)
    parts = trimesh.graph.connected_component_labels(mesh.edges, node_count=len(body.vertices))
    sizes = np.bincount(parts)
    eyes = sizes[parts] == sizes.min()
    origin = body.vertices[eyes].mean(axis=0)
    x, y, z = (body.vertices - origin).T
    x, skin, hair = np.abs(x), skin_colour(traits), rgb(traits.hair_colour)

    scalp = np.interp(z, *HAIRLINE_M) - y
    if traits.hair == "balding":
        scalp = np.max([scalp, y - 0.055, z + 0.05], axis=0)
    scalp = np.ones_like(y) if traits.hair == "bald" else scalp
    cheeks = np.interp(x, (0.02, 0.04, 0.07), (-0.052, -0.055, -0.02))
    beard = np.max([y - cheeks, -0.135 - 0.55 * z.clip(max=0) - y, -0.068 - z], axis=0)
    beard = np.ones_like(y) if traits.beard == "none" else beard
    brows = (z > -0.01) & (np.abs(x - 0.033) < 0.021) & (np.abs(y - 0.021 + 12 * (x - 0.036) ** 2) < 0.004)
    lips = (z > 0) & (np.hypot(x / 0.024, (y + 0.069) / 0.009) < 1)

    colours = body.colours.astype(float)
    colours[beard < 0] = hair if traits.beard == "full" else 0.6 * skin + 0.35 * hair
    colours[scalp < 0], colours[brows], colours[lips] = hair, 0.7 * hair, skin * LIP_TINT
    colours[eyes] = np.where(np.hypot(x - x[eyes].mean(), y)[eyes, None] < 0.0075, IRIS, EYE_WHITE)
    depth = THICKNESS_M.get(traits.hair, 0.0) * np.sqrt(np.clip(-scalp / 0.03, 0, 1))
    depth += 0.007 * (traits.beard == "full") * np.clip(-beard / 0.01, 0, 1) * ~lips * (z > -0.05)
    outward = trimesh.util.unitize(body.vertices - origin - [0.0, 0.0, -0.08])
    vertices = hemmed(body.vertices + depth[:, None] * outward, mesh.edges, [scalp, beard])
    body = replace(body, vertices=vertices, colours=colours.astype(np.uint8))

    if traits.hair in KNOTS_M:
        (centre, radii), ball = KNOTS_M[traits.hair], trimesh.creation.icosphere(2)
        return _with_hair(body, origin + centre + ball.vertices * radii, ball.faces, hair, 0.0)
    if traits.hair in FALLS_TO_M:
        end_m = FALLS_TO_M[traits.hair]
        covered: Bool[Array, "vertices"] = (x < 0.09) & (y > end_m - 0.02) & ((y > -0.02) | (z < -0.1))
        points, faces = _falling(body.vertices[covered] - origin, end_m)
        return _with_hair(body, origin + points, faces, hair, np.interp(points[:, 1], (-0.22, -0.08), (1, 0)))
    return body


def _falling(under: Float[Array, "n 3"], end_m: float) -> tuple[Array, Array]:
    """A closed shell that falls from the crown over the hull of what is `under` it, and leaves the face free."""
    angles, planes = np.linspace(-np.pi, np.pi, COLUMNS, endpoint=False), ConvexHull(under).equations
    crown, around = under[under[:, 1].argmax()] * [0, 1, 1], np.column_stack([np.sin(angles), np.cos(angles)])
    ends = np.interp(np.abs(angles), (0.0, 0.6, 0.95, 1.6, 2.2), (0.05, 0.035, 0.55 * end_m, 0.8 * end_m, end_m))
    heights = crown[1] - 0.001 + np.linspace(0, 1, ROWS)[:, None] ** 2 * (ends - crown[1])
    gaps = -(heights[..., None] * planes[:, 1] + crown[2] * planes[:, 2] + planes[:, 3])
    radii = np.min(gaps.clip(0) / (around @ planes[:, [0, 2]].T).clip(1e-6), axis=-1)
    radii, heights = np.maximum.accumulate(radii) + 0.011, heights + 0.008
    radii[0], radii[-1] = 0.0, radii[-1] - 0.008
    radii, heights = np.vstack([radii, 0.85 * radii[::-1]]), np.vstack([heights, heights[::-1] - 0.004])
    points = np.stack([radii * around[:, 0], heights, crown[2] + radii * around[:, 1]], axis=-1)
    grid = np.arange(radii.size).reshape(radii.shape)
    a, b, c, d = grid[:-1], grid[1:], np.roll(grid[1:], -1, axis=1), np.roll(grid[:-1], -1, axis=1)
    shell = trimesh.Trimesh(points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))
    return shell.vertices, shell.faces[shell.nondegenerate_faces()]


def _with_hair(body: Body, points: Array, faces: Array, colour: Array, on_back: Array | float) -> Body:
    """`on_back` is the share by which each point follows the chest, and not the head."""
    weights = np.zeros((len(points), 4), body.weights.dtype)
    weights[:, 0], weights[:, 1] = 1 - on_back, on_back
    bones = np.where(weights > 0, [sk.HEAD, sk.SPINE[-1], 0, 0], 0)
    return replace(
        body,
        vertices=np.vstack([body.vertices, points]),
        faces=np.vstack([body.faces, faces + len(body.vertices)]),
        colours=np.vstack([body.colours, np.tile(colour.astype(np.uint8), (len(points), 1))]),
        bones=np.vstack([body.bones, bones]),
        weights=np.vstack([body.weights, weights]),
    )
