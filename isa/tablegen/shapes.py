"""The shapes of matrix products and of conversions, which their names state in full."""

import re
from typing import NamedTuple

from .operations import Operation
from .syntax import TableError

# Where fields choose a format or a sign, the element is what a field of 0 means.
ELEMENTS = {"f8f6f4": "fp8", "f4": "fp4", "iu8": "u8", "iu4": "u4"}
PRODUCT = re.compile(
    r"v_(?P<family>mfma|smfmac|wmma|swmmac)(_(?P<scale>scale|scale16))?"
    r"_(?P<d>f64|f32|f16|bf16|i32)(?P<c>f32)?_(?P<m>\d+)x(?P<n>\d+)x(?P<k>\d+)(_\d+b)?"
    r"_?(?P<a>[a-z][a-z\d]+)(_(?P<b>[a-z\d]+))?"
)
FLOAT = "f32|f16|bf16|fp8|bf8|fp6|bf6|fp4"
CONVERSION = re.compile(
    r"v_cvt_((?P<scale>scalef32|scale)_)?(?P<sr>sr_)?((?P<count>pk\d*|2xpk16)_)?"
    rf"(?P<to>{FLOAT})_(?P<source>{FLOAT})"
)
COUNTS = {None: 1, "pk": 2, "pk8": 8, "pk16": 16, "pk32": 32, "2xpk16": 32}


class MatrixShape(NamedTuple):
    m: int
    n: int
    k: int
    blocks: int
    scale_span: int
    is_mfma: bool
    shares_b: bool
    sparse: bool
    any_format: bool
    elements: tuple[str, ...]  # of A, B, C and D


class Conversion(NamedTuple):
    to: str
    source: str
    values: int
    scale: str
    stochastic: bool


def bits_of(element: str) -> int:
    return int(re.sub(r"\D", "", element))


def matrix_shape(operation: Operation) -> MatrixShape | None:
    if operation.attributes.last("unit") != "matrix":
        return None
    name = PRODUCT.fullmatch(operation.name)
    if not name:
        raise TableError(f"{operation.name} does not name the shape of a matrix product")
    m, n, k = (int(name[size]) for size in "mnk")
    if name["family"] == "mfma":
        # Older names leave the blocks out, so the size of the result decides.
        blocks = operation.signature.results[0].words * 32 * 64 // (m * n * bits_of(name["d"]))
    else:
        blocks = m // n
    elements = (name["a"], name["b"] or name["a"], name["c"] or name["d"], name["d"])
    return MatrixShape(
        min(m, n), n, k, blocks,
        scale_span={None: 0, "scale": 32, "scale16": 16}[name["scale"]],
        is_mfma="mfma" in name["family"],
        shares_b=m > n,
        sparse=name["family"] in ("smfmac", "swmmac"),
        any_format="any_format" in operation.attributes,
        elements=tuple(ELEMENTS.get(element, element) for element in elements),
    )


def conversion(operation: Operation) -> Conversion | None:
    """Those between wider floats that do not round stochastically are ordinary operations."""
    name = CONVERSION.fullmatch(operation.name)
    if not name or not (name["sr"] or min(bits_of(name["to"]), bits_of(name["source"])) <= 8):
        return None
    scale = {None: "none", "scalef32": "exponent", "scale": "selected"}[name["scale"]]
    return Conversion(name["to"], name["source"], COUNTS[name["count"]], scale, bool(name["sr"]))
