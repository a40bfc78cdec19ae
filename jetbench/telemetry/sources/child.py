"""A process that prints lines for us and cannot outlive us."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
from typing import List, Mapping, Optional, Sequence

from jetbench.telemetry.sources.source import SourceFailed

_CHUNK_BYTES = 2**16  # All that a pipe holds.


class Child:
    def __init__(
        self, argv: Sequence[str], environment: Optional[Mapping[str, str]] = None
    ) -> None:
        their_end, self._lifeline = os.pipe()
        try:
            # In a session of its own, Ctrl-C does not reach it before the results are in.
            self._process = subprocess.Popen(
                list(argv),
                stdin=their_end,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                start_new_session=True,
            )
            # When our end closes, however we die, the kernel kills the child's whole group.
            fcntl.fcntl(their_end, fcntl.F_SETOWN, -self._process.pid)
            fcntl.fcntl(their_end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(their_end, fcntl.F_SETFL, os.O_ASYNC)
        except OSError as error:
            os.close(self._lifeline)
            raise SourceFailed(f"{argv[0]} cannot be run: {error.strerror}") from error
        finally:
            os.close(their_end)
        assert self._process.stdout
        self._output = self._process.stdout
        self._partial = b""
        self._last_line = ""

    def lines(self, wait_s: float) -> List[str]:
        """The lines that have come. Raises SourceFailed once the process has ended."""
        if not select.select([self._output], [], [], wait_s)[0]:
            return []
        chunk = os.read(self._output.fileno(), _CHUNK_BYTES)
        if not chunk:
            saying = f", saying: {self._last_line[:200]}" if self._last_line else ""
            raise SourceFailed(f"its process ended{saying}")
        *whole, self._partial = (self._partial[-_CHUNK_BYTES:] + chunk).split(b"\n")
        lines = [line.decode(errors="replace") for line in whole]
        self._last_line = lines[-1] if lines else self._last_line
        return lines

    def forget_last_line(self) -> None:
        """It was data, which does not explain an ending."""
        self._last_line = ""

    def stop(self) -> None:
        if self._output.closed:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._output.close()
        os.close(self._lifeline)
