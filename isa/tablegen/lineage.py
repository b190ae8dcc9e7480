"""The family tree of instruction sets."""

from pathlib import Path

from .syntax import TableError, read_entries


class Lineage:
    def __init__(self, path: Path):
        #: Each set's ancestors, oldest first, ending with the set itself.
        self.paths: dict[str, list[str]] = {}
        for entry in read_entries(path):
            name, *parent = entry.words
            self.paths[name] = (self.paths[parent[0]] if parent else []) + [name]
        self.sets = list(self.paths)

    def heirs(self, names: str) -> frozenset[str]:
        """The sets in a comma-separated list, and all that inherit from them."""
        roots = set(names.split(",")) - {""}
        if unknown := roots - set(self.sets):
            raise TableError(f"unknown instruction set {min(unknown)}")
        return frozenset(name for name, path in self.paths.items() if roots.intersection(path))

    def span(self, text: str) -> frozenset[str]:
        """`A..B`: from A and until B. Either end may be left out, or be a list."""
        first, _, last = text.partition("..")
        return self.heirs(first or self.sets[0]) - self.heirs(last)
