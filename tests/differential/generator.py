"""Random kernels: statements and functions around the expressions of expressions.py."""

from collections.abc import Callable
from random import Random

from .expressions import BITS, UINT, Expressions, Function, Type, Variable

Lines = list[str]


def braced(head: str, body: Lines) -> Lines:
    return [f"{head} {{", *(f"  {line}" for line in body), "}"]


class Generator(Expressions):
    def __init__(self, seed: int, halves: bool) -> None:
        super().__init__(Random(seed), [scalar for scalar in BITS if halves or scalar != "half"])
        self.name = f"k{seed}"
        self.exits: list[str] = []  # the statements that may leave the current block
        self.written: list[Variable] = []

    def declaration(self, t: Type, value: str) -> Lines:
        variable = Variable(self.new_name("v"), t)
        self.variables.append(variable)
        return [f"{t} {variable.name} = {value};"]

    def array(self) -> Lines:
        t = self.any_type()
        variable = Variable(self.new_name("a"), t, self.random.choice([2, 4, 4, 8, 64]))
        self.variables.append(variable)
        return [
            f"{t} {variable.name}[{variable.length}];",
            f"for (int i = 0; i < {variable.length}; ++i) "
            f"{variable.name}[i] = {self.input(t, 'i % 4')};",
        ]

    def destination(self) -> tuple[str, Type]:
        variable = self.random.choice([v for v in self.variables if v.writable])
        if variable not in self.written:
            self.written.append(variable)
        place, t = self.place(variable), variable.type
        if t.width > 1 and self.chance(0.3):
            index = self.leaf(UINT) if self.chance(0.3) else self.random.randrange(t.width)
            return f"{place}[{index} % {t.width}]", Type(t.scalar)
        return place, t

    def assignment(self, _depth: int) -> Lines:
        place, t = self.destination()
        operator = self.random.choice(["=", "+=", "-="] + ([] if t.is_float else ["^="]))
        return [f"{place} {operator} {self.value(t, self.random.randint(1, 3))};"]

    def block(self, depth: int) -> Lines:
        lines = [line for _ in range(self.random.randint(1, 2)) for line in self.statement(depth)]
        if self.exits and self.chance(0.3):
            exit = f"if {self.condition(0)} {self.random.choice(self.exits)};"
            return [exit, *lines] if self.chance(0.5) else [*lines, exit]
        return lines

    def branch(self, depth: int) -> Lines:
        lines = braced(f"if {self.condition(1)}", self.block(depth - 1))
        return lines + braced("else", self.block(depth - 1)) if self.chance(0.4) else lines

    def loop(self, depth: int) -> Lines:
        i, n = self.new_name("i"), self.new_name("n")
        head = f"for (uint {i} = 0, {n} = {self.leaf(UINT)} % 7; {i} < {n}; ++{i})"
        self.variables.append(Variable(i, UINT, writable=False))
        self.exits += ["break", "continue"]
        body = self.block(depth - 1)
        del self.exits[-2:], self.variables[-1]
        return ["#pragma nounroll", *braced(head, body)]

    def switch(self, depth: int) -> Lines:
        body = []
        for label in self.random.sample(["case 0", "case 1", "case 2", "case 4", "default"], 3):
            body += [f"{label}:", *self.assignment(depth)] + ["break;"] * self.chance(0.7)
        return braced(f"switch ({self.leaf(UINT)} % 5)", body)

    def statement(self, depth: int) -> Lines:
        makers: dict[Callable[[int], Lines], float] = {self.assignment: 10}
        if depth > 0:
            makers |= {self.branch: 3, self.loop: 2.5, self.switch: 0.6}
        return self.random.choices(list(makers), list(makers.values()))[0](depth)

    def exchange(self) -> Lines:
        """Takes a value from another work-item, so it must not be under a condition."""
        place, t = self.destination()
        if t.width * t.bits > 256:
            return []
        return [
            f"((local {t}*)lds)[local_id()] = {self.leaf(t)};",
            "sync_group();",
            f"{place} += ((local {t}*)lds)[{self.leaf(UINT)} % BLOCK];",
            "sync_group();",
        ]

    def function(self) -> Lines:
        """It has no side effects, so the order in which operands are evaluated does not matter."""
        result = self.any_type()
        parameters = [Variable(self.new_name("p"), self.any_type()) for _ in range(3)]
        self.variables = list(parameters)
        name = self.new_name(f"{self.name}_f")
        self.exits = [f"return {self.leaf(result)}"]
        body = self.statement(1)
        body.append(f"return {self.value(result, 2)};")
        self.functions.append(Function(name, result, [p.type for p in parameters]))
        self.variables, self.exits, self.written = [], [], []
        signature = ", ".join(f"{p.type} {p.name}" for p in parameters)
        return braced(f"NOINLINE {result} {name}({signature})", body)

    def outputs(self) -> Lines:
        """Stores what has changed, before a later statement can hide a wrong value."""
        written, self.written = self.written, []
        return [f"OUT({variable.type}, {self.place(variable)});" for variable in written]

    def kernel(self) -> Lines:
        functions = self.function() if self.chance(0.3) else []
        self.reads_input = True
        body = self.declaration(UINT, self.input(UINT))
        for _ in range(self.random.randint(2, 4)):
            t = self.any_type()
            body += self.declaration(t, self.input(t))
        if self.chance(0.3):
            body += self.array()
        for _ in range(self.random.randint(3, 5)):
            body += self.exchange() if self.chance(0.04) else self.statement(2)
            body += self.outputs()
        return functions + braced(f"KERNEL({self.name})", body)


def random_kernel(seed: int, halves: bool) -> str:
    """The source of the kernel `k<seed>`, with or without the type `half`."""
    return "\n".join(Generator(seed, halves).kernel()) + "\n"
