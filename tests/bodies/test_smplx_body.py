import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from chois_scene import InputError
from chois_scene.body.collision import collision_spheres
from chois_scene.body.smplx_body import checked_betas, load_body
from chois_scene.geometry.shape import thin
from chois_scene.pipeline.bodies import chosen_body


def test_the_body_stands_on_the_floor_with_the_files_bones(model_file, other_skeleton):
    body = load_body(model_file)
    assert_allclose(body.skeleton.offsets[1:], other_skeleton.offsets[1:], atol=1e-5)
    assert body.skeleton.toe_height_m == pytest.approx(other_skeleton.toe_height_m, abs=1e-5)
    assert (body.vertices[:, 1].min(), body.skeleton.height_m, body.shaping.gender) == (0, 1.72, "female")
    assert body.shaping.pelvis == pytest.approx((0.02, -0.3, -0.04), abs=1e-5)


def test_betas_change_proportions(model_file):
    usual, armed = (load_body(model_file, betas).skeleton for betas in (None, [0, 0, 0, 2]))
    assert armed.arm_length_m > usual.arm_length_m + 0.03
    assert armed.leg_length_m == pytest.approx(usual.leg_length_m, abs=1e-4)


def test_the_collision_spheres_fit_the_shaped_mesh(model_file):
    usual, stout = (load_body(model_file, [0, girth]) for girth in (0, 3))

    def outside(body, fitted_to):
        flesh = collision_spheres(fitted_to)
        centres = body.skeleton.rest_joints[flesh.bones] + flesh.offsets
        return np.percentile((cdist(thin(body.vertices, 0.02), centres) - flesh.radii).min(axis=1), 95)

    assert max(outside(usual, usual), outside(stout, stout)) < 0.025 < outside(stout, usual)


def test_the_full_model_takes_more_than_ten_betas(model_file, tmp_path):
    with np.load(model_file) as stored:
        arrays = {name: stored[name] for name in ("v_template", "J_regressor", "weights", "kintree_table", "f")}
    directions = np.zeros((*arrays["v_template"].shape, 400), np.float16)
    directions[..., 15] = 0.05 * arrays["v_template"]
    np.savez(tmp_path / "model.npz", shapedirs=directions, **arrays)
    assert load_body(tmp_path / "model.npz", [0] * 15 + [1]).skeleton.height_m == pytest.approx(1.806, abs=0.001)


@pytest.mark.parametrize(
    "given", ["0.5,-1", " [0.5, -1.0, 0] ", "0.5 -1", "0.5,\u22121,", [0.5, -1], np.array([[0.5, -1, 0]] * 3)]
)
def test_betas_as_users_write_them(given):
    assert checked_betas(given) == (0.5, -1)


def test_betas_from_files(tmp_path):
    np.save(tmp_path / "a.npy", [0.5, -1])
    np.savez(tmp_path / "b.npz", betas=[[0.5, -1]], gender="male")
    assert checked_betas(tmp_path / "a.npy") == checked_betas(str(tmp_path / "b.npz")) == (0.5, -1)


@pytest.mark.parametrize(
    ("betas", "cause"),
    [
        ("tall", "cannot be read"),
        ("0,5 1,2", "decimal points"),
        ("1,,2", "cannot be read"),
        ("nan", "within 10"),
        ("1e9", "within 10"),
        ("gone.npz", "cannot be read"),
        ([[1, 2], [3, 4]], "a table"),
        ([0.1] * 11, "10 shape directions, but 11"),
        ("6", "2.1.* m tall.*other --betas"),
    ],
)
def test_bad_betas(model_file, betas, cause):
    with pytest.raises(InputError, match=cause):
        chosen_body(model_file, betas)


def test_options_that_do_not_go_together(model_file):
    with pytest.raises(InputError, match="with --body"):
        chosen_body(None, "1")
    with pytest.raises(InputError, match="Leave out --height"):
        chosen_body(model_file, None, 1.8)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("kintree_table", lambda tree: tree[:, :52], "52 joints, not 55"),
        ("kintree_table", lambda tree: tree[:, ::-1], "other parents"),
        ("v_template", lambda vertices: vertices * np.nan, "`v_template`"),
        ("v_template", lambda vertices: vertices * 100, "172 m tall.*in metres"),
        ("J_regressor", lambda _: np.array({}), "cannot be read.*Object arrays"),
        ("f", lambda faces: faces + 1, "do not fit"),
    ],
)
def test_a_file_that_is_not_smplx(model_file, tmp_path, name, change, cause):
    with np.load(model_file) as stored:
        arrays = {key: stored[key] for key in stored if key not in ("posedirs", "joint2num")}
    np.savez(tmp_path / "model.npz", **arrays | {name: change(arrays[name])})
    with pytest.raises(InputError, match=cause):
        chosen_body(tmp_path / "model.npz", None)


def test_other_things_given_as_a_body(model_file, tmp_path):
    np.savez(tmp_path / "motion.npz", betas=[1.0])
    (tmp_path / "cut.npz").write_bytes(model_file.read_bytes()[:5000])
    (tmp_path / "model.pkl").touch()
    causes = {"motion.npz": "as --betas", "cut.npz": "cannot be read", "model.pkl": "a pickle", ".": "a folder"}
    for name, cause in (causes | {"gone.npz": "no body file"}).items():
        with pytest.raises(InputError, match=cause):
            load_body(tmp_path / name)


def test_a_missing_extra(model_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "smplx", None)
    with pytest.raises(InputError, match=r"pip install '\.\[smplx\]'"):
        load_body(model_file, [0.123])
