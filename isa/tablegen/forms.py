"""Which forms an operation comes in on each instruction set, and the layout of each.

This is the one place where the encoding decides about operands: a lane mask that no field names
is VCC, and fields that an operation has no use for are left out.
"""

import functools
from dataclasses import dataclass, replace

from .layers import Bits, Layouts, Sheet
from .lineage import Lineage
from .operations import Operation
from .signature import ROLES, Signature
from .syntax import Attributes

SLOTS = (*ROLES, "sdst", "src0", "src1", "src2", "src3", "src4", "attribute")
ONE_BIT_A_SOURCE = ("neg", "abs", "neg_lo", "neg_hi", "op_sel", "op_sel_hi", "src_scalar")
#: What SDWA has no use for, by the number of sources.
SDWA_SELECTS = (
    ("src1_sel", "src1_sext", "src0_sel", "src0_sext", "dst_sel", "dst_unused"),
    ("src1_sel", "src1_sext"),
)
LANE_TRICKS = frozenset({"dpp", "dpp8", "sdwa"})
EXEC_LO = 126


@dataclass(frozen=True, eq=False)
class Layout:
    format: str
    modifier: str
    suffix: str
    words: int
    literal_words: int
    first_opcode: int
    mask: int
    match: int
    idle: int
    fields: tuple[tuple[str, Bits], ...]
    selectors: tuple[Bits, ...]  # fields that can ask for a literal or hold a reserved value
    uses: frozenset[str]
    defs: frozenset[str]
    flags: frozenset[str]

    @functools.cached_property
    def opcode(self) -> Bits:
        return dict(self.fields)["opcode"] if "opcode" in dict(self.fields) else Bits(())


#: Equal layouts are one object.
shared_layout = functools.cache(Layout)


@dataclass(frozen=True, eq=False)
class Traits:
    """All that an operation's forms depend on, on one instruction set."""

    signature: Signature
    extras: tuple[str, ...]
    has: frozenset[str]
    no: frozenset[str]
    only: frozenset[str]
    writes_exec: bool
    bounded_by_m0: bool


class Forms:
    def __init__(self, lineage: Lineage, layouts: Layouts):
        self.span = functools.cache(lineage.span)
        self.stack = functools.cache(layouts.stack)
        self.encodings = layouts.encodings
        self.of = functools.cache(self.derive)

    def derive(self, traits: Traits, encoding: str, instruction_set: str) -> list[Layout]:
        sheets = []
        for form in self.encodings[encoding].forms:
            sheet = self.stack(form, traits.extras, instruction_set)
            tags = set(Attributes(sheet.settings).every("tag")) if sheet else set()
            asked_for = tags & traits.has or not form.endswith("?")
            if sheet and asked_for and not tags & traits.no and traits.only <= tags:
                sheets.append(sheet)
        both_sizes = len({Attributes(sheet.settings).last("format") for sheet in sheets}) > 1
        fittings = (Fitting(self, traits, sheet, instruction_set) for sheet in sheets)
        return [fitting.layout(both_sizes) for fitting in fittings]


#: Equal traits are one object, so that their forms are derived once.
shared_traits = functools.cache(Traits)


@functools.cache
def traits_of(operation: Operation, rules: tuple[str, ...]) -> Traits:
    """`rules` are the effects of the `forms` lines that apply."""
    own, ruled = operation.attributes, Attributes(list(rules))
    has, no, only = (frozenset(own.every(key) + ruled.every(key)) for key in ("has", "no", "only"))
    return shared_traits(
        operation.signature, tuple(own.every("with")), has, (no | unsuited_tags(operation)) - has,
        only, "exec" in operation.implicit("defs"), "bounded_by_m0" in own,
    )


def unsuited_tags(operation: Operation) -> frozenset[str]:
    """The forms that an operation's operands rule out, unless its row says `has=`."""
    signature = operation.signature
    values = [parameter for parameter in signature.all() if parameter.type != "mask"]
    if any(parameter.slot == "literal" for parameter in values):
        return LANE_TRICKS | {"e64"}
    if any(p.words > 1 or p.place != "any" for p in values) or "exchanges" in operation.attributes:
        return LANE_TRICKS
    if any(parameter.slot == "dst" for parameter in signature.sources):
        return frozenset({"sdwa"})
    return frozenset()


