"""All the tables, read, joined and checked."""

import functools
from pathlib import Path
from typing import NamedTuple

from .forms import Forms, Layout, traits_of
from .layers import Layouts
from .lineage import Lineage
from .operations import Operations
from .syntax import TableError


class Real(NamedTuple):
    """An operation in one form."""

    operation: str
    mnemonic: str
    layout: Layout
    opcode: int

    @functools.cache
    def pattern(self) -> tuple[int, int]:
        bits = self.layout.opcode
        return self.layout.mask | bits.mask(), self.layout.match | bits.deposit(self.opcode)


class Tables:
    def __init__(self, folder: Path):
        self.lineage = Lineage(folder / "lineage.txt")
        layouts = Layouts(folder, self.lineage)
        self.operations = Operations(folder / "operations", self.lineage, layouts)
        self.forms = Forms(self.lineage, layouts)
        self.reals = {name: self.reals_of(name) for name in self.lineage.sets}

    def reals_of(self, instruction_set: str) -> list[Real]:
        reals = []
        for name, operation in self.operations.by_name.items():
            for placement in operation.placements.get(instruction_set, []):
                mnemonic = self.operations.mnemonic(name, instruction_set)
                traits = traits_of(operation, self.operations.form_rules(name, instruction_set))
                reals += [
                    Real(name, mnemonic, layout, layout.first_opcode + placement.opcode)
                    for layout in self.forms.of(traits, placement.encoding, instruction_set)
                ]
        return reals

    def check(self) -> None:
        """No opcode overflows its field, and no two operations have the same bits."""
        for instruction_set, reals in self.reals.items():
            owners: dict[tuple[int, int], str] = {}
            for real in reals:
                if real.opcode >> len(real.layout.opcode.positions):
                    raise TableError(f"{instruction_set}: {real.operation}'s opcode is too large")
                owner = owners.setdefault(real.pattern(), real.operation)
                if owner != real.operation:
                    raise TableError(f"{instruction_set}: {owner} and {real.operation} collide")
