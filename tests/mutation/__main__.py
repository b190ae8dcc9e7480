"""Delete or weaken one wait at a time in compiled kernels, and count what gfxsim finds."""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import zip_longest
from pathlib import Path

from ..differential.configurations import MATRIX, WAVE_SIZES, Configuration
from ..differential.runner import ToolError
from . import caution, trial
from .mutants import KERNELS, Module, Mutant
from .trial import NOT_RESTORED, VIOLATION, Verdict

LEAST_FOUND = 0.99


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.mutation", description=__doc__)
    add = parser.add_argument
    add("sources", nargs="*", type=Path, default=sorted(KERNELS.glob("*.cl")), help=".cl or .ll")
    add("--cflags", type=str.split, default=[], help="more flags for clang")
    add("--gfxsim", type=Path, default="build/gfxsim", metavar="PATH")
    add("--target", nargs="+", choices=WAVE_SIZES, default=WAVE_SIZES, metavar="GFX")
    add("--wave", nargs="+", type=int, choices=(32, 64), default=(32, 64))
    add("--sample", type=int, metavar="N", help="at most N mutants of each compilation")
    add("--seed", type=int, default=0, metavar="N", help="of the sample")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    add("--keep", type=Path, metavar="FOLDER", help="leave the mutants' assembly here")
    add("--verbose", action="store_true", help="list what is found but is no violation")
    return parser.parse_args()


def sample(mutants: list[Mutant], count: int, seed: int) -> list[Mutant]:
    """Takes from each kind of wait in turn, or the counters would crowd the others out."""
    kinds = defaultdict(list)
    for mutant in random.Random(seed).sample(mutants, len(mutants)):
        kinds[mutant.wait.opcode].append(mutant)
    return [mutant for turn in zip_longest(*kinds.values()) for mutant in turn if mutant][:count]


def try_source(
    args: argparse.Namespace, job: tuple[Path, Configuration]
) -> tuple[list[Verdict], list[str]]:
    module = Module(*job, args.cflags)
    mutants = list(module.mutants())
    if args.sample:
        mutants = sample(mutants, args.sample, args.seed)
    return trial.run(args.gfxsim, args.keep, module, mutants) if mutants else ([], [])


def print_table(heading: str, verdicts: list[Verdict], row_of: Callable[[Verdict], str]) -> None:
    columns = "{:<24}{:>9}{:>12}{:>16}{:>9}{:>9}"
    print()
    print(columns.format(heading, "mutants", "violations", "with --strict", "cleared", "without"))
    rows = defaultdict(list)
    for verdict in verdicts:
        rows[row_of(verdict)].append(verdict)
    for name, row in [*rows.items(), ("all", verdicts)]:
        real = [verdict for verdict in row if verdict.judgement == VIOLATION]
        found = [verdict for verdict in real if verdict.rules]
        cleared = sum(verdict.cleared for verdict in found)
        by_default = sum(not verdict.only_cautions for verdict in found)
        print(columns.format(name, len(row), len(real), len(found), cleared, by_default))


def print_cautions(real: list[Verdict]) -> None:
    """Counts, by rule, the violations that only --strict fails."""
    counts = Counter(", ".join(sorted(set(each.rules))) for each in real if each.only_cautions)
    print(f"\n{'only a caution of':<48}{'violations':>12}")
    for rules, count in counts.most_common():
        print(f"{rules:<48}{count:>12}")


def report(verdicts: list[Verdict], false_alarms: list[str], verbose: bool) -> bool:
    real = [verdict for verdict in verdicts if verdict.judgement == VIOLATION]
    missed = [verdict for verdict in real if not verdict.rules]
    uncleared = [verdict for verdict in verdicts if verdict.rules and not verdict.cleared]
    beyond = [verdict for verdict in verdicts if verdict.rules and verdict.judgement != VIOLATION]
    for text in false_alarms:
        print(f"FOUND IN THE ORIGINAL: {text}")
    for heading, some in ("MISSED", missed), ("NOT CLEARED", uncleared), ("ALSO", beyond * verbose):
        for verdict in some:
            print(f"{heading}: {verdict.name}: {verdict.judgement}; LLVM wants", end=" ")
            print(f"{verdict.wanted[:3]}, gfxsim names {sorted(set(verdict.rules))}")

    print_table("target", verdicts, lambda verdict: verdict.target)
    print_table("wait", verdicts, lambda verdict: verdict.mnemonic)
    print_cautions(real)
    print(f"\n{'judgement':<24}{'mutants':>9}{'found':>12}")
    totals = Counter(verdict.judgement for verdict in verdicts)
    found = Counter(verdict.judgement for verdict in verdicts if verdict.rules)
    for judgement in VIOLATION, *caution.REASONS, NOT_RESTORED:
        print(f"{judgement:<24}{totals[judgement]:>9}{found[judgement]:>12}")
    share = found[VIOLATION] / max(len(real), 1)
    rules = {rule for verdict in real for rule in verdict.rules}
    by_default = share - sum(verdict.only_cautions for verdict in real) / max(len(real), 1)
    print(f"\n{share:.2%} of the violations are found with --strict, by {len(rules)} rules")
    print(f"{by_default:.2%} are found without it")
    return share >= LEAST_FOUND and not uncleared and not false_alarms


def main() -> int:
    args = parse_arguments()
    jobs = [
        (source, c)
        for c in MATRIX
        if c.level > 0 and c.target in args.target and c.wave in args.wave
        for source in args.sources
    ]
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(args.jobs) as pool:
        args.keep = args.keep or Path(temporary)
        args.keep.mkdir(parents=True, exist_ok=True)
        try:
            results = list(pool.map(partial(try_source, args), jobs))
        except (OSError, ToolError) as error:
            print(error, file=sys.stderr)
            return 2
    verdicts = [verdict for some, _ in results for verdict in some]
    false_alarms = [text for _, texts in results for text in texts]
    return 0 if report(verdicts, false_alarms, args.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
