"""Random OpenCL C expressions, each with one defined value when signed overflow wraps."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

BITS = {
    "char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64,
    "ulong": 64, "half": 16, "float": 32, "double": 64,
}  # fmt: skip
FLOATS = ("half", "float", "double")
UNSIGNED = {8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}


class Type(NamedTuple):
    scalar: str
    width: int = 1

    def __str__(self) -> str:
        return f"{self.scalar}{self.suffix}"

    @property
    def suffix(self) -> str:
        return "" if self.width == 1 else str(self.width)

    @property
    def bits(self) -> int:
        return BITS[self.scalar]

    @property
    def is_float(self) -> bool:
        return self.scalar in FLOATS

    def literal(self, text: str) -> str:
        return f"({self}){text}" if self.width == 1 else f"({self})({self.scalar}){text}"


UINT = Type("uint")

# In a form, a, b and c are operands of the result's type T, k and m are constants, n is a constant
# number of bits, and `compare` is an operator. The number is the weight of the form.
COMMON_FORMS = {
    "{a} + {b}": 8,
    "{a} - {b}": 6,
    "{a} * {b}": 5,
    "{a} * {b} + {c}": 3,
    "-{a}": 2,
    "{a} {compare} {b} ? {c} : {a}": 3,
}
INTEGER_FORMS = COMMON_FORMS | {
    "{a} & {b}": 3,
    "{a} | {b}": 3,
    "{a} ^ {b}": 6,
    "~{a}": 2,
    "({a} & {b}) | (~{a} & {c})": 1,
    "{a} << {b}": 2,
    "{a} >> {b}": 2,
    "{a} << {n}": 3,
    "{a} >> {n}": 4,
    "({a} >> {n}) & ({T})((1UL << {n}) - 1)": 2,
    "({a} & ({T})0xffffff) * ({b} & ({T})0xffffff)": 1,
    "{a} > {b} ? {a} - {b} : {b} - {a}": 1,
    "{a} / ({b} == ({T})0 || {b} == ({T})-1 ? ({T})5 : {b})": 0.4,
    "{a} % ({b} == ({T})0 || {b} == ({T})-1 ? ({T})5 : {b})": 0.3,
    "{a} / ({T})({n} + 3)": 0.7,
    "EACH(min)({a}, {b})": 2,
    "EACH(max)({a}, {b})": 2,
    "EACH(min)(EACH(max)({a}, {k}), {m})": 0.5,
    "EACH(add_sat)({a}, {b})": 1,
    "EACH(sub_sat)({a}, {b})": 1,
    "EACH(popcount)({a})": 1,
    "EACH(bitreverse)({a})": 1,
    "EACH(clzg)({a}, {k})": 0.7,
    "EACH(ctzg)({a}, {k})": 0.7,
    "EACH(fshl)({a}, {b}, {c})": 0.7,
    "EACH(fshr)({a}, {a}, ({T}){n})": 1,
}
# Adding zero hides the sign of min(0, -0), which is open.
FLOAT_FORMS = COMMON_FORMS | {
    "{a} / {b}": 1.5,
    "EACH(fma)({a}, {b}, {c})": 5,
    "EACH(abs)({a})": 2,
    "EACH(sqrt)(EACH(abs)({a}))": 0.7,
    "EACH(floor)({a})": 0.7,
    "EACH(ceil)({a})": 0.5,
    "EACH(trunc)({a})": 0.5,
    "EACH(rint)({a})": 0.7,
    "EACH(copysign)({a}, {b} == {b} ? {b} : {k})": 1,
    "EACH(minnum)({a}, {b}) + ({T})0": 1.5,
    "EACH(maxnum)({a}, {b}) + ({T})0": 1.5,
    "EACH(minnum)(EACH(maxnum)({a}, ({T})0), ({T})1) + ({T})0": 1,
    "EACH(minimum)({a}, {b})": 0.5,
    "EACH(maximum)({a}, {b})": 0.5,
}
COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")


class Variable(NamedTuple):
    name: str
    type: Type
    length: int = 0  # of an array; a power of two
    writable: bool = True


class Function(NamedTuple):
    name: str
    result: Type
    parameters: list[Type]


@dataclass
class Expressions:
    random: Random
    scalars: list[str]  # the types to choose from
    variables: list[Variable] = field(default_factory=list)  # those in scope
    functions: list[Function] = field(default_factory=list)
    reads_input: bool = False
    names: int = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def any_type(self) -> Type:
        if self.variables and self.chance(0.5):
            return self.random.choice(self.variables).type
        scalar = self.random.choice([*self.scalars, "int", "uint", "float"])
        width = self.random.choices([1, 2, 3, 4, 8], [30, 7, 1, 2, 0.3])[0]
        return Type(scalar, width)

    def constant(self, t: Type) -> str:
        random = self.random
        if t.is_float:
            size = random.choice([0, 0.5, 1, 2, 4, random.randrange(999) / 8, random.random()])
            return t.literal(repr(random.choice([1.0, -1.0]) * size))
        bit = 1 << random.randrange(t.bits)
        value = random.choice([random.randint(-17, 65), bit, bit - 1, random.getrandbits(t.bits)])
        return t.literal(hex(value % (1 << t.bits)))

    def input(self, t: Type, index: str | None = None) -> str:
        index = index or str(self.random.randrange(4))
        source = "GROUP_IN" if self.chance(0.3) else "VECTOR_IN"
        return f"{source}({t.scalar}, {t.suffix}, {index})"

    def place(self, variable: Variable) -> str:
        if not variable.length:
            return variable.name
        return f"{variable.name}[{self.value(UINT, 0)} % {variable.length}]"

    def leaf(self, t: Type) -> str:
        if not self.variables or self.chance(0.15):
            return self.constant(t)
        if self.reads_input and self.chance(0.15):
            return self.input(t, f"{self.leaf(UINT)} % 4" if self.chance(0.3) else None)
        alike = [v for v in self.variables if v.type == t]
        variable = self.random.choice(alike if alike and self.chance(0.8) else self.variables)
        return self.convert(self.place(variable), variable.type, t)

    def convert(self, value: str, source: Type, t: Type) -> str:
        if source.width != t.width:
            lanes = [str(self.random.randrange(source.width)) for _ in range(t.width)]
            if source.width == 1:
                element = self.convert(value, source, Type(t.scalar))
                # `(float2)(v).s0` would be an element of a vector literal.
                return f"({t})({element})" if element[-3:-1] == ".s" else f"({t}){element}"
            value, source = f"({value}).s{''.join(lanes)}", Type(source.scalar, t.width)
        if source == t:
            return value
        if source.is_float and not t.is_float:
            return self.float_to_integer(value, source, t)
        return f"({t}){value}" if t.width == 1 else f"__builtin_convertvector({value}, {t})"

    def float_to_integer(self, value: str, source: Type, t: Type) -> str:
        """Its bits or its value, but never those of a NaN or of a number that does not fit."""
        x = self.new_name("t")
        if self.chance(0.5):
            bits = Type(UNSIGNED[source.bits], source.width)
            result = self.convert(f"as_{bits}({x} == {x} ? {x} : ({source})3)", bits, t)
        else:
            limit = source.literal(f"0x1p{min(t.bits, 16 if source.bits == 16 else 64) - 1}")
            size = x if t.scalar.startswith("u") else f"EACH(abs)({x})"
            safe = f"({size} >= ({source})0 && {size} < {limit} ? {x} : ({source})3)"
            result = f"({t}){safe}" if t.width == 1 else f"__builtin_convertvector({safe}, {t})"
        return f"({{ {source} {x} = {value}; {result}; }})"

    def condition(self, depth: int) -> str:
        if depth > 0 and self.chance(0.25):
            operator = self.random.choice(["&&", "||", "^"])
            return f"({self.condition(depth - 1)} {operator} !{self.condition(depth - 1)})"
        t = Type(self.any_type().scalar)
        if not t.is_float and self.chance(0.3):
            return f"(({self.value(t, depth)} & {1 << self.random.randrange(7)}) != 0)"
        return f"({self.value(t, depth)} {self.random.choice(COMPARISONS)} {self.leaf(t)})"

    def operation(self, t: Type, depth: int) -> str:
        forms = FLOAT_FORMS if t.is_float else INTEGER_FORMS
        form = self.random.choices(list(forms), list(forms.values()))[0]
        fields = {"T": str(t), "k": self.constant(t), "m": self.constant(t)}
        fields["n"] = str(self.random.randrange(t.bits))
        fields["compare"] = self.random.choice(COMPARISONS)
        bindings = ""
        for operand in "abc":
            if uses := form.count(f"{{{operand}}}"):
                fields[operand] = f"({self.value(t, depth - 1)})"
                if uses > 1:
                    name = self.new_name("t")
                    bindings += f"{t} {name} = {fields[operand]}; "
                    fields[operand] = name
        result = f"({t})({form.format_map(fields)})"
        return f"({{ {bindings}{result}; }})" if bindings else result

    def selection(self, t: Type, depth: int) -> str:
        return f"({t})({self.condition(depth - 1)} ? {self.value(t, depth - 1)} : {self.leaf(t)})"

    def conversion(self, t: Type, depth: int) -> str:
        source = self.any_type()
        return self.convert(self.value(source, depth - 1), source, t)

    def rearrangement(self, t: Type, depth: int) -> str:
        """A vector from its elements, a dynamic element, or an integer from its pieces."""
        if 1 < t.width <= 4:
            return f"({t})({', '.join(self.leaf(Type(t.scalar)) for _ in range(t.width))})"
        if t.width == 1 and t.bits > 8 and not t.is_float and self.chance(0.6):
            pieces = self.random.choice([2, 4] if t.bits > 16 else [2])
            return f"as_{t}({self.value(Type(UNSIGNED[t.bits // pieces], pieces), depth - 1)})"
        element = f"({self.leaf(Type(t.scalar, 4))})[{self.leaf(UINT)} % 4]"
        return f"({t})({element})"

    def high_product(self, t: Type, depth: int) -> str:
        wide = Type(self.random.choice(["long", "ulong"]), t.width)
        narrow = Type(wide.scalar.replace("long", "int"), t.width)
        a, b = (self.convert(self.value(narrow, depth - 1), narrow, wide) for _ in range(2))
        return self.convert(f"({a} * {b} >> 32)", wide, t)

    def call(self, t: Type, depth: int) -> str:
        function = self.random.choice(self.functions)
        arguments = ", ".join(self.leaf(parameter) for parameter in function.parameters)
        return self.convert(f"{function.name}({arguments})", function.result, t)

    def value(self, t: Type, depth: int) -> str:
        """An expression of exactly the type `t`, which binds as tightly as a cast."""
        if depth <= 0 or self.chance(0.2):
            return self.leaf(t)
        makers = {
            self.operation: 20,
            self.selection: 2,
            self.conversion: 3,
            self.rearrangement: 2,
            self.high_product: 0.5,
            self.call: 2 * len(self.functions),
        }
        return self.random.choices(list(makers), list(makers.values()))[0](t, depth)
