"""Puts mutants before LLVM and before gfxsim, and tries gfxsim's fixes."""

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..differential.runner import ToolError
from . import caution, oracle
from .mutants import Module, Mutant

VIOLATION = "violation"
NOT_RESTORED = "not restored"

# Rules that LLVM 22 really breaks in the kernels as it compiles them: see validation.md.
MISCOMPILED = {
    ("matrix.gfx908.w64", "mfma-before-accvgpr-read"),
    ("matrix.gfx1250.w32", "wmma-factor-overwrite"),
    ("memory.gfx942.w64", "load-into-lds"),
    ("memory.gfx950.w64", "load-into-lds"),
}

# By kernel. Cautions are among them, as with --strict, and have `is_caution` set.
Findings = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Verdict:
    name: str
    target: str
    mnemonic: str  # of the wait
    judgement: str  # VIOLATION, NOT_RESTORED or a cautious reason
    wanted: list[str]  # by LLVM
    rules: list[str]  # that gfxsim names, at either level
    only_cautions: bool  # so that it passes without --strict
    cleared: bool  # nothing new is left once its fixes are in


def check(gfxsim: Path, module: Module, path: Path, assembly: str) -> Findings:
    path.write_text(assembly)
    command: list[str | Path] = [gfxsim, "check", path, "--threads=1", "--report=/dev/stdout"]
    command += ["--wave64"] * (module.wave == 64)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise ToolError(f"gfxsim ended with status {done.returncode}: {done.stderr[:1500]}")
    findings: Findings = defaultdict(list)
    report = json.loads(done.stdout)
    for level in "findings", "cautions":
        for finding in report.get(level, []):
            for kernel in finding["kernel"], *finding.get("other_kernels", []):
                findings[kernel].append(finding | {"is_caution": level == "cautions"})
    return findings


def with_fixes(assembly: str, findings: Findings) -> str:
    """A fix inside a function that mutants share is left out, since it would cure them all."""
    rows = assembly.splitlines()
    for finding in (each for some in findings.values() for each in some):
        if "function" not in finding and finding["check"] in ("wait-states", "waitcnt"):
            rows[finding["line"] - 1] = f"{finding['fix']}\n{rows[finding['line'] - 1]}"
    return "\n".join(rows)


def new_findings(findings: Findings, mutant: Mutant) -> list[dict[str, Any]]:
    """Those that the mutant has where its original does not."""
    key = itemgetter("rule", "instruction", "fix")
    old = set(map(key, findings[mutant.kernel]))
    return [each for each in findings[mutant.name] if key(each) not in old]


def run(
    gfxsim: Path, folder: Path, module: Module, mutants: list[Mutant]
) -> tuple[list[Verdict], list[str]]:
    """The verdicts, and what is found in the kernels as they were compiled."""
    assembly = module.assembly_with(mutants)
    found = check(gfxsim, module, folder / f"{module.name}.s", assembly)
    left = check(gfxsim, module, folder / f"{module.name}.fixed.s", with_fixes(assembly, found))
    false_alarms = [
        f"{module.name}.s:{finding['line']}: {finding['rule']}"
        for kernel in module.kernels
        for finding in found[kernel]
        if (module.name, finding["rule"]) not in MISCOMPILED
    ]
    verdicts = []
    for mutant, demands in zip(mutants, oracle.demands(module, mutants)):
        judgement = NOT_RESTORED
        if demands:
            judgement = caution.reason_for(mutant.function, module.target, demands) or VIOLATION
        lines = mutant.function.lines
        wanted = [f"{demand.what} before {lines[demand.consumer].opcode}" for demand in demands]
        new = new_findings(found, mutant)
        rules = [each["rule"] for each in new]
        only_cautions = bool(new) and all(each["is_caution"] for each in new)
        cleared = not new_findings(left, mutant)
        subject = f"{module.name}.s {mutant.name}", module.target, mutant.wait.opcode.lower()
        verdicts.append(Verdict(*subject, judgement, wanted, rules, only_cautions, cleared))
    return verdicts, false_alarms
