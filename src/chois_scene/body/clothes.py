"""Dresses a bare body. Clothes are the skin itself, pushed out and coloured, so they need no weights of their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from trimesh import Trimesh

from . import skeleton as sk
from .body import Body
from .traits import Traits

SKINS = np.array([(240, 203, 178), (214, 164, 132), (176, 123, 86), (124, 80, 54), (78, 52, 40)])
"""From the lightest to the darkest."""
UNDERSHIRT = (226, 224, 218)
SLEEVES = {"vest": -0.04, "t-shirt": 0.32, "sweater": 0.91, "jacket": 0.93}
LEGS = {"shorts": 0.42, "cropped": 0.74, "trousers": 1.0}
"""How much of the arm or the leg is covered."""
THICKNESS_M = {"vest": 0.005, "t-shirt": 0.008, "sweater": 0.011, "jacket": 0.014}
TROUSERS_M, TROUSER_LEG_M = 0.007, 0.052
"""Their thickness, and the least radius of a leg of them."""
Line = Float[Array, "vertices"]
"""Roughly each vertex's distance from a line round the body, negative on one side."""


def rgb(colour: str) -> Float[Array, "3"]:
    return np.array(list(bytes.fromhex(colour[1:])), float)


def skin_colour(traits: Traits) -> Float[Array, "3"]:
    return np.array([np.interp(traits.skin, np.linspace(0, 1, len(SKINS)), channel) for channel in SKINS.T])


def dressed(bare: Body, traits: Traits) -> Body:
    joints, mesh = bare.skeleton.rest_joints, Trimesh(bare.vertices, bare.faces, process=False)
    x, y, z = np.abs(bare.vertices[:, 0]), bare.vertices[:, 1], bare.vertices[:, 2]
    neck, ankle_m, jacket = joints[sk.NECK], joints[sk.ANKLES[0], 1] + 0.02, traits.top == "jacket"
    shoulder_m, wrist_m, hip_m = joints[sk.SHOULDERS[0], 0], joints[sk.WRISTS[0], 0], joints[sk.HIPS[0], 1]
    scoop = 1.0 if traits.top == "vest" else 0.45
    shoe_top, cuffs = y - ankle_m, hip_m + LEGS[traits.bottom] * (ankle_m - hip_m) - y
    waist = y - joints[sk.PELVIS, 1] - (-0.03 if jacket else 0.03)
    collar = np.minimum(y - neck[1] + scoop * (z - neck[2]) + 0.005, 0.1 - x)
    sleeves = np.minimum(x - shoulder_m - SLEEVES[traits.top] * (wrist_m - shoulder_m), y - neck[1] + 0.2)
    top = np.max([-waist, np.maximum(collar, y - neck[1] - 0.05), sleeves], axis=0)
    bottom = np.maximum(waist, cuffs)
    front = np.max([top, x - 0.03 - 0.06 * (y - hip_m), neck[2] - z], axis=0) if jacket else np.ones_like(x)

    colours = np.tile(skin_colour(traits), (len(x), 1))
    garments = (shoe_top, traits.shoe_colour), (bottom, traits.bottom_colour), (top, traits.top_colour)
    for edge, colour in garments:
        colours[edge < 0] = rgb(colour)
    colours[front < 0] = UNDERSHIRT
    thickness = np.where(top < 0, THICKNESS_M[traits.top], TROUSERS_M * (bottom < 0)) - 0.008 * (front < 0)
    vertices = bare.vertices + mesh.vertex_normals * thickness[:, None]
    legs = (bottom < 0) & (y < joints[sk.KNEES[0], 1])
    vertices[legs] = _hanging_straight(vertices[legs], joints[sk.KNEES[0]])
    vertices = hemmed(vertices, mesh.edges, [shoe_top, bottom, top, front])
    return replace(bare, vertices=vertices, colours=colours.astype(np.uint8))


def hemmed(vertices: Float[Array, "n 3"], edges: Int[Array, "m 2"], lines: Sequence[Line]) -> Float[Array, "n 3"]:
    """Colours live on vertices, so a hem is straight only if the vertices beside it are moved on to it."""
    vertices = vertices.copy()
    for line in lines:
        inner, outer = edges[(line[edges[:, 0]] < 0) & (line[edges[:, 1]] >= 0)].T
        crossing = (line[inner] / (line[inner] - line[outer]))[:, None]
        on_hem = vertices[inner] + crossing * (vertices[outer] - vertices[inner])
        for beside in (inner, outer):
            vertices[beside] += 0.8 * (on_hem - vertices[beside])
    return vertices


def _hanging_straight(vertices: Float[Array, "n 3"], left_knee: Float[Array, "3"]) -> Float[Array, "n 3"]:
    axis = np.column_stack(np.broadcast_arrays(np.sign(vertices[:, 0]) * left_knee[0], vertices[:, 1], left_knee[2]))
    radii = np.linalg.norm(vertices - axis, axis=1, keepdims=True)
    return axis + (vertices - axis) * np.maximum(TROUSER_LEG_M / radii, 1)
