"""Clearance fields as bytes or bits, in which a footprint is tested along a whole run of cells at a time."""

import numpy as np
from jaxtyping import Bool, Float32, Int, UInt8
from numpy import ndarray as Array

from ...geometry.compiled import kernel


@kernel
def bytes_of(clearance: Float32[Array, "n"], zero_mm: float) -> UInt8[Array, "n"]:
    """In whole millimetres, with `zero_mm` for none."""
    slack = np.empty(len(clearance), np.uint8)
    for k in range(len(clearance)):
        slack[k] = min(max(int(np.int32(np.float32(1000) * clearance[k] + np.float32(zero_mm))), 0), 255)
    return slack


@kernel
def least_of_runs(
    so_far: UInt8[Array, "n run"], field: UInt8[Array, "bytes"], starts: Int[Array, "discs n"], by_bit: bool
) -> UInt8[Array, "n run"]:
    """Byte by byte, or bit by bit: the least of each row and of the field's runs from that row's starts."""
    least, length = so_far.copy(), so_far.shape[1]
    for row in range(len(least)):
        own = least[row]
        for disc in range(len(starts)):
            run = field[starts[disc, row] :][:length]
            if by_bit:
                for k in range(len(run)):
                    own[k] &= run[k]
            else:
                for k in range(len(run)):
                    own[k] = min(own[k], run[k])
    return least


@kernel
def dealt_and_shifted(clear: Bool[Array, "x y"], size: int) -> UInt8[Array, "shifts planes size"]:
    """The cells as bits, in four planes by the parity of x and y, each shifted by 0 to 7 bits."""
    row, planes = clear.shape[1] // 16, np.empty((4, clear.size // 32), np.uint8)
    for x in range(len(clear)):
        for byte in range(row):
            cells, even, odd = clear[x, 16 * byte :], 0, 0
            for bit in range(8):
                even, odd = even << 1 | cells[2 * bit], odd << 1 | cells[2 * bit + 1]
            planes[x % 2 * 2, x // 2 * row + byte], planes[x % 2 * 2 + 1, x // 2 * row + byte] = even, odd
    shifted = np.empty((8, 4, size), np.uint8)
    for shift in range(8):
        for plane in range(4):
            high, low, own = planes[plane], planes[plane, 1:], shifted[shift, plane]
            for byte in range(size):
                own[byte] = high[byte] << shift | low[byte] >> 8 - shift
    return shifted
