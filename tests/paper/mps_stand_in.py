"""A stand-in for Apple's GPU, since no Mac is at hand. Within `as_mps()`, tensors on the `meta` device have values.

They are computed on the CPU. What `mps` would refuse is noted: float64, an operator that torch's own table gives no
MPS kernel, and arithmetic with a CPU tensor.
"""

import traceback
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import torch
import torchgen
import yaml
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map

from chois_scene.paper.model.layout import _tree

DEVICE = torch.device("meta")
MAY_MIX = ("copy_", "_to_copy", "new_empty", "index", "index_put", "index_put_", "_index_put_impl_")


@cache
def _operators():
    table = Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml"
    return {one["func"].partition("(")[0]: one for one in yaml.load(table.read_bytes(), yaml.CSafeLoader)}


def has_mps_kernel(name):
    """A composite operator has one unless its `out` form, through which it works, has only other kernels."""
    entry = _operators()[name]
    if "structured_delegate" in entry:
        return has_mps_kernel(entry["structured_delegate"])
    keys = {key.strip() for several in entry.get("dispatch", ()) for key in several.split(",")}
    if "MPS" in keys or "CPU" in keys:
        return "MPS" in keys
    out = f"{name}.out"
    return out not in _operators() or has_mps_kernel(out)


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset(), "dtype": held.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, held.shape, device=DEVICE, **layout)
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        return _computed(function, args, kwargs or {}, [])

    def tolist(self):
        return self.held.tolist()


def _computed(function, args, kwargs, faults):
    given = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
    from_there = any(isinstance(one, OnDevice) for one in given)
    to_there = kwargs["device"] == DEVICE if kwargs.get("device") else from_there
    if not (from_there or to_there):
        return function(*args, **kwargs)
    own_args, own_kwargs = tree_map(lambda one: one.held if isinstance(one, OnDevice) else one, (args, kwargs))
    result = function(*own_args, **own_kwargs | ({"device": "cpu"} if kwargs.get("device") else {}))
    name = function.name().removeprefix("aten::")
    if function.namespace != "aten" or not has_mps_kernel(name):
        faults.append(f"no kernel for {name} at {_caller()}")
    if name.partition(".")[0] not in MAY_MIX and any(one.is_cpu and one.ndim for one in given):
        faults.append(f"a CPU tensor in {name} at {_caller()}")
    if not to_there:
        return result
    if any(isinstance(one, torch.Tensor) and one.dtype == torch.float64 for one in tree_leaves(result)):
        faults.append(f"float64 from {name} at {_caller()}")
    result = tree_map(lambda one: OnDevice(one) if isinstance(one, torch.Tensor) else one, result)
    if function._schema.is_mutable and not isinstance(args[0], OnDevice):
        return args[0] if function._schema.returns else None
    return return_and_correct_aliasing(function, args, kwargs, result)


def _caller():
    frames = [one for one in traceback.extract_stack() if "chois_scene" in one.filename]
    return f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "no line of the product"


class _Operators(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.faults = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return _computed(function, args, kwargs or {}, self.faults)


class _Data(TorchFunctionMode):
    """torch drops data that is given for `meta` before any operator sees it. So it goes by way of the CPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        if name == "new_tensor" and isinstance(args[0], OnDevice):
            kwargs, args, function = {"dtype": args[0].dtype, "device": DEVICE} | kwargs, args[1:], torch.tensor
        if function in (torch.tensor, torch.as_tensor) and str(kwargs.get("device")) == DEVICE.type:
            return function(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        if name in ("__getitem__", "__setitem__") and isinstance(args[0], OnDevice):
            index = args[1] if isinstance(args[1], tuple) else (args[1],)
            index = tuple(torch.tensor(one) if isinstance(one, list | tuple | range) else one for one in index)
            numbers = [
                torch.tensor(one, dtype=args[0].dtype) if isinstance(one, int | float) else one for one in args[2:]
            ]
            args = args[0], index, *(one.to(DEVICE) if one.ndim == 0 else one for one in numbers)
        return function(*args, **kwargs)


@contextmanager
def as_mps():
    """Gives the list of faults. Generators and autocast, which `meta` lacks and `mps` has, are the CPU's."""
    generator, autocast = torch.Generator, torch.autocast
    with (
        # What other tests have cached for `meta` has no values, and what is cached here would not work for them.
        patch("chois_scene.paper.model.layout._tree", cache(_tree.__wrapped__)),
        patch("torch.Generator", lambda device=None: generator()),
        patch("torch.autocast", lambda kind, *args, **kwargs: autocast("cpu", *args, **kwargs)),
        patch("torch.optim.adam._device_dtype_check_for_fused"),
        # In inference mode, a wrapper cannot be a view, and composite operators would hide the kernels that they use.
        patch("torch._C._InferenceMode", lambda mode: torch.no_grad()),
        _Data(),
        _Operators() as operators,
    ):
        yield operators.faults
