import numpy as np
from PIL import Image

from chois_scene.render.maps import draw_map
from chois_scene.render.preview import COLUMNS, GAP, MAP_WIDTH, PANEL, TITLE
from chois_scene.render.raycast import Camera, render
from chois_scene.render.surfaces import surface_of
from chois_scene.scenes.furniture import block


def test_scenery_in_front_of_the_target_is_cut_away():
    thing = surface_of([block((-0.3, 0.3), (-0.3, 0.3), (0.6, 1.2), (255, 0, 0))])
    camera, wall = Camera.orbiting(np.array([0, 0, 0.9]), 0.0), [block((2, 2.1), (-3, 3), (0, 3), (0, 0, 255))]
    hidden, seen = (
        render([thing, surface_of(wall, cut)], camera, (20, 20)).getpixel((10, 10)) for cut in (False, True)
    )
    assert (np.argmax(hidden), np.argmax(seen)) == (2, 0)


def test_a_map_has_x_to_the_right_and_y_up(room):
    pixels = np.asarray(draw_map(room(plant=(6, 3)), size=(410, 260)), int)
    rows, columns = np.nonzero(pixels[..., 1] > pixels[..., 0] + 15)
    assert np.allclose([columns.mean(), rows.mean()], [50 * 6.6, 50 * 1.6], atol=10)


def test_every_panel_of_the_preview_shows_the_person(headline_run):
    pixels = np.asarray(Image.open(headline_run.folder / "preview.png"), int)
    shirt = (pixels[..., 2] > 2.5 * pixels[..., 0]) & (pixels[..., 2] > 70)
    for row, column in np.ndindex(2, COLUMNS):
        y, x = TITLE + row * (PANEL[1] + GAP), MAP_WIDTH + GAP + column * (PANEL[0] + GAP)
        assert shirt[y : y + PANEL[1], x : x + PANEL[0]].sum() > 1000
