"""Linear layers with 16-bit weights, laid out once for a CPU's kernels. `nn.Linear` lays them out at every call.

The kernels are private to torch. So each is tried before it is used, and where none works the layer stays as it is.
"""

from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor, nn

from .devices import has_bfloat16

Product = Callable[[Tensor], Tensor]
Kernel = Callable[[nn.Linear, int], Product]
"""From a layer and the usual number of rows of its input."""
MOST_ERROR = 0.02
"""Of a kernel's output, as a share of the layer's own. Rounding to bfloat16 gives a fifth of it."""


def in_bfloat16(layer: nn.Linear, rows: int) -> Product:
    """By oneDNN. The input and the output are rounded too, as they were in training."""
    if layer.bias is not None or not has_bfloat16(torch.device("cpu")):
        raise NotImplementedError
    weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.bfloat16(), rows)
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda values: linear(values.bfloat16(), weight, None, "none", [], "")


def with_float16_weights(layer: nn.Linear, rows: int) -> Product:
    """By FBGEMM, in float32. It loses nothing, since a model's file holds float16."""
    weight = torch.ops.quantized.linear_prepack_fp16(layer.weight, layer.bias)
    return lambda values: torch.ops.quantized.linear_dynamic_fp16(values, weight)


@torch.no_grad()
def packed(layer: nn.Linear, rows: int, *kernels: Kernel) -> Product:
    """The layer on the first of the kernels that gives its results."""
    probe = torch.randn(1, rows, layer.in_features, generator=torch.Generator().manual_seed(0))
    wanted = layer(probe)
    for kernel in kernels:
        with suppress(Exception):  # a private call may fail in any way
            product = kernel(layer, rows)
            if (product(probe) - wanted).norm() <= MOST_ERROR * wanted.norm():
                return product
    return layer
