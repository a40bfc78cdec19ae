"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
from typing import Any, Optional

from jetbench.cli.console import say
from jetbench.measure.observer import Observer
from jetbench.record import Record, quantity

_LOG_EVERY_S = 10


class Progress(Observer):
    """A context manager, which clears its bar on leaving."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._bar: Any = None
        self._logged_at_s = -float(_LOG_EVERY_S)
        self._had_estimate = False
        self._last_text = ""

    def __enter__(self) -> "Progress":
        if sys.stderr.isatty() and not self._verbose:
            from tqdm import tqdm

            self._bar = tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True)
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def progress(self, activity: str, elapsed_s: float, expected_s: Optional[float]) -> None:
        text = f"{activity.replace('_', ' ')} ({elapsed_s:.0f} s"
        text += f", about {max(1, expected_s - elapsed_s):.0f} s left)" if expected_s else ")"
        if text == self._last_text:  # Between bursts this is called dozens of times a second.
            return
        self._last_text = text
        if self._bar is not None:
            self._bar.total = max(expected_s, elapsed_s) if expected_s else None
            self._bar.n = elapsed_s
            self._bar.bar_format = "|{bar:20}| {desc}" if expected_s else "{desc}"
            self._bar.set_description_str(text)
        elif elapsed_s - self._logged_at_s >= _LOG_EVERY_S or bool(expected_s) > self._had_estimate:
            self._logged_at_s = elapsed_s
            say(text)
        self._had_estimate = bool(expected_s)

    def output(self, chunk: bytes) -> None:
        if self._verbose:
            sys.stderr.buffer.write(chunk)
            sys.stderr.buffer.flush()

    def provisional(self, record: Record) -> None:
        if self._bar is not None:
            self._bar.clear()
        figures = [
            f"{label} {quantity(name, record.results[0].value(name))}"
            for name, label in (("load_s", "load"), ("latency_p50_ms", "p50"))
            if name in record.results[0].metrics
        ]
        say(f"Provisional, from the first process: {', '.join(figures)}")
        for found in record.findings:
            if found.fails():
                say(f"  {found.severity} {found.id}: {found.title}")
