"""Compare gfxsim with the CPU, on the written suite or on random kernels."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import random_kernels, suite
from .configurations import MATRIX, WAVE_SIZES
from .runner import Outcome, Runner, ToolError

COMMAND = "python3 -m tests.differential"


def parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--gfxsim", type=Path, default="build/gfxsim", metavar="PATH")
    add("--target", nargs="+", choices=WAVE_SIZES, default=WAVE_SIZES, metavar="GFX")
    add("--level", nargs="+", type=int, choices=(0, 2), default=(0, 2), help="of optimisation")
    add("--wave", nargs="+", type=int, choices=(32, 64), default=(32, 64))
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    add("--cache", type=Path, metavar="FOLDER", help="keep compiled code here for later runs")

    parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("suite", parents=[common], help="the written kernels").add_argument
    add("--only", default="*", metavar="GLOB", help="the programs to run, such as 'libclc-*'")
    add("--sample", action="store_true", help="run a part of the matrix, as CI does")
    add = commands.add_parser("random", parents=[common], help="random kernels").add_argument
    add("--seed", type=int, default=0, metavar="N", help="of the first kernel")
    add("--count", type=int, default=random_kernels.BATCH * len(MATRIX), metavar="N")

    args = parser.parse_args()
    args.configurations = [
        c
        for c in MATRIX
        if c.target in args.target and c.level in args.level and c.wave in args.wave
    ]
    if not args.configurations:
        parser.error("none of those targets has that wave size")
    return args


def report(outcomes: Iterable[Outcome]) -> bool:
    passed = failed = uncompiled = 0
    for outcome in outcomes:
        passed += outcome.passed
        failed += len(outcome.failures)
        uncompiled += len(outcome.uncompiled)
        for heading, texts in ("FAILED", outcome.failures), ("NOT COMPILED", outcome.uncompiled):
            for text in texts:
                print(f"{heading}: {COMMAND} {text}", flush=True)
    print(f"{passed} kernels agree with the CPU, {failed} failed, {uncompiled} did not compile")
    return passed > 0 and failed == 0


def main() -> int:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary:
        cache = args.cache or Path(temporary)
        cache.mkdir(parents=True, exist_ok=True)
        pool = ThreadPoolExecutor(args.jobs)
        try:
            runner = Runner(args.gfxsim, cache)
            if args.command == "suite":
                outcomes = suite.run(runner, pool, args.configurations, args.only, not args.sample)
            else:
                seeds = range(args.seed, args.seed + args.count)
                outcomes = random_kernels.run(runner, pool, args.configurations, seeds)
            return 0 if report(outcomes) else 1
        except (OSError, ToolError) as error:
            print(error, file=sys.stderr)
            return 2
        finally:
            pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    sys.exit(main())
