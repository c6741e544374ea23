import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError
from chois_scene.scenes.colours import vertex_colours
from chois_scene.scenes.readers.habitat_assets import MeshLibrary, built
from chois_scene.scenes.readers.urdf import MOST_PARTS, read_urdf

QUARTER = np.pi / 2


def link(name, geometry='<box size="1 1 1"/>', more="", tag="visual"):
    return f'<link name="{name}"><{tag}>{more}<geometry>{geometry}</geometry></{tag}></link>'


def joint(parent, child, origin=""):
    return f'<joint type="fixed"><origin {origin}/><parent link="{parent}"/><child link="{child}"/></joint>'


@pytest.fixture
def read(dataset):
    def pieces(text):
        path = dataset.file("objects/thing.urdf")
        path.write_text(text if text.startswith("<sdf") else f"<robot>{text}</robot>")
        return read_urdf(path, MeshLibrary(path))[0]

    return pieces


def test_joints_and_origins_chain_with_roll_before_yaw(read):
    (piece,) = read(
        link("tip", '<mesh filename="item.glb" scale="1, 2, 1"/>', '<origin xyz="1 0 0"/>')
        + '<link name="base"><inertial><origin xyz="0 0 10"/></inertial></link><link name="arm"/>'
        + joint("arm", "tip", 'xyz="0 1 0"')
        + joint("base", "arm", f'xyz="5 0 0" rpy="{QUARTER} 0 {QUARTER}"')
    )
    assert_allclose(built(np.eye(4), [piece])[0].bounds, [[5, 1, -9], [5.6, 1.4, -7]], atol=1e-6)


@pytest.mark.parametrize(
    ("geometry", "size"),
    [
        ('<box size="1 2 3"/>', [1, 2, 3]),
        ('<cylinder radius="0.5" length="3"/>', [1, 1, 3]),
        ('<sphere radius="1"/>', [2, 2, 2]),
    ],
)
@pytest.mark.parametrize("tag", ["visual", "collision"])
def test_primitives_have_their_size_and_colour(read, geometry, size, tag):
    (piece,) = read(link("a", geometry, '<material><color rgba="0 0 1 1"/></material>', tag))
    assert_allclose(built(np.eye(4), [piece])[0].extents, size)
    assert vertex_colours(built(np.eye(4), [piece])[0])[0].tolist() == [0, 0, 255]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<link", "not well-formed"),
        ("<sdf/>", "not <robot>"),
        (link("a") + link("b"), "one tree"),
        (link("a") + joint("a", "gone"), "one tree"),
        (link("a") + link("b") + link("c") + joint("b", "c") + joint("c", "b"), "loop"),
        (link("a", '<box size="1 nan 1"/>'), "`size`.*finite"),
        (link("a", "<mesh/>"), "lacks 'filename'"),
        (link("a", "<torus/>"), "<torus>"),
        pytest.param(link("a") * MOST_PARTS, "limit", id="too many links"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"thing\.urdf.*{cause}"):
        read(text)
