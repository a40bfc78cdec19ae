"""Runs workers in one interpreter, keeping the observer informed."""

import time
from typing import Mapping, Optional

from jetbench.errors import InputError
from jetbench.launch import Trial, run_worker
from jetbench.measure.observer import Observer
from jetbench.record import Facts


class Clock:
    """The time that a command has taken, and how long it is expected to take in all."""

    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.expected_s: Optional[float] = None
        self._started = time.monotonic()

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._started

    def show(self, activity: str) -> None:
        self.observer.progress(activity, self.elapsed_s, self.expected_s)


class Workers:
    def __init__(
        self,
        python: str,
        timeout_s: float,
        clock: Clock,
        environment: Optional[Mapping[str, str]] = None,
    ) -> None:
        self._python = python
        self.timeout_s = timeout_s
        self.clock = clock
        self._environment = environment

    def run(self, label: str, job: str, arguments: Facts) -> Trial:
        """Adds `memory_drop_mib` to the reports, since RSS can miss the GPU's memory."""
        import psutil

        before = lowest = psutil.virtual_memory().available

        def tick(trial: Trial) -> None:
            nonlocal lowest
            lowest = min(lowest, psutil.virtual_memory().available)
            self.clock.show(f"{label}: {trial.current_phase}" if trial.current_phase else label)

        trial = run_worker(
            self._python,
            job,
            arguments,
            self.timeout_s,
            environment=self._environment,
            on_tick=tick,
            on_output=self.clock.observer.output,
        )
        trial.reports["memory_drop_mib"] = (before - lowest) / 2**20
        return trial

    def prepare(self, label: str, job: str, arguments: Facts) -> None:
        """Run a job without which nothing can be measured."""
        failure = self.run(label, job, arguments).failure
        if failure and failure.kind == "input":
            raise InputError(failure.message)
        if failure:
            raise InputError(
                f"{label.capitalize()} needs TensorFlow, and failed. {failure.message}\n"
                "Run `jetbench doctor` to find out why."
            )


def failure_details(trial: Trial) -> Facts:
    """What the rules need to explain a failed trial."""
    assert trial.failure
    details = {"failure": trial.failure.kind, "output": trial.output}
    if "keras_versions" in trial.reports:
        details["keras_versions"] = trial.reports["keras_versions"]
    return details
