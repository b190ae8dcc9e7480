"""Values of the suite that LLVM 22 gets wrong, as its disassembly shows. They are not compared."""

import re
from dataclasses import replace

from .columns import Column
from .configurations import Configuration

# Targets, and a pattern for "-OLEVEL KERNEL TYPE LABEL".
MISCOMPILED = [
    # f16 is computed in f32, with no v_cvt_f16_f32 between the steps of an expression.
    ("gfx600 gfx700", r" half\d* .*(\) \* | \* \(half\)|a \* b|fma|array\[)"),
    # A conversion to bf16 is `v_and_b32 0xffff0000`, which truncates.
    ("gfx700", r" bfloats float"),
    # floor(x) is x - min(v_fract_f64(x), 1 - 2^-53), which is not -1 just below zero.
    ("gfx600", r" double .*(floor|_rtn)"),
    # ceil(x) ends by adding 0 or 1, and rint(x) by subtracting 2^52, so neither can give -0.
    ("gfx600", r" double .*EACH\((ceil|rint)"),
    # A product is `v_fma_mixlo_bf16 a, b, 0`, and adding zero loses the sign of -0.
    ("gfx1250", r" bfloats .*a \* b"),
    # Each word reaches v_perm_b32 through v_mov_b16, which copies half of it.
    ("gfx1100 gfx1151", r"^-O0 idioms .*bswap64"),
    # A copy from an odd address uses buffer_load_dwordx2, which GFX6 rounds down to a dword.
    ("gfx600", r"^-O0 structs .*packed"),
]


def without_miscompiled(
    columns: list[Column], kernel: str, configuration: Configuration
) -> list[Column]:
    patterns = [p for targets, p in MISCOMPILED if configuration.target in targets.split()]

    def is_listed(column: Column) -> bool:
        subject = f"-O{configuration.level} {kernel} {column.type_name} {column.label}"
        return any(re.search(pattern, subject) for pattern in patterns)

    return [replace(column, defined=False) if is_listed(column) else column for column in columns]
