"""The input of every kernel: for each work-item, edge cases and random values of every type."""

from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]

# `Operands` in kernels/prelude.h.
LAYOUT = np.dtype(
    [(name, name, 32) for name in ("f8", "u8", "f4", "u4", "f2", "u2")] + [("u1", "u1", 128)]
)


def mixture(rng: Generator, *kinds: Array) -> Array:
    return np.choose(rng.integers(len(kinds), size=len(kinds[0])), kinds)


def integers(rng: Generator, dtype: str, count: int) -> Array:
    bits = 8 * np.dtype(dtype).itemsize
    edges = [0, 0, 1, 2, 3, bits - 1, bits] + [(1 << n) - d for n in (bits - 1, 7) for d in (0, 1)]
    edges += [(1 << n) - d for n in (8, 15, 16, 23, 24, 31, 32, 53) if n < bits for d in (0, 1)]
    full = rng.integers(1 << bits, size=count, dtype="u8")
    short = full >> rng.integers(bits, size=count, dtype="u8")
    values = mixture(rng, full, short, rng.choice(np.array(edges, "u8"), count))
    return mixture(rng, values, values, -values).astype(dtype)


def floats(rng: Generator, dtype: str, count: int) -> Array:
    """Every NaN is quiet, since min and max may treat a signalling one in two ways."""
    limits = np.finfo(np.dtype(dtype))
    edges = [0, 0.5, 1, 2, 3, np.inf, np.nan, limits.max, limits.tiny, limits.smallest_subnormal]
    edges += [limits.tiny - limits.smallest_subnormal, 1 + limits.eps, 1 - limits.epsneg]
    exponents = rng.integers(limits.minexp - limits.nmant, limits.maxexp, count)
    values = mixture(
        rng,
        rng.choice(np.array(edges, "f8"), count),
        np.ldexp(1 + rng.random(count), exponents),
        np.ldexp(rng.random(count), rng.integers(min(66, limits.maxexp), size=count)),
        rng.integers(40, size=count) / 4,
        rng.random(count),
        rng.random(count) * 12,
    )
    with np.errstate(over="ignore"):
        return mixture(rng, values, -values).astype(dtype)


@cache
def operands(items: int) -> Array:
    rng = np.random.default_rng(1)
    result = np.zeros(items, LAYOUT)
    for name in LAYOUT.names or ():
        make = floats if name.startswith("f") else integers
        result[name] = make(rng, name, result[name].size).reshape(items, -1)
    return result
