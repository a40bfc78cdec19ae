"""Where, how and for whom a command measures."""

from typing import Collection, ContextManager, Mapping, NamedTuple, Optional

from jetbench.board import read_board
from jetbench.board.root import Root
from jetbench.measure.bench import Bench, open_bench
from jetbench.measure.observer import Observer
from jetbench.measure.settings import Settings
from jetbench.measure.workers import Clock, Workers
from jetbench.models import ModelFile
from jetbench.record import Record
from jetbench.stack import read_stack


class Context(NamedTuple):
    settings: Settings
    root: Root
    python: str
    observer: Observer
    silence: Collection[str]

    def new_record(
        self,
        command: str,
        model: Optional[ModelFile],
        environment: Optional[Mapping[str, str]] = None,
    ) -> Record:
        """With the board and the stack as they are now."""
        board = read_board(self.root)
        stack = read_stack(self.python, self.root, quick=True, added=environment)
        record = Record(command, board=board, stack=stack)
        if model:
            record.details["model"] = model.facts()
        return record

    def bench(self) -> ContextManager[Bench]:
        return open_bench(self.root, self.settings.telemetry, self.python, self.observer)

    def workers(self) -> Workers:
        """For a job that is not timed."""
        return Workers(self.python, self.settings.timeout_s, Clock(self.observer))

    def save_built_in_model(self, path: str) -> None:
        self.workers().prepare("saving the built-in model", "save_example", {"path": path})
