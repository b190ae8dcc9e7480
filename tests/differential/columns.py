"""What a kernel must write, and how far its output may be from that."""

from dataclasses import dataclass
from string import digits
from typing import BinaryIO

import numpy as np

from .operands import Array

DTYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip


def layout(type_name: str) -> tuple[str, int, int]:
    """An OpenCL type's element, its width, and the elements that it takes up in memory."""
    scalar = type_name.rstrip(digits)
    width = int(type_name.removeprefix(scalar) or 1)
    return DTYPES[scalar], width, 4 if width == 3 else width


def size_of(type_name: str) -> int:
    dtype, _, stored = layout(type_name)
    return np.dtype(dtype).itemsize * stored


def read_column(output: BinaryIO, type_name: str, items: int) -> Array:
    """The next column, with a row for each work-item."""
    dtype, width, stored = layout(type_name)
    values = np.frombuffer(output.read(items * size_of(type_name)), dtype)
    return values.reshape(items, stored)[:, :width]


def ulps_apart(actual: Array, exact: Array) -> Array:
    """The error in units of the last place of `actual`'s type. Infinity is the next number up."""
    limits = np.finfo(actual.dtype)
    beyond = np.ldexp(np.longdouble(1), limits.maxexp)
    actual, exact = (np.clip(v.astype(np.longdouble), -beyond, beyond) for v in (actual, exact))
    exponent = np.frexp(np.maximum(np.abs(exact), limits.tiny))[1] - 1
    error: Array = np.ldexp(np.abs(actual - exact), limits.nmant - exponent)
    return error


@dataclass(frozen=True)
class Column:
    """One value from each work-item. Any NaN matches any other."""

    label: str
    type_name: str
    expected: Array
    ulps: float | None = None  # None asks for the same bits
    defined: Array | bool = True  # the work-items whose value counts

    def mismatch(self, actual: Array) -> str | None:
        expected = self.expected.reshape(actual.shape)
        if self.ulps is None and actual.tobytes() == expected.tobytes():
            return None
        with np.errstate(invalid="ignore"):
            if self.ulps is None:
                right = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
            else:
                right = ulps_apart(actual, expected) <= self.ulps
            right |= np.isnan(actual) & np.isnan(expected)
        wrong = np.flatnonzero(~right.all(axis=1) & self.defined)
        if wrong.size == 0:
            return None
        item = wrong[0]
        return (
            f"{self.label} ({self.type_name}): {wrong.size} work-items differ; "
            f"{item} has {actual[item].tolist()}, not {expected[item].tolist()}"
        )
