"""Loops that Numba compiles on first use and keeps on disk, for what array operations would do in many passes.

A kernel checks its indices only under `make test`, so it clamps those that it computes. Numba compiles it again only
when its own file changes: the helpers and constants that it uses belong in that file.
"""

import inspect
from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
DTYPES = {"Float": "float64", "Int": "int64"}
"""By jaxtyping's names. Its others, such as `Float32`, are NumPy's but for their case."""


def kernel(function: Function) -> Function:
    """Its arguments are positional, and it changes none. Arrays are converted to their annotated type, in C order.

    So it has one entry on disk, which processes may write at once. A function with several, such as a generalised
    ufunc, could be left with halves that do not match.
    """
    hints = [one.annotation for one in inspect.signature(function).parameters.values()]
    dtypes = [None if hint in (bool, int, float) else _dtype_of(hint) for hint in hints]

    @cache
    def compiled() -> Callable[..., Any]:
        signature = tuple(
            numba.types.Array(numba.from_dtype(dtype), len(hint.dim_str.split()), "C", readonly=True)
            if dtype
            else numba.from_dtype(np.dtype(hint))
            for hint, dtype in zip(hints, dtypes)
        )
        compiler = partial(numba.njit, signature, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        try:
            return compiler(cache=True)(function)
        except (RuntimeError, OSError):  # no folder can be written, or the disk is full
            return compiler()(function)

    @wraps(function)
    def called(*arguments: Any) -> Any:
        given = zip(arguments, dtypes, strict=True)
        return compiled()(*[one if dtype is None else np.ascontiguousarray(one, dtype) for one, dtype in given])

    return cast(Function, called)


def helper(function: Function) -> Function:
    """A plain function that kernels can call."""
    return register_jitable(error_model="numpy", inline="never", forceinline=True)(function)


def _dtype_of(hint: Any) -> np.dtype:
    return np.dtype(DTYPES.get(hint.dtype.__name__, hint.dtype.__name__.lower()))
