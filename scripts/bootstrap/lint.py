"""Runs every linter, even after one has failed."""

import os
import subprocess
import sys
from typing import List

from scripts.bootstrap.environment import CHECKOUT, VENVS, Recipe, prepare, requirements


def main(_: List[str]) -> int:
    tools = os.path.dirname(
        prepare(VENVS / "lint", sys.executable, Recipe(requirements("lint.txt")))
    )
    code = [".", *_scripts_in_python()]
    commands = [
        ["ruff", "check", *code],
        ["ruff", "format", "--check", *code],
        ["mypy"],
        # Neither ruff nor mypy can target Python 3.6.
        ["vermin", "-t=3.6-", "--eval-annotations", "--violations", "--no-tips", "jetbench"],
        ["lint-imports"],
    ]
    failed = []
    for tool, *arguments in commands:
        print("==", tool, *arguments, flush=True)
        if subprocess.call([os.path.join(tools, tool), *arguments], cwd=str(CHECKOUT)):
            failed.append(tool)
    print(f"Failed: {', '.join(failed)}" if failed else "All linters are content.")
    return 1 if failed else 0


def _scripts_in_python() -> List[str]:
    """ruff finds only files that end in .py."""
    files = sorted(path for path in (CHECKOUT / "scripts").iterdir() if path.is_file())
    return [
        str(path.relative_to(CHECKOUT))
        for path in files
        if b"python" in path.read_bytes().partition(b"\n")[0]
    ]
