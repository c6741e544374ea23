import numpy as np
from PIL import Image

from chois_scene.rendering.maps import draw_map
from chois_scene.rendering.preview import COLUMNS, GAP, MAP_WIDTH, PANEL, TITLE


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
