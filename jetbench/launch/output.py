"""Runs a program for what it prints."""

import subprocess
from typing import Mapping, Optional, Sequence, Tuple


def output_of(
    argv: Sequence[str],
    environment: Optional[Mapping[str, str]] = None,
    timeout_s: Optional[float] = None,
) -> Tuple[int, str]:
    """Its status, and its stdout with its stderr. Raises OSError or TimeoutExpired."""
    done = subprocess.run(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        timeout=timeout_s,
    )
    return done.returncode, done.stdout.decode(errors="replace").strip()
