import subprocess
import sys

import numpy as np
import pytest

from chois_scene.geometry import rays


@pytest.fixture(params=[rays._Embreex, rays._Libigl], ids=["embreex", "libigl"])
def caster(request, monkeypatch):
    pytest.importorskip("embreex" if request.param is rays._Embreex else "igl")
    monkeypatch.setattr(rays, "CASTER", request.param)


@pytest.mark.parametrize("size_m", [1.0, 1e-4])
def test_a_ray_hits_the_nearest_face_where_it_was_aimed(caster, size_m):
    """Two meshes of triangles side by side, of which the second is below the first."""
    rng, count = np.random.default_rng(0), 50
    corners = (
        rng.uniform(-0.1, 0.1, (count, 3, 3))
        + np.eye(3) * [1, 1, 0]
        + 3.0 * np.arange(count)[:, None, None] * [1, 0, 0]
    )
    faces, weights = np.arange(3 * count).reshape(-1, 3), rng.dirichlet([5, 5, 5], count)
    triangles = rays.Triangles([(size_m * (corners.reshape(-1, 3) - [0, 0, drop]), faces) for drop in (0, 2)])
    down = np.tile([0, 0, -2 * size_m], (count, 1))
    above = size_m * np.einsum("nc,nck->nk", weights, corners) - down / 2
    for origins in (above, above + down):
        distances, hit, found = triangles.cast(origins, down)
        assert distances == pytest.approx(0.5, abs=1e-3) and hit.tolist() == list(range(count))
        assert found == pytest.approx(weights, abs=1e-3)
    assert np.isinf(triangles.cast(above, -down)[0]).all()
    assert triangles.cut(above, 0.6 * down).all() and not triangles.cut(above, 0.4 * down).any()
    assert not triangles.cut(above, 0 * down).any()
    assert [len(part) for part in triangles.cast(above[:0], down[:0])] == [0, 0, 0]


def test_nothing_is_hit_where_there_is_nothing(caster):
    origins = np.ones((2, 3))
    assert np.isinf(rays.Triangles([]).cast(origins, origins)[0]).all()
    assert not rays.Triangles([]).cut(origins, origins).any()


def test_a_task_is_planned_without_embreex():
    code = (
        "import sys; sys.modules['embreex'] = None; import chois_scene; chois_scene.plan('push the box near the sofa')"
    )
    subprocess.run([sys.executable, "-c", f"{code}; assert 'igl' in sys.modules"], check=True)
