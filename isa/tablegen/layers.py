"""Bit layouts: layers.txt and encodings.txt."""

import copy
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from .lineage import Lineage
from .syntax import Attributes, Entry, read_entries

RANGE = r"\d+(?::\d+)?"


def positions_of(ranges: str) -> tuple[int, ...]:
    """`14,60:59` names bits from the most significant down; the result starts at the least."""
    positions: list[int] = []
    for piece in reversed(ranges.split(",")):
        high, _, low = piece.partition(":")
        positions += range(int(low or high), int(high) + 1)
    return tuple(positions)


@dataclass(frozen=True)
class Bits:
    positions: tuple[int, ...]
    scale: int = 1
    marks: str = ""  # v: a VGPR's number; a: AGPRs instead; s: signed; !: kept whole

    def mask(self) -> int:
        return self.deposit(-1)

    def deposit(self, value: int) -> int:
        return sum((value >> i & 1) << position for i, position in enumerate(self.positions))

    def narrowed(self, width: int) -> "Bits":
        return replace(self, positions=self.positions[:width])


@dataclass
class Sheet:
    """A row, a layer or a whole stack: what it says about an instruction's bits."""

    fields: dict[str, Bits] = field(default_factory=dict)
    fixed: dict[int, int] = field(default_factory=dict)  # by position
    idle: dict[int, int] = field(default_factory=dict)  # what LLVM writes into unused bits
    holes: int = 0  # bits, and fields by name, that are removed from the sheets below
    removed: set[str] = field(default_factory=set)
    settings: list[str] = field(default_factory=list)

    def cover_with(self, top: "Sheet") -> None:
        taken = top.holes | sum(1 << position for position in top.fixed)
        for bits in top.fields.values():
            taken |= bits.mask()
        self.fields = {
            name: bits
            for name, bits in self.fields.items()
            if not bits.mask() & taken and name not in top.removed
        } | top.fields
        self.fixed = {at: bit for at, bit in self.fixed.items() if not taken >> at & 1} | top.fixed
        self.idle |= top.idle
        self.holes |= top.holes
        self.removed |= top.removed
        self.settings += top.settings


def parse_row(words: list[str]) -> Sheet:
    row = Sheet()
    for word in words:
        if match := re.fullmatch(rf"\[({RANGE})\]([=~])(\w+)", word):
            bits = {at: int(match[3], 0) >> i & 1 for i, at in enumerate(positions_of(match[1]))}
            (row.fixed if match[2] == "=" else row.idle).update(bits)
        elif re.fullmatch(f"-{RANGE}", word):
            row.holes |= Bits(positions_of(word[1:])).mask()
        elif word.startswith("-"):
            row.removed.add(word[1:])
        elif match := re.fullmatch(r"(?!words|first)(\w+)=([\d:,]+)(?:\*(\d))?([vas!]*)", word):
            row.fields[match[1]] = Bits(positions_of(match[2]), int(match[3] or 1), match[4])
        else:
            row.settings.append(word)
    return row


class Layer:
    def __init__(self, entry: Entry, earlier: dict[str, "Layer"], lineage: Lineage):
        self.settings = entry.lines[0][2:]
        self.rows: dict[str, list[list[str]]] = {}
        if model := Attributes(self.settings).last("like"):
            self.settings = earlier[model].settings + self.settings
            self.rows = copy.deepcopy(earlier[model].rows)
        for line in entry.lines[1:]:
            if line[0] in lineage.sets:
                row = line[1:]
                self.rows.setdefault(line[0], []).append(row)
            else:
                row += line
        self.host = Attributes(self.settings).last("on")
        self.sheets = {name: self.resolve(path) for name, path in lineage.paths.items()}

    def resolve(self, path: list[str]) -> Sheet | None:
        sheet = None
        for words in (row for name in path for row in self.rows.get(name, [])):
            if words == ["none"]:
                sheet = None
                continue
            if sheet is None or "anew" in words:
                sheet = Sheet(settings=list(self.settings))
            sheet.cover_with(parse_row(words))
        return sheet


@dataclass
class Encoding:
    defaults: list[str]  # attributes of all its operations
    forms: list[str]


class Layouts:
    def __init__(self, folder: Path, lineage: Lineage):
        self.layers: dict[str, Layer] = {}
        for entry in read_entries(folder / "layers.txt"):
            self.layers[entry.words[1]] = Layer(entry, self.layers, lineage)
        self.encodings = {
            entry.words[1]: Encoding(entry.lines[0][2:], entry.words[len(entry.lines[0]):])
            for entry in read_entries(folder / "encodings.txt")
        }

    def stack(self, form: str, extras: tuple[str, ...], instruction_set: str) -> Sheet | None:
        """A form with those of an operation's extra layers that fit it, if the set has it."""
        names = form.rstrip("?").split("+")
        if not all(self.layers[name].sheets[instruction_set] for name in names):
            return None
        whole = Sheet()
        for name in names + [name for name in extras if self.layers[name].host in ("", *names)]:
            if sheet := self.layers[name].sheets[instruction_set]:
                whole.cover_with(sheet)
        return whole
