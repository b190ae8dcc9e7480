"""NumPy arrays as Triton's tensors, and Triton's arguments as those of its compiled kernels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arguments import pack, require_numbers
from ._host import element_of, require_device_format, strided
from ._library import InputError

_CODES = {
    "i1": "?", "i8": "b", "i16": "h", "i32": "i", "i64": "q",
    "u1": "?", "u8": "B", "u16": "H", "u32": "I", "u64": "Q",
    "fp16": "e", "fp32": "f", "f32": "f", "fp64": "d",
}
_ELEMENTS = {name: np.dtype(code).name for name, code in _CODES.items()} | {"bf16": "bfloat16"}


class Tensor(np.ndarray):  # type: ignore[type-arg]
    """A view of a NumPy array, with the methods of a PyTorch tensor that Triton calls."""

    device = "cpu"

    def data_ptr(self) -> int:
        return int(self.ctypes.data)

    def element_size(self) -> int:
        return self.itemsize

    def numel(self) -> int:
        return self.size

    def stride(self, dim: int | None = None) -> Any:
        strides = tuple(stride // self.itemsize for stride in self.strides)
        return strides if dim is None else strides[dim]

    def clone(self) -> Tensor:
        return self.copy()

    def copy_(self, source: Tensor) -> None:
        self[...] = source

    def zero_(self) -> None:
        self.fill(0)


def tensor(array: np.ndarray[Any, Any]) -> Tensor:
    """A view for `triton.reinterpret` and `TensorDescriptor`. Kernels take arrays as they are."""
    require_device_format(array)
    return array.view(Tensor)


def adapt(value: Any) -> Any:
    """What Triton can specialise on, in place of NumPy's arrays and scalars."""
    if isinstance(value, np.ndarray):
        return tensor(value)
    if isinstance(value, np.generic):
        return value.item()
    if type(value) is tuple:
        return tuple(map(adapt, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(adapt, value))
    return value


def _pointer(value: Any, pointee: str = "") -> object:
    if value is None or isinstance(value, int):
        return value
    if type(value).__name__ == "TensorWrapper":  # from triton.reinterpret
        return strided(value.base)
    # A kernel that is already compiled can be launched on tensors of any type.
    require_numbers(_ELEMENTS.get(pointee, ""), element_of(value))
    return strided(value)


def flatten(number: int, name: str, signature: Any, value: Any) -> Iterator[tuple[str, object]]:
    """The kernel's arguments for one of the Python function's, each with its label for messages."""
    if isinstance(signature, tuple):
        for i, (part, element) in enumerate(zip(signature, value)):
            yield from flatten(number, f"{name}[{i}]", part, element)
        return
    label = f"{number} ({name})"
    try:
        yield from ((label, argument) for argument in _convert(signature, value))
    except (TypeError, InputError) as error:
        raise type(error)(f"argument {label}: {error}") from None


def _convert(signature: str, value: Any) -> Iterator[object]:
    """`signature` is the value's type, as Triton spells it."""
    if signature.startswith("*"):
        yield _pointer(value, signature[1:].removeprefix("k"))  # "*k" points to constants
    elif signature.startswith("tensordesc"):
        # As the compiler takes it apart, and then as the front end does.
        yield _pointer(value.base)
        yield from (pack("q", number) for number in (*value.shape, *value.strides))
        yield pack("?", value.padding == "nan")
        yield from (pack("i", number) for number in value.shape)
        yield from (pack("q", number) for number in value.strides)
    elif signature == "bf16":
        yield pack("f", value)[2:]  # Triton's own launcher truncates too
    elif signature in _CODES:
        yield pack(_CODES[signature], value)
    elif signature != "constexpr":
        raise TypeError(f"an argument of Triton's type {signature} is not supported")
