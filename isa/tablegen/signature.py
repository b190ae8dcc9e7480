"""An operation's operands, and what it does to memory."""

import re
from dataclasses import dataclass

from .syntax import Attributes

ROLES = ("dst", "address", "data", "data1", "base", "soffset", "sampler")
PLACES = {"s": "scalar", "a": "accumulator"}


@dataclass(frozen=True)
class Parameter:
    slot: str  # the field that names it
    type: str
    words: int = 1
    place: str = "any"
    immediate: str = "none"
    tile: bool = False
    shown_as: str = ""  # the type by which LLVM prints its constants, if another

    def is_half(self) -> bool:
        return not self.tile and self.type in ("b16", "i16", "u16", "f16", "bf16")

    def is_float(self) -> bool:
        return re.search(r"f\d\d", self.type) is not None


@dataclass(frozen=True)
class Signature:
    results: tuple[Parameter, ...] = ()
    sources: tuple[Parameter, ...] = ()

    def all(self) -> tuple[Parameter, ...]:
        return self.results + self.sources


@dataclass(frozen=True)
class Access:
    kind: str
    bytes: int
    sign_extends: bool
    part: str
    pair_stride: int
    update: str


def role_widths(attributes: Attributes) -> dict[str, int]:
    """The encoding's `operands=`: its roles in assembly order, with their usual widths."""
    roles = (word.partition("*") for word in attributes.last("operands").split(","))
    return {role: int(words or 1) for role, _, words in roles}


def role(name: str, words: int) -> Parameter:
    return Parameter(name, "u32" if name == "soffset" else "words", words)


def parse_parameter(word: str, slot: str, widths: dict[str, int]) -> Parameter:
    """`slot` is the field that the operand takes unless it says otherwise."""
    if word.startswith("#"):
        style, _, named = word[1:].partition("@")
        return Parameter(named or slot, "i32", immediate=style)
    prefix, _, word = word.rpartition(":")
    word, _, shown_as = word.partition("~")
    name, _, count = word.partition("*")
    if name in ROLES:
        return role(name, int(count or widths.get(name, 1)))
    words = int(count or (2 if name.endswith("64") or name in ("pk_f32", "pk_b32") else 1))
    slot = {"d": "dst", "k": "literal"}.get(prefix, slot)
    place = "scalar" if name == "mask" else PLACES.get(prefix, "any")
    return Parameter(slot, name, words, place, tile=bool(count), shown_as=shown_as)


def parse_signature(words: list[str], attributes: Attributes) -> Signature:
    """`f32 mask <- f32 k:f32`"""
    widths = role_widths(attributes)
    arrow = words.index("<-")
    results = [parse_parameter(w, "sdst" if w == "mask" else "dst", widths) for w in words[:arrow]]
    sources: list[Parameter] = []
    for word in words[arrow + 1:]:
        taken = sum(source.slot.startswith("src") for source in sources)
        sources.append(parse_parameter(word, f"src{taken}", widths))
    return Signature(tuple(results), tuple(sources))


def parse_access(word: str, attributes: Attributes) -> tuple[Signature, Access]:
    """`load:d16_u8`, `store:b64`, `atomic:add_u32`, `fetch:add_u32` or `src2:add_u32`"""
    kind, _, what = word.partition(":")
    size = int(re.findall(r"\d+", what)[-1]) // 8 * (2 if what.startswith("pk_") else 1)
    words = (size + 3) // 4
    stride = int(attributes.last("pair", "0"))
    in_lds = attributes.last("space") == "lds"
    widths = {r: n for r, n in role_widths(attributes).items() if r not in ("dst", "data", "data1")}
    if kind in ("load", "fetch") or (kind == "atomic" and not in_lds):
        widths["dst"] = words * (2 if stride else 1)
    if kind not in ("load", "src2"):
        widths["data"] = words * (2 if what.startswith("cmpswap") else 1)
        if stride or what.startswith(("cmpst", "mskor", "wrap")):
            widths["data1"] = words
    operands = [role(name, widths[name]) for name in role_widths(attributes) if name in widths]
    results = int("dst" in widths)
    atomic = kind in ("atomic", "fetch", "src2")
    access = Access(
        kind="atomic" if atomic else kind,
        bytes=size,
        sign_extends=kind == "load" and what.endswith(("i8", "i16")),
        part="high_half" if "d16_hi" in what else "low_half" if "d16" in what else "whole",
        pair_stride=stride * size,
        update=what if atomic else "",
    )
    return Signature(tuple(operands[:results]), tuple(operands[results:])), access
