"""How a caller follows a measurement."""

from typing import Optional

from jetbench.record import Record


class Observer:
    """Subclass this to show progress; as it stands it is silent."""

    def progress(self, activity: str, elapsed_s: float, expected_s: Optional[float]) -> None:
        """Called several times a second. There is no estimate until one trial has ended."""

    def output(self, chunk: bytes) -> None:
        """A piece of what a worker printed."""

    def provisional(self, record: Record) -> None:
        """The results and findings of the first trial alone."""
