"""What a program prints."""

import subprocess
from typing import Mapping, Optional, Sequence, Tuple

_KEPT_BYTES = 64 * 1024  # An allocator dump after an OOM still fits.


class OutputTail:
    def __init__(self) -> None:
        self._kept = b""

    def add(self, chunk: bytes) -> None:
        self._kept = (self._kept + chunk)[-_KEPT_BYTES:]

    @property
    def text(self) -> str:
        return self._kept.decode(errors="replace")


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
