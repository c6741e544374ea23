"""A quick start and end for a process that is the product's own: a command, or a batch's worker.

Imports are left alone until `tune_process` has been called, which the Python API never does.
"""

import atexit
import ctypes
import gc
import os
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

GC_THRESHOLD = 30_000
"""Allocations between garbage collections. With Python's default, collecting takes a fifth of the imports' time."""
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
KEEP_FREED_MEMORY = {M_TRIM_THRESHOLD: 2**28, M_TOP_PAD: 2**26, M_MMAP_THRESHOLD: 2**25}
"""For glibc's `mallopt`, in bytes, so that each large array need not fault its pages in anew."""
_tuned = False


def tune_process() -> None:
    """Call it before NumPy is imported."""
    global _tuned
    _tuned = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's matrices are small here, and its threads only spin
    gc.set_threshold(GC_THRESHOLD)
    if _has_glibc():
        for parameter, value in KEEP_FREED_MEMORY.items():
            ctypes.CDLL(None).mallopt(parameter, value)


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For imports. The garbage collector never looks at what they make, or at anything older."""
    if not _tuned:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def networkx_on_use() -> Iterator[None]:
    """For importing trimesh, which imports networkx where it is installed, though few runs use that.

    `import networkx` here gives an empty module, which afterwards passes each request on to the real one.
    """
    if not _tuned or "networkx" in sys.modules:
        yield
        return
    stand_in = sys.modules["networkx"] = ModuleType("networkx")
    try:
        yield
    finally:
        del sys.modules["networkx"]
        vars(stand_in)["__getattr__"] = lambda name: getattr(import_module("networkx"), name)


def open_torch_meanwhile() -> None:
    """Opens torch's largest library on another core, as `import torch` would. That is a sixth of the import.

    Python holds its lock while it opens a library, so this calls the C library itself. A failure is left to the import.
    """

    def open_in(folder: Path) -> None:
        dlopen = ctypes.CDLL(None).dlopen
        dlopen.restype = ctypes.c_void_p
        if dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
            dlopen(bytes(folder / "libtorch_cpu.so"), os.RTLD_NOW)

    if _tuned and _has_glibc() and (spec := find_spec("torch")) and spec.origin:
        threading.Thread(target=open_in, args=[Path(spec.origin).with_name("lib")]).start()


@contextmanager
def quick_exit() -> Iterator[None]:
    """After a `SystemExit`, threads end and later exit handlers run as usual, but modules are not taken apart."""
    codes = list[int]()

    def leave() -> None:
        with suppress(OSError, ValueError, AttributeError):  # Python's own exit reports a stream that is gone
            sys.stdout.flush()
            sys.stderr.flush()
            if codes:
                os._exit(codes[0])

    atexit.register(leave)
    try:
        yield
    except SystemExit as end:
        codes += [end.code] if isinstance(end.code, int) else []
        raise


def _has_glibc() -> bool:
    return sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
