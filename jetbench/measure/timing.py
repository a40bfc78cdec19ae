"""Times one model over fresh processes, as many as asked for or as fit the budget."""

from typing import Callable, List

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Subject
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Record

# Past these counts the interval narrows too slowly to be worth a wait nobody asked for.
_MOST_LOADS = 10
_MOST_CALLING_RUNS = 5


def time_model(
    bench: Bench,
    record: Record,
    model: ModelFile,
    settings: Settings,
    with_calls: bool,
    after_first_trial: Callable[[], None],
) -> None:
    """Fill the record's results. Ctrl-C keeps the trials that have ended."""
    subjects = [
        Subject(bench, model, settings, record.stack, with_calls=with_calls, batch=batch)
        for batch in settings.batches
    ]
    if with_calls:
        bench.measure_idle_power()
    record.details["method"] = bench.method(settings)

    def provisional() -> None:
        record.results = subjects[0].results()
        after_first_trial()

    try:
        _repeat(
            bench,
            subjects,
            settings,
            _MOST_CALLING_RUNS if with_calls else _MOST_LOADS,
            provisional,
        )
        if with_calls and settings.trace:
            bench.clock.expected_s = None
            for subject in _going(subjects)[:1]:
                subject.trace()
    except KeyboardInterrupt:
        record.details["interrupted"] = True
    subjects.sort(key=lambda subject: subject.outcome.status == "skipped")
    if subjects[0].outcome.status == "skipped":
        raise InputError(subjects[0].outcome.reason)
    record.results = [result for subject in subjects for result in subject.results()]
    record.details["telemetry"] = bench.monitor.describe()


def _repeat(
    bench: Bench,
    subjects: List[Subject],
    settings: Settings,
    most_runs: int,
    after_first_trial: Callable[[], None],
) -> None:
    """Rounds of one trial a subject, so that a drifting board treats them all alike."""
    began_s = bench.clock.elapsed_s
    runs, done = settings.runs, 0
    while (runs is None or done < runs) and _going(subjects):
        for subject in _going(subjects):
            subject.trial(f"process {done + 1}" + (f" of {runs}" if runs else ""))
            if done == 0 and subject is subjects[0] and subject.readings:
                after_first_trial()
        done += 1
        round_s = (bench.clock.elapsed_s - began_s) / done
        runs = runs or max(1, min(most_runs, int(settings.budget_s / round_s)))
        bench.clock.expected_s = began_s + round_s * runs


def _going(subjects: List[Subject]) -> List[Subject]:
    return [subject for subject in subjects if subject.is_going]
