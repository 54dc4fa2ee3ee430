"""The tensors of PyTorch and JAX, and ml_dtypes' bfloat16, as views. None of them is imported."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.dtypes import BFLOAT16, FLOAT32, Array, DType
from ..._core.lazy import is_lazy


def is_tensor(value: Any) -> bool:
    """What JAX is tracing has no values yet, and so is none."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if isinstance(value, getattr(torch, "Tensor", ())):
        return True
    return (
        jax is not None and isinstance(value, jax.Array) and not isinstance(value, jax.core.Tracer)
    )


def tensor_values(tensor: Any) -> Array:
    if hasattr(tensor, "devices"):  # JAX
        require_cpu({device.platform for device in tensor.devices()})
        return readable(np.asarray(tensor))
    require_cpu({tensor.device.type})
    torch = sys.modules["torch"]
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.detach().resolve_neg().view(torch.int16)).view(BFLOAT16)
    return np.asarray(tensor.numpy(force=True))


def require_cpu(devices: set[str]) -> None:
    for device in devices - {"cpu"}:
        raise TypeError(f"ndreduce runs on the CPU, and this tensor is on {device}; move it first")


def is_bfloat16(dtype: DType) -> bool:
    return dtype.type is getattr(sys.modules.get("ml_dtypes"), "bfloat16", None)


def asks_for_bfloat16(dtype: Any, out: Any) -> bool:
    if isinstance(out, np.ndarray) and is_bfloat16(out.dtype):
        return True
    module = sys.modules.get("ml_dtypes")
    return module is not None and bool(np.dtype(module.bfloat16) == dtype)


def by_way_of_float32(call: Callable[..., Array], out: Any = None, **options: Any) -> Array:
    """For a call that asks for bfloat16, in which NumPy's totals stall at 256 ones."""
    if isinstance(out, np.ndarray) and is_bfloat16(out.dtype):
        out[...] = call(out=np.zeros_like(out, FLOAT32), **options)
        return out
    found = call(out=out, **options | {"dtype": FLOAT32})
    return found if found is out or found is np.ma.masked else found.astype(options["dtype"])


def readable(array: Array) -> Array:
    """With a dtype that the kernels know in place of bfloat16. Dask converts a chunk at a time."""
    if not is_bfloat16(array.dtype):
        return array
    if is_lazy(array):
        return array.astype(np.float32)
    return (array if array.dtype.isnative else array.view(np.uint16).byteswap()).view(BFLOAT16)
