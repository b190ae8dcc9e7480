"""The table compiler, on a few rows of operations with the real layouts."""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

ISA = Path(__file__).resolve().parents[2] / "isa"
sys.path.insert(0, str(ISA))

from tablegen.syntax import TableError  # noqa: E402
from tablegen.tables import Tables  # noqa: E402


def compiled(rows: str) -> Tables:
    with tempfile.TemporaryDirectory() as folder:
        for table in (ISA / "tables").glob("*.txt"):
            shutil.copy(table, folder)
        Path(folder, "operations").mkdir()
        Path(folder, "operations", "rows.txt").write_text(rows)
        tables = Tables(Path(folder))
    tables.check()
    return tables


def opcodes(tables: Tables, instruction_set: str) -> dict[str, int]:
    return {real.mnemonic: real.opcode for real in tables.reals[instruction_set]}


class TablegenTest(unittest.TestCase):
    def test_opcodes_count_up_and_are_inherited(self) -> None:
        tables = compiled("[sop1]\ns_{a,b}_{b32,b64}  $2 <- $2  gfx6:4  gfx9:10,20  gfx90a:-\n")
        self.assertEqual(list(opcodes(tables, "gfx8").values()), [4, 5, 6, 7])
        self.assertEqual(list(opcodes(tables, "gfx12").values()), [10, 11, 20, 21])
        self.assertEqual(opcodes(tables, "gfx942"), {})

    def test_rules_respell_and_drop(self) -> None:
        tables = compiled(
            "spell ..gfx11  s_new_*  new>old\ndrop gfx12  s_*_b64\n"
            "[sop1]\ns_new_{b32,b64}  $1 <- $1  gfx6:1\n"
        )
        self.assertEqual(opcodes(tables, "gfx950"), {"s_old_b32": 1, "s_old_b64": 2})
        self.assertEqual(opcodes(tables, "gfx12.5"), {"s_new_b32": 1})

    def test_marks_reach_across_rows(self) -> None:
        tables = compiled("mark  s_*b  kind=move\n[sop1]\ns_{a,b}  gfx6:1\ns_cb  gfx6:3\n")
        kinds = [op.attributes.last("kind") for op in tables.operations.by_name.values()]
        self.assertEqual(kinds, ["", "move", "move"])

    def test_a_mask_that_no_field_names_is_vcc(self) -> None:
        tables = compiled("[vop2]\nv_pick  b32 <- b32 b32 mask  gfx6:0\n")
        uses = {real.layout.format: real.layout.uses for real in tables.reals["gfx6"]}
        self.assertEqual(uses, {"vop2": {"vcc"}, "vop3": set()})

    def test_mistakes_stop_the_build(self) -> None:
        for rows, message in [
            ("[sop1]\ns_a  gfx6:1\ns_b  gfx6:2  gfx11:1\n", "gfx11: s_a and s_b collide"),
            ("[vop2]\nv_a  gfx6:1\n[vop3]\nv_b  gfx6:257\n", "v_a and v_b collide"),
            ("[sopk]\ns_a  gfx6:32\n", "opcode is too large"),
            ("[sop1]\ns_{a,b,c}  gfx6:1,2\n", "rows.txt:2: 2 opcodes do not divide 3"),
            ("[sop1]\ns_a  b32 <- b32\ns_a  b64 <- b64\n", "rows.txt:3: s_a is defined twice"),
            ("mark  s_b  wait\n[sop1]\ns_a  gfx6:1\n", "rows.txt:1: no operation has such a name"),
            ("[sop1]\ns_a  gfx5:1\n", "unknown instruction set gfx5"),
            ("[sop1]\ns_a  b32  gfx6:1\n", "cannot make sense of 'b32'"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(TableError, message):
                compiled(rows)


if __name__ == "__main__":
    unittest.main()
