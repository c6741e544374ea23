import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from chois_scene import InputError
from chois_scene.geometry.parts import bounds_of
from chois_scene.scenes.colours import vertex_colours
from chois_scene.scenes.readers.objects import read_object

STANDING = np.array([[-0.2, -0.3, 0], [0.2, 0.3, 0.9]])


def write(path, extents):
    """An open box, off its origin."""
    box = trimesh.creation.box(extents).apply_translation(extents)
    trimesh.Trimesh(box.vertices, box.faces[2:]).export(path)
    return path


@pytest.mark.parametrize("scale", [1, 100, 1000])
@pytest.mark.parametrize("suffix", ["glb", "obj", "ply", "stl", "off"])
def test_an_object_stands_at_the_origin_in_metres(tmp_path, suffix, scale):
    extents = [0.4, 0.9, 0.6] if suffix in ("glb", "obj") else [0.4, 0.6, 0.9]
    parts = read_object(write(tmp_path / f"thing.{suffix}", scale * np.array(extents)))
    assert_allclose(bounds_of(parts), STANDING, atol=1e-5)


def test_a_given_axis_and_height_are_obeyed(tmp_path):
    parts = read_object(write(tmp_path / "thing.obj", [4, 6, 9]), up="z", height_m=0.45)
    assert_allclose(bounds_of(parts), STANDING / 2, atol=1e-6)


def test_what_cannot_be_an_object_is_refused(tmp_path):
    trimesh.PointCloud(np.eye(3)).export(tmp_path / "points.ply")
    (tmp_path / "notes.txt").write_text("a chair")
    write(tmp_path / "huge.ply", [9000] * 3)
    causes = {"points.ply": "no faces", "notes.txt": "not a readable", "huge.ply": "height=", "no.obj": "not exist"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_object(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("zup_m/Scopia_living_lamp.ply", [0.396, 0.583, 1.43]),
        ("obj/suitcase.obj", [0.998, 0.315, 0.725]),
        ("kenney/chair.glb", [0.2, 0.2, 0.47]),
    ],
)
def test_real_furniture_has_its_catalogue_size(shared, name, size):
    low, high = bounds_of(read_object(shared / "data/scenes/furniture" / name))
    assert_allclose([low[2], *(low + high)[:2], *(high - low)], [0, 0, 0, *size], atol=5e-3)


def test_an_obj_keeps_the_colours_of_its_materials(shared):
    colours = np.array(
        [vertex_colours(part)[0] for part in read_object(shared / "data/scenes/furniture/obj/suitcase.obj")]
    )
    assert np.abs(colours - 255 * np.array([0.17, 0.28, 0.39])).max(axis=1).min() < 3
