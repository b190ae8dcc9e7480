"""The ways in which a source is compiled for a GPU."""

from dataclasses import dataclass

WAVE_SIZES = {
    **dict.fromkeys("gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950".split(), [64]),
    **dict.fromkeys("gfx1010 gfx1030 gfx1100 gfx1151 gfx1201".split(), [32, 64]),
    "gfx1250": [32],
}


@dataclass(frozen=True)
class Configuration:
    target: str
    level: int  # of optimisation
    wave: int

    @property
    def rounds_halves(self) -> bool:
        """Without f16 instructions, LLVM 22 computes in f32 and does not round after each step."""
        return self.target not in ("gfx600", "gfx700")

    def __str__(self) -> str:
        return f"--target {self.target} --level {self.level} --wave {self.wave}"


MATRIX = [
    Configuration(target, level, wave)
    for level in (2, 0)
    for target, waves in WAVE_SIZES.items()
    for wave in waves
]
