from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene.geometry.transforms import Z, about, rigid
from chois_scene.rendering.backdrop import Backdrop
from chois_scene.rendering.camera import Camera, pixels_of
from chois_scene.rendering.compositing import SHOWN_THROUGH, composite
from chois_scene.rendering.raycast import NOTHING, MovingSurface, trace
from chois_scene.rendering.scenery import CUTAWAY
from chois_scene.rendering.shading import may_show, render, snapshot
from chois_scene.rendering.surfaces import moved, surface_of
from chois_scene.scenes.furniture import block

RED, BLUE = (255, 0, 0), (0, 0, 255)
CAMERA = Camera(np.array([0.0, 0, 1]), np.array([4.0, 0, 1]), focal_px=40)
"""It looks along x, so y runs to the left. At the target, a metre is 10 pixels."""
CORNER, WINDOW = np.array([-20, -20]), np.ones((41, 41), bool)


def box(x, y, z, colour=RED):
    return surface_of([block(x, y, z, colour)])


def test_depth_is_along_z_and_ids_name_the_nearest_surface():
    wall, thing = box((8, 9), (-20, 1.1), (-9, 9), BLUE), box((4, 5), (-1.55, -0.45), (1.15, 1.85))
    seen = render([wall, thing], CAMERA, CORNER, WINDOW)
    ids = np.zeros((41, 41), int)
    ids[:, : 20 - 5] = NOTHING
    ids[20 - 8 : 20 - 1, 20 + 5 : 20 + 16] = 1
    aside = np.arange(41) != 20 + 4  # that column shows the box's flank
    assert np.array_equal(seen.ids[:, aside], ids[:, aside])
    assert_allclose(seen.depth[:, aside], np.array([8, 4, np.inf])[ids[:, aside]], rtol=1e-5)
    assert_allclose(seen.depth[15, 24], 0.45 * 40 / 4, rtol=1e-5)
    assert (seen.colour[15, 30].argmax(), seen.colour[30, 30].argmax()) == (0, 2)


def test_alpha_is_the_share_of_a_pixel_that_is_covered():
    alpha = render([box((4, 5), (-9, 0), (-9, 9))], CAMERA, CORNER, WINDOW).alpha
    assert alpha[10, 19:22].tolist() == [0, 0.5, 1]


@pytest.mark.parametrize(
    "camera",
    [
        replace(Camera.orbiting(np.array([1, 2, 0.9]), 2.0, 0.5), focal_px=30),
        Camera.orbiting(np.array([1, 2, 0.9]), -1.0, 0.4).levelled(30),
        Camera(np.array([1.0, 2, 3]), np.array([1.0, 2, 0]), 30, orthographic=True),
    ],
)
def test_a_point_along_a_pixels_ray_is_seen_at_that_pixel_and_depth(camera):
    pixels = pixels_of(WINDOW, CORNER)
    origins, directions = camera.rays(pixels)
    points = origins + 2.5 * directions
    assert_allclose(camera.pixels(points), pixels, atol=1e-3)
    assert_allclose((points - camera.eye) @ camera.ahead, 2.5, atol=1e-5)
    assert_allclose(np.cross(*camera.axes[:2]), camera.ahead, atol=1e-9)


def test_a_surface_that_reaches_behind_the_camera_is_seen():
    seen = render([box((-5, 5), (-0.5, 0.5), (-0.1, 0))], replace(CAMERA, focal_px=4), CORNER, WINDOW)
    assert_allclose(seen.depth[21:, 20], 4 / np.arange(1, 21), rtol=1e-5)


def test_a_moving_surface_is_seen_as_if_its_vertices_had_moved():
    thing, pose = box((-0.3, 0.6), (-0.2, 0.4), (0, 0.73)), rigid(about(Z, 0.7), np.array([4, 0.31, 0.9]))
    pixels = pixels_of(WINDOW, CORNER)
    moving, still = (trace([one], CAMERA, pixels) for one in (MovingSurface(thing, pose, None), moved(thing, pose)))
    assert (still.ids == 0).sum() > 40
    for found, expected in zip(moving, still):
        assert_allclose(found, expected, atol=1e-3)


def test_scenery_in_front_of_the_target_is_cut_away():
    thing, wall = box((4, 5), (-1, 1), (0, 2)), box((2, 2.1), (-3, 3), (0, 3), BLUE)
    cut = replace(wall, clipping=CUTAWAY)
    hidden, seen = (snapshot([thing, one], CAMERA, (20, 20)).getpixel((10, 10)) for one in (wall, cut))
    assert (np.argmax(hidden), np.argmax(seen)) == (2, 0)
    far = replace(thing, clipping=CUTAWAY)
    assert render([cut, far], CAMERA, CORNER, WINDOW).depth[20, 20] == pytest.approx(4)


def test_what_moves_behind_scenery_shows_faintly_through_it():
    backdrop = Backdrop.drawn([box((3, 3.1), (0.04, 9), (-9, 9), BLUE)], CAMERA, CORNER, -CORNER)
    probes = np.mgrid[4:4.1:2j, -1:1:50j, 0:2:50j].reshape(3, -1).T
    thing = MovingSurface(box((4, 4.1), (-1, 1), (0, 2)), np.eye(4), probes)
    red = composite(backdrop, [thing], CAMERA, CORNER, -CORNER)[20, :, 0]
    assert red[25] > 200 and red[5] == 0
    assert red[15] == pytest.approx(SHOWN_THROUGH * red[25], abs=1)


def test_what_may_not_show_leaves_a_snapshot_as_it_is():
    """Also by its shadow, which for some of these places is all that shows."""
    camera, size = Camera.orbiting(np.array([0, 0, 0.9]), 1.0, 0.5), (32, 40)
    floor = box((-20, 20), (-20, 20), (-1, 0), BLUE)
    bare, left_out, shadows = snapshot([floor], camera, size), 0, 0
    for x, y in np.mgrid[-4:4.1:0.5, -4:4.1:0.5].reshape(2, -1).T:
        post = box((x - 0.05, x + 0.05), (y - 0.05, y + 0.05), (2.5, 3))
        picture = snapshot([floor, post], camera, size)
        shadows += picture != bare and not np.asarray(picture)[..., 0].any()
        if not may_show(np.array([[x, y, 2.5], [x, y, 3]]), 0.1, camera, size):
            assert picture == bare
            left_out += 1
    assert left_out > 150 and shadows > 10