class Fitting:
    """Cuts a stack of layers down to one operation."""

    def __init__(self, forms: Forms, traits: Traits, sheet: Sheet, instruction_set: str):
        self.traits = traits
        self.sheet = sheet
        self.settings = Attributes(sheet.settings)
        self.format = self.settings.last("format")
        self.fields = dict(sheet.fields)
        self.idle = sum(bit << position for position, bit in sheet.idle.items())
        self.uses = set(self.settings.every("uses"))
        self.defs: set[str] = set()
        self.flags = {flag for flag in ("true16", "half_x", "half_y") if flag in self.settings}
        self.span = forms.span
        self.instruction_set = instruction_set
        self.parameters = traits.signature.all()

    def within(self, sets: str) -> bool:
        return self.instruction_set in self.span(sets)

    def layout(self, both_sizes: bool) -> Layout:
        if self.traits.bounded_by_m0 and self.within("..gfx9"):
            self.uses.add("m0")
        if both_sizes and self.format == "vop3" and "keeps_op_sel" not in self.settings:
            self.flags.add("promoted")
        self.fit_masks()
        self.fit_slots()
        self.fit_modifiers()
        mask = sum(1 << position for position in self.sheet.fixed)
        used = functools.reduce(int.__or__, (bits.mask() for bits in self.fields.values()), mask)
        return shared_layout(
            format=self.format,
            modifier=self.settings.last("modifier", "none"),
            suffix=self.suffix(both_sizes),
            words=int(self.settings.last("words", "1")),
            literal_words=sum(p.words for p in self.parameters if p.slot == "literal"),
            first_opcode=int(self.settings.last("first", "0"), 0),
            mask=mask,
            match=sum(bit << position for position, bit in self.sheet.fixed.items()),
            idle=self.idle & ~used,
            fields=tuple(sorted(self.fields.items())),
            selectors=self.selectors(),
            uses=frozenset(self.uses),
            defs=frozenset(self.defs),
            flags=frozenset(self.flags),
        )

    def fit_masks(self) -> None:
        signature = self.traits.signature
        if self.traits.writes_exec and self.within("gfx10..") and "sdst" in slots(signature):
            self.flags.add("no_mask_result")
            self.parameters = signature.sources
            self.fields.pop("sdst_named", None)
            if self.format == "vop3":
                self.idle |= self.fields["sdst"].deposit(EXEC_LO)
        for parameter in self.parameters:
            if parameter.type == "mask" and parameter.slot not in self.fields:
                (self.defs if parameter.slot == "sdst" else self.uses).add("vcc")

    def fit_slots(self) -> None:
        for slot in set(SLOTS) - {parameter.slot for parameter in self.parameters}:
            self.fields.pop(slot, None)
        for parameter in self.parameters:
            bits = self.fields.get(parameter.slot)
            if bits and parameter.place == "scalar" and "v" in bits.marks:
                width = 7 if parameter.slot == "dst" else 8  # Only a source can be a constant.
                self.fields[parameter.slot] = replace(bits, marks="").narrowed(width)
            elif bits and parameter.place == "accumulator":
                self.fields[parameter.slot] = replace(bits, marks=bits.marks + "a")

    def fit_modifiers(self) -> None:
        values = [p for p in self.parameters if p.type != "mask" and p.immediate == "none"]
        sources = sum(parameter.slot in ("src0", "src1", "src2") for parameter in values)
        if self.format in ("vop3", "vinterp") and not self.takes_op_sel():
            self.fields.pop("op_sel", None)
            self.fields.pop("dst_op_sel", None)
        if "dst" not in self.fields and ("sdst" not in self.fields or "dpp_control" in self.fields):
            self.fields.pop("dst_op_sel", None)
        accumulates = any(parameter.slot == "dst" for parameter in self.traits.signature.sources)
        for name in ONE_BIT_A_SOURCE:
            if (bits := self.fields.pop(name, None)) and sources:
                whole = "!" in bits.marks or (name == "op_sel" and accumulates)
                self.fields[name] = bits if whole else bits.narrowed(sources)
        for name in SDWA_SELECTS[sources] if sources < 2 else ():
            self.fields.pop(name, None)
        if not any(parameter.is_half() for parameter in values):
            self.flags.discard("true16")

    def takes_op_sel(self) -> bool:
        if "keeps_op_sel" in self.settings:
            return True
        if "op_sel" in self.traits.no or ("promoted" in self.flags and self.within("..gfx11")):
            return False
        return any(parameter.is_half() for parameter in self.parameters)

    def selectors(self) -> tuple[Bits, ...]:
        named = [self.fields.get(p.slot) for p in self.parameters if p.immediate == "none"]
        if self.format == "vop1" and not self.parameters:
            named.append(self.sheet.fields["src0"])  # It still tells v_nop from its DPP form.
        return tuple(b for b in named if b and len(b.positions) >= 8 and "v" not in b.marks)

    def suffix(self, both_sizes: bool) -> str:
        """What LLVM appends to the mnemonic."""
        modifier = self.settings.last("modifier")
        named_compare = modifier == "sdwa" and "sdst_named" in self.sheet.fields
        if not self.parameters or (self.format == "vopc" and modifier and not named_compare):
            return "none"
        if modifier:
            return modifier if self.format not in ("vop3", "vop3p") else "e64_dpp"
        if not both_sizes or "no_suffix" in self.settings:
            return "none"
        return "e64" if self.format == "vop3" else "e32"


def slots(signature: Signature) -> set[str]:
    return {parameter.slot for parameter in signature.all()}
