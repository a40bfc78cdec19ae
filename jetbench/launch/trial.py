"""What one worker process told us, and how it ended."""

from typing import Dict, NamedTuple, Optional

from jetbench.compat import Json


class Phase(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Failure(NamedTuple):
    kind: str  # input, error, crash, oom-kill or timeout
    message: str
    signal: Optional[str] = None


class Trial:
    """Filled in while the worker runs. Times are on the `time.monotonic` clock."""

    def __init__(self, started: float) -> None:
        self.started = started
        self.ended = started
        self.reports: Json = {}
        self.phases: Dict[str, Phase] = {}
        self.current_phase: Optional[str] = None
        self.reply: Optional[Json] = None  # While it waits for an order.
        self.completed = False
        self.failure: Optional[Failure] = None
        self.output = ""

    @property
    def seconds(self) -> float:
        return self.ended - self.started

    @property
    def error(self) -> Optional[str]:
        """The failure in one line. Only its last words say why a process crashed."""
        if not self.failure:
            return None
        last_words = self.output.strip().splitlines()[-1:] * (self.failure.kind == "crash")
        return " ".join([self.failure.message, *last_words]).rstrip(".")

    def take(self, event: Json) -> None:
        """Apply one event of the protocol in worker/channel.py."""
        if "report" in event:
            self.reports.update(event["report"])
        elif "waiting" in event:
            self.reply = event["waiting"]
        elif "begin" in event:
            self.current_phase = event["begin"]
        elif "phase" in event:
            self.phases[event["phase"]] = Phase(event["start"], event["end"])
            self.current_phase = None
        elif event["ended"] == "done":
            self.completed = True
        else:
            self.failure = Failure(event["ended"], event["message"])
