import numpy as np
import pytest
from jaxtyping import Float, Int
from numba.core.caching import CacheImpl
from numpy import ndarray as Array

from chois_scene.geometry.compiled import kernel


def picked(values: Float[Array, "n m"], rows: Int[Array, "k"], factor: float):
    total = 0.0
    for row in rows:
        total += factor * values[row, 0]
    return total


def test_a_kernel_takes_any_type_and_layout_of_array():
    total, values = kernel(picked), np.arange(12).reshape(3, 4)
    frozen = np.broadcast_to(values.astype(float), values.shape)
    for given in (values, values.astype(np.float32), np.asfortranarray(values), values[:, ::2], frozen):
        assert total(given, [1, 2], 2) == total(given, np.array([1, 2], np.uint8), np.float32(2)) == 24
    with pytest.raises(TypeError):
        total(values[0], [1], 2)


def test_with_no_folder_to_keep_them_in_kernels_are_still_compiled(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert kernel(picked)(np.ones((2, 2)), [0, 1], 3) == 6
