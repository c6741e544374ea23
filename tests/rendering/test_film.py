from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from chois_scene.body.body import bundled_body
from chois_scene.body.kinematics import Poses
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.rendering.camera import Camera
from chois_scene.rendering.cutaway import Cutaway
from chois_scene.rendering.film import film
from chois_scene.rendering.scenery import scenery_of
from chois_scene.rendering.shading import snapshot
from chois_scene.rendering.shots import FilmConfig, shots_of
from chois_scene.rendering.subject import FilmSubject
from chois_scene.rendering.surfaces import surface_of
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance, Scene

MAGENTA = (255, 0, 255)
FLOOR = Instance("floor", "floor", (block((-30, 30), (-30, 30), (-0.1, 0), (200, 200, 200)),))


def gliding(instances, length_m, frames=20):
    """A magenta person goes along x, at two frames a second."""
    body = bundled_body()
    rotations = np.tile(np.eye(3), (frames, 52, 1, 1))
    rotations[:, 0] = UPRIGHT
    pelvis = np.linspace([0, 0, 0], [length_m, 0, 0], frames) + np.array([0, 0, body.skeleton.rest_joints[0, 1]])
    painted = replace(body, colours=np.tile(np.uint8(MAGENTA), (len(body.vertices), 1)))
    still = np.zeros(frames, int)
    return FilmSubject(
        Scene("set", (FLOOR, *instances)), painted, Poses(body.skeleton, pelvis, rotations), {}, still, still > 0, 2
    )


def person(picture):
    """Where nothing is in front of them."""
    return (picture[..., 1] < 30) & (picture[..., 0] > 100)


@pytest.mark.parametrize("pans", [True, False])
@pytest.mark.parametrize("size", [(320, 180), (180, 320)])
def test_on_a_long_way_every_joint_stays_in_frame_and_above_the_caption(pans, size):
    action = gliding([], 20, frames=60)
    shots = list(shots_of(action, FilmConfig(size, pans, footer_px=40), [], Cutaway((FLOOR,), ())))
    assert [frame for shot in shots for frame in shot.frames] == list(range(60))
    for shot in shots:
        pixels = shot.camera.pixels(action.poses.joints[shot.frames]) - shot.corners[:, None]
        assert (pixels > 0).all() and (pixels < np.subtract(size, [0, 40])).all()
        assert np.ptp(pixels[..., 1], axis=1).min() > 0.15 * min(size)


def test_the_walls_of_a_closed_corridor_do_not_hide_the_person():
    spans = [((-1.2, 4.2), y) for y in ((-1.1, -1), (1, 1.1))] + [(x, (-1, 1)) for x in ((-1.2, -1.1), (4.1, 4.2))]
    walls = [Instance(f"wall{k}", "wall", (block(x, y, (0, 3), WHITE),)) for k, (x, y) in enumerate(spans)]
    walled, free = (
        np.array([person(picture).sum() for picture in film(gliding(one, 3), FilmConfig((160, 120)), [0, 10, 19])])
        for one in (walls, [])
    )
    assert (walled > 0.6 * free).all() and free.min() > 100


def test_the_person_casts_a_shadow_that_goes_with_them():
    pictures = list(film(gliding([], 3), FilmConfig((240, 160), pans=False), [0, 19]))
    middles = []
    for picture in pictures:
        grey = np.ptp(picture, axis=2) < 4
        shadow = grey & (picture[..., 1] < 0.85 * np.median(picture[..., 1]))
        assert shadow.sum() > 0.2 * person(picture).sum()
        middles.append([np.argwhere(mask).mean(axis=0) for mask in (person(picture), shadow)])
    went, followed = np.diff(middles, axis=0)[0]
    assert np.linalg.norm(went - followed) < 0.4 * np.linalg.norm(went)


def test_a_frame_among_many_is_the_frame_drawn_alone():
    action, direction = gliding([], 2, frames=40), FilmConfig((96, 64), pans=False)
    pictures = list(film(action, direction, range(40)))
    assert len(pictures) == 40
    for frame in (1, 32, 33, 39):
        assert np.array_equal(pictures[frame], next(film(action, direction, [frame])))


@pytest.mark.parametrize("pans", [True, False])
def test_the_camera_stays_near_on_a_long_way(pans):
    for shot in shots_of(gliding([], 20, frames=60), FilmConfig((320, 180), pans), [], Cutaway((FLOOR,), ())):
        assert 180 / shot.camera.px_per_m < 3.1


def test_someone_who_walks_away_from_the_camera_stays_large():
    wings = [
        Instance(f"cupboard_{y}", "cupboard", (block((-9, 13), (y, y + 0.2), (0, 2.5), MAGENTA),)) for y in (-0.8, 0.6)
    ]
    subject, furniture = gliding([], 4.8, frames=4), [surface_of([one.parts[0] for one in wings])]
    for shot in shots_of(subject, FilmConfig((320, 180)), furniture, Cutaway((FLOOR,), ())):
        depths = (subject.poses.pelvis[shot.frames] - shot.camera.eye) @ shot.camera.ahead
        assert abs(shot.camera.ahead[0]) > 0.9 and 180 * depths.max() / shot.camera.focal_px < 3.1


def test_nothing_is_left_in_the_air_where_a_wall_is_cut_down():
    def piece(name, label, x, y, z):
        return Instance(name, label, (block(x, y, z, WHITE),))

    things = (
        piece("near wall", "wall", (-2, 2), (-1.1, -1), (0, 1)),
        piece("frame", "window", (-2, 2), (-1.1, -1), (1, 1.3)),
        piece("pane", "window", (1.5, 2), (-1.06, -1.04), (1.3, 1.39)),
        piece("cabinet", "cabinet", (1.5, 2), (-1, -0.5), (0, 1.35)),
        piece("vase", "vase", (1.7, 1.8), (-0.7, -0.6), (1.35, 1.39)),
        piece("far wall", "wall", (-2, 2), (1, 1.1), (0, 1)),
        piece("far railing", "railing", (-2, 2), (1, 1.1), (1, 1.3)),
    )
    watched, cutaway = np.array([[0, 0, 0.2]]), Cutaway((FLOOR, *things), {"frame"})
    assert cutaway.lowered(np.array([0, -8, 3]), watched, watched) == {"near wall", "frame", "pane"}


def test_only_a_plain_floor_is_chequered():
    plain = block((-30, 30), (-30, 30), (-0.1, 0), (200, 200, 200))
    textured = block((-4, 4), (-4, 4), (-0.1, 0), (200, 200, 200))
    material = PBRMaterial(baseColorTexture=Image.new("RGB", (2, 2), (200, 200, 200)))
    textured.visual = TextureVisuals(textured.vertices[:, :2], material)
    tones = []
    for part in (plain, textured):
        scenery = scenery_of(Scene("set", (Instance("floor", "floor", (part,)),)))
        picture = snapshot([scenery], Camera(np.array([0.0, 0.0, 4.0]), np.zeros(3)), (40, 40))
        tones.append(np.ptp(np.asarray(picture)[..., 1]))
    assert tones[0] > 5 > 1 >= tones[1]
