"""Times one model at each of its batch sizes, over as many processes as asked for or as fit."""

from typing import List, Optional

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Measurement
from jetbench.measure.rounds import Rounds, run_rounds
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Record, Result

# Past these counts the interval narrows too slowly to be worth a wait nobody asked for.
_MOST_LOADS = 10
MOST_CALLING_RUNS = 5
FEW_RUNS = 3  # The fewest that give a usable interval.


class Timing:
    """Its results can be had at any time, so an interruption keeps the trials that have ended."""

    def __init__(self, bench: Bench, model: ModelFile, settings: Settings, label: str = "") -> None:
        self.measurements = [Measurement(bench, model, settings, size) for size in settings.batches]
        self._bench, self._settings, self._label = bench, settings, label and f"{label}, "

    @property
    def is_untouched(self) -> bool:
        return all(each.is_going and not each.readings for each in self.measurements)

    def run(self, provisional: Optional[Record] = None) -> None:
        """`provisional` gets the first trial's results, and goes to the observer."""
        settings, bench, first = self._settings, self._bench, self.measurements[0]

        def run_trial(measurement: Measurement, number: str) -> None:
            measurement.trial(f"{self._label}process {number}")
            if provisional and measurement is first and first.is_going and len(first.readings) == 1:
                provisional.results = first.results()
                provisional.details["telemetry"] = bench.monitor.describe()
                bench.clock.observer.provisional(bench.judge(provisional))

        most = MOST_CALLING_RUNS if settings.timed_calls else _MOST_LOADS
        rounds = Rounds(settings.runs, 1, most, bench.clock.elapsed_s + settings.budget_s)
        run_rounds(self.measurements, rounds, bench.clock, run_trial)
        if all(each.outcome.status == "skipped" for each in self.measurements):
            raise InputError(first.outcome.reason)
        for each in [each for each in self.measurements if each.is_going][:1]:
            each.trace()

    def run_again(self) -> None:
        """As many processes once more. `first_runs` says where they begin."""
        runs = max(len(each.readings) for each in self.measurements)
        for each in self.measurements:
            each.outcome.details["first_runs"] = runs
        label = f"{self._label}measuring again, process"
        run_rounds(
            self.measurements,
            Rounds(runs),
            self._bench.clock,
            lambda each, n: each.trial(f"{label} {n}"),
        )

    def results(self) -> List[Result]:
        in_order = sorted(self.measurements, key=lambda each: each.outcome.status == "skipped")
        return [result for each in in_order for result in each.results()]


def time_briefly(bench: Bench, model: ModelFile, label: str) -> Result:
    """The headline alone, for holding one state of the board against another."""
    asked = bench.settings
    settings = asked._replace(
        runs=asked.runs or FEW_RUNS, batch=asked.batches[0], call_styles=False, trace=False
    )
    timing = Timing(bench, model, settings, label)
    timing.run()
    return timing.results()[0]
