"""A program timed over several runs, as a suite times a model."""

import functools
from typing import Callable, List, Mapping, Sequence

from jetbench.launch.output import OutputTail
from jetbench.launch.stopping import Ending
from jetbench.launch.unattended import run_unattended
from jetbench.measure.bench import Bench
from jetbench.measure.results import metrics_of
from jetbench.measure.rounds import Rounds, run_rounds
from jetbench.measure.settings import Settings
from jetbench.measure.timing import FEW_RUNS
from jetbench.profile.watching import WatchOptions, watch_once
from jetbench.record import Result
from jetbench.record.types.details import ModelDetails
from jetbench.record.types.result import Figures

USUAL_DURATION_S = 20


class ProgramTiming:
    """`details` gets the first run's profile."""

    def __init__(
        self,
        bench: Bench,
        command: Sequence[str],
        options: WatchOptions,
        settings: Settings,
        name: str,
    ) -> None:
        self.outcome = Result(name, "program", details={"events": []})
        self.details: ModelDetails = {}
        self.trials: List[Figures] = []
        self._bench, self._command, self._settings = bench, command, settings
        self._options = options._replace(
            duration_s=settings.duration_s or USUAL_DURATION_S
        ).checked()
        self._output = OutputTail()

    @property
    def is_going(self) -> bool:
        return self.outcome.status == "ok"

    @property
    def is_untouched(self) -> bool:
        return self.is_going and not self.trials

    def run(self) -> None:
        self._run(self._settings.runs or FEW_RUNS, "run")

    def run_again(self) -> None:
        self.outcome.details["first_runs"] = len(self.trials)
        self._run(len(self.trials), "measuring again, run")

    def results(self) -> List[Result]:
        self.outcome.metrics = metrics_of(self.trials)
        self.outcome.details.update({"runs": len(self.trials), "trials": list(self.trials)})
        return [self.outcome]

    def _run(self, runs: int, label: str) -> None:
        def run_trial(_: object, number: str) -> None:
            self._trial(f"{self.outcome.model}, {label} {number}")

        run_rounds([self], Rounds(runs), self._bench.clock, run_trial)

    def _trial(self, label: str) -> None:
        self._bench.before_trial()
        self._output, monitor = OutputTail(), self._bench.monitor
        watched = watch_once(self._command, self._options, functools.partial(self._launch, label))
        self.details.setdefault("program", watched.program)
        if watched.ending.own_status:
            self._fail(f"The command exited with {watched.ending.status}.")
        elif not (watched.profile and watched.frames):
            self._fail(
                f"No frames were seen: {watched.program.get('no_profile', 'it is not Python')}."
            )
        else:
            self.details.setdefault("profile", watched.profile)
            self.trials.append({**watched.figures, **monitor.summary(*watched.frames)})
            self.outcome.details["events"].append(monitor.events(*watched.frames))

    def _launch(
        self, label: str, environment: Mapping[str, str], has_passed: Callable[[], bool]
    ) -> Ending:
        clock = self._bench.clock
        give_up_s = clock.elapsed_s + self._settings.timeout_s + (self._options.duration_s or 0)

        def should_stop() -> bool:
            clock.show(label)
            return has_passed() or clock.elapsed_s > give_up_s

        def hear(chunk: bytes) -> None:
            self._output.add(chunk)
            clock.observer.output(chunk)

        return run_unattended(self._command, self._options.folder, hear, environment, should_stop)

    def _fail(self, reason: str) -> None:
        self.outcome.status, self.outcome.reason = "failed", reason
        self.outcome.details.update({"failure": "error", "output": self._output.text})
