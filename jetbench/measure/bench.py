"""Where, how and for whom a command measures."""

import contextlib
import copy
import os
import tempfile
import time
from typing import Callable, Collection, Dict, Iterator, Mapping, Optional, Union

from jetbench.board import read_board
from jetbench.board.root import Root
from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.launch import Trial, Worker, attend
from jetbench.measure.clock import Clock
from jetbench.measure.observer import Observer
from jetbench.measure.settings import Settings
from jetbench.measure.user_inputs import Frames, frames_at
from jetbench.measure.video import stills_of
from jetbench.models import ModelFile
from jetbench.models.pictures import is_video
from jetbench.record import Record
from jetbench.record.types.details import Method
from jetbench.record.types.stack import Stack
from jetbench.rules.engine import judge
from jetbench.stack import read_stack
from jetbench.telemetry import MIN_POWER_WINDOW_S, Monitor

# Phases of a trial.
_NOT_THE_MODELS_MEMORY = ("inputs", "more_inputs", "accuracy", "answers", "orders")
Label = Union[str, Callable[[Trial], str]]


def available_mib() -> float:
    import psutil

    return float(psutil.virtual_memory().available / 2**20)


class Bench:
    """One interpreter on one board. Trials need `sampling`, which gives it its `monitor`."""

    monitor: Monitor

    def __init__(
        self,
        settings: Settings,
        root: Root,
        python: str,
        observer: Observer,
        silence: Collection[str],
    ) -> None:
        self.settings, self.root, self.python, self.silence = settings, root, python, silence
        self.clock = Clock(observer)
        self.environment: Mapping[str, str] = {}  # Added to the user's.
        self.stack: Stack = {}  # As it was last read.
        self.idle_power_mw: Optional[float] = None
        self.before_trial: Callable[[], None] = lambda: None

    def under(self, python: str, environment: Mapping[str, str]) -> "Bench":
        """Another interpreter or environment, with the same clock and telemetry."""
        other = copy.copy(self)
        other.python, other.environment = python, environment
        return other

    def new_record(self, command: str, model: ModelFile) -> Record:
        """With the board and the stack as they are now."""
        board = read_board(self.root)
        self.stack = read_stack(self.python, self.root, quick=True, added=self.environment)
        return Record(command, board=board, stack=self.stack, details={"model": model.facts()})

    def judge(self, record: Record) -> Record:
        return judge(record, silence=self.silence)

    @contextlib.contextmanager
    def sampling(self) -> Iterator[None]:
        self._frames: Dict[str, Optional[Frames]] = {}
        scratch = tempfile.TemporaryDirectory(prefix="jetbench-")
        with scratch as self._scratch, Monitor(
            self.root, self.settings.telemetry, self.python
        ) as self.monitor:
            yield

    def new_folder(self) -> str:
        return tempfile.mkdtemp(dir=self._scratch)

    def measure_idle_power(self) -> None:
        if self.monitor.measures_power:
            start = time.monotonic()
            time.sleep(MIN_POWER_WINDOW_S)
            self.idle_power_mw = self.monitor.steady_power_mw(start, time.monotonic())

    def method(self, settings: Settings) -> Method:
        return Method(
            cold=settings.cold,
            fps=settings.fps,
            device=settings.device,
            threads=settings.threads,
            memory_growth=True,
            idle_power_mw=self.idle_power_mw,
        )

    def user_inputs(self, path: Optional[str]) -> Json:
        """The keys of a worker's request that say where its inputs come from."""
        if path is None:
            return {}
        frames = self.frames(path)
        return {"frames": {"path": path, **frames.request}} if frames else {"arrays": path}

    def frames(self, path: str) -> Optional[Frames]:
        """None for a file of arrays."""
        if path not in self._frames:
            is_a_video = is_video(path) and os.path.isfile(path)
            source = (
                stills_of(path, self.python, self.new_folder(), self.clock) if is_a_video else path
            )
            self._frames[path] = frames_at(source, self.new_folder())
        return self._frames[path]

    def _answer(self, arguments: Json, question: Json) -> Json:
        frames = self._frames[arguments["inputs"]["frames"]["path"]]
        assert frames
        return frames.answer(question)

    def start(
        self,
        label: Label,
        job: str,
        arguments: Json,
        timeout_s: Optional[float] = None,
        overhear: Callable[[bytes], None] = lambda _: None,
        watch_memory: Callable[[float], None] = lambda _: None,
    ) -> Worker:
        """Adds `memory_drop_mib` to the reports, since RSS can miss the GPU's memory."""
        before_mib = available_mib()

        def tick(trial: Trial) -> None:
            left_mib, reports = available_mib(), trial.reports
            watch_memory(left_mib)
            reports.setdefault("memory_drop_mib", 0.0)
            if trial.current_phase not in _NOT_THE_MODELS_MEMORY and "orders" not in trial.phases:
                drop_mib = before_mib - left_mib - reports.get("spare_inputs_mib", 0)
                reports["memory_drop_mib"] = max(reports["memory_drop_mib"], drop_mib)
            if not isinstance(label, str):
                self.clock.show(label(trial))
            elif trial.current_phase == "orders":
                self.clock.show(f"{label.partition(', ')[0]}: calls")  # Those of all its company.
            else:
                self.clock.show(f"{label}: {trial.current_phase}" if trial.current_phase else label)

        def pass_on(output: bytes) -> None:
            overhear(output)
            self.clock.observer.output(output)

        return Worker(
            self.python,
            job,
            arguments,
            timeout_s or self.settings.timeout_s,
            environment=self.environment,
            on_tick=tick,
            on_output=pass_on,
            answer=lambda question: self._answer(arguments, question),
        )

    def run(
        self,
        label: Label,
        job: str,
        arguments: Json,
        timeout_s: Optional[float] = None,
        overhear: Callable[[bytes], None] = lambda _: None,
    ) -> Trial:
        with self.start(label, job, arguments, timeout_s, overhear) as worker:
            attend([worker])
        return worker.trial

    def prepare(self, label: str, job: str, arguments: Json) -> None:
        """Run a job without which nothing can be measured."""
        failure = self.run(label, job, arguments).failure
        if failure and failure.kind == "input":
            raise InputError(failure.message)
        if failure:
            raise InputError(
                f"{label.capitalize()} needs TensorFlow, and failed. {failure.message}\n"
                "Run `jetbench doctor` to find out why."
            )
