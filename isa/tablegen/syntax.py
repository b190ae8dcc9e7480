"""What the tables have in common: comments, continued lines and braces."""

import fnmatch
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


class TableError(Exception):
    """A table contradicts itself or cannot be read."""


@dataclass
class Entry:
    """An unindented line and the indented ones below it, each as its words."""

    place: str
    lines: list[list[str]]

    @property
    def words(self) -> list[str]:
        return [word for line in self.lines for word in line]

    def error(self, message: str) -> TableError:
        return TableError(f"{self.place}: {message}")


def read_entries(path: Path) -> list[Entry]:
    entries: list[Entry] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        words = re.sub(r"(^|\s)#( .*|$)", "", line).split()
        if words and line[0].isspace():
            entries[-1].lines.append(words)
        elif words:
            entries.append(Entry(f"{path}:{number}", [words]))
    return entries


def expand(pattern: str) -> Iterator[tuple[str, list[str]]]:
    """Each name that braces spell, with the value of each brace: `a{b,c/2}` is ab, b and ac, 2."""
    parts = re.split(r"\{(.*?)\}", pattern)
    for members in itertools.product(*(brace.split(",") for brace in parts[1::2])):
        spelt = list(parts)
        spelt[1::2] = [member.split("/")[0] for member in members]
        yield "".join(spelt), [member.split("/")[-1] for member in members]


def substitute(word: str, name: str, values: list[str]) -> str:
    """Replaces $1 with the value of the first brace, and so on. $T is the type that ends the name,
    and $D the one before it."""
    parts = name.split("_")
    meanings = {str(i): value for i, value in enumerate(values, 1)}
    meanings |= dict(zip("TD", reversed(parts)))
    return re.sub(r"\$(.)", lambda match: meanings[match[1]], word)


def compile_globs(globs: list[str]) -> re.Pattern[str]:
    names = [name for glob in globs for name, _ in expand(glob)]
    return re.compile("|".join(map(fnmatch.translate, names)))


class Attributes:
    """Words such as `uses=exec,m0` and `wait`. Lists add up; of single values the last holds."""

    def __init__(self, words: list[str]):
        self.values: dict[str, list[str]] = {}
        for word in words:
            key, _, value = word.partition("=")
            self.values.setdefault(key, []).append(value)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def last(self, key: str, default: str = "") -> str:
        return self.values.get(key, [default])[-1]

    def every(self, key: str) -> list[str]:
        return [item for value in self.values.get(key, []) for item in value.split(",") if item]
