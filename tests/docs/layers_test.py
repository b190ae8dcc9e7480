"""A folder includes only those that docs/architecture.md lists above it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Layers(unittest.TestCase):
    def test_includes_go_one_way(self) -> None:
        page = (ROOT / "docs/architecture.md").read_text()
        layers = re.findall(r"^\| `([a-z/]+/)` \|", page, re.MULTILINE)
        self.assertLessEqual({f"sim/{path.parent.name}/" for path in ROOT.glob("sim/*/*.h")},
                             set(layers))
        upward = [f"{path} includes {later}"
                  for rank, layer in enumerate(layers)
                  for path in (ROOT / layer).rglob("*") if path.suffix in (".h", ".cpp")
                  for later in layers[rank + 1:] if f'#include "{later}' in path.read_text()]
        self.assertEqual(upward, [])

    def test_lowering_and_the_engines_know_no_check(self) -> None:
        def reached_from(path: Path, seen: set[str]) -> set[str]:
            for name in re.findall(r'^#include "(sim/.*)"', path.read_text(), re.MULTILINE):
                if name not in seen:
                    seen.add(name)
                    reached_from(ROOT / name, seen)
            return seen

        for folder in ("analysis", "lowering", "interp", "jit"):
            headers: set[str] = set()
            for path in (ROOT / "sim" / folder).rglob("*"):
                if path.suffix in (".h", ".cpp"):
                    reached_from(path, headers)
            self.assertTrue(headers, folder)
            self.assertEqual([name for name in headers if name.startswith("sim/checks/")], [])


if __name__ == "__main__":
    unittest.main()
