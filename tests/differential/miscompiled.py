"""Values of the suite that LLVM 22 gets wrong, as its disassembly shows. They are not compared."""

import re
from dataclasses import replace

from .columns import Column

# Targets, and a pattern for "KERNEL TYPE LABEL".
MISCOMPILED = [
    # f16 is computed in f32, with no v_cvt_f16_f32 between the steps of an expression.
    ("gfx600 gfx700", r" half\d* .*(\) \* | \* \(half\)|a \* b|fma|array\[)"),
    # A conversion to bf16 is `v_and_b32 0xffff0000`, which truncates.
    ("gfx700", r"^bfloats float"),
    # floor(x) is x - min(v_fract_f64(x), 1 - 2^-53), which is not -1 just below zero.
    ("gfx600", r" double .*(floor|_rtn)"),
    # ceil(x) ends by adding 0 or 1, and rint(x) by subtracting 2^52, so neither can give -0.
    ("gfx600", r" double .*EACH\((ceil|rint)"),
    # A product is `v_fma_mixlo_bf16 a, b, 0`, and adding zero loses the sign of -0.
    ("gfx1250", r"^bfloats .*a \* b"),
]


def without_miscompiled(columns: list[Column], kernel: str, target: str) -> list[Column]:
    patterns = [pattern for targets, pattern in MISCOMPILED if target in targets.split()]

    def is_listed(column: Column) -> bool:
        return any(re.search(p, f"{kernel} {column.type_name} {column.label}") for p in patterns)

    return [replace(column, defined=False) if is_listed(column) else column for column in columns]
