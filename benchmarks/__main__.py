"""Runs benchmarks and prints their rows. The exit status is 1 if one fails or misses a target."""

import argparse
import importlib
import pkgutil
import sys
import time
import traceback

import benchmarks


def main() -> int:
    modules = pkgutil.iter_modules(benchmarks.__path__)
    known = [each.name for each in modules if not each.ispkg and not each.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(known)}")
    names = parser.parse_args().names or known
    for name in names:
        if name not in known:
            parser.error(f"there is no benchmark {name!r}; there are: {', '.join(known)}")
    troubled = [name for name in names if not _holds(name)]
    if troubled:
        print(f"Failed, or missed a target: {', '.join(troubled)}")
    return 1 if troubled else 0


def _holds(name: str) -> bool:
    print(f"## {name}\n\n| What | Measured | Verdict |\n|---|---|---|", flush=True)
    start, holds = time.perf_counter(), True
    try:
        for what, figure, verdict in importlib.import_module(f"benchmarks.{name}").run():
            print(f"| {what} | {figure} | {verdict} |", flush=True)
            holds = holds and not verdict.startswith("missed")
    except Exception:  # The others still run.
        traceback.print_exc()
        holds = False
    print(f"\n{name} took {time.perf_counter() - start:.0f} s.\n", flush=True)
    return holds


if __name__ == "__main__":
    sys.exit(main())
