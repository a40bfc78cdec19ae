"""Compares two models, interpreters or environments by measuring them now."""

import os
import shlex
from typing import Dict, Mapping, NamedTuple, Optional, Sequence, Tuple

from jetbench.comparison.pairs import run_pairs, run_side
from jetbench.comparison.question import (
    METRICS,
    Question,
    comparison_record,
    is_startup_time,
    match_of,
)
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Measurement
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Metric, Record, Result, Use, kind_of
from jetbench.stats.ratio import paired_ratio


class Side(NamedTuple):
    model: ModelFile
    python: str
    environment: Mapping[str, str]

    def label(self, other: "Side") -> str:
        words = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        words += [self.python] if self.python != other.python else []
        return f"{self.model.path} under {' '.join(words)}" if words else self.model.path


def compare_live(a: Side, b: Side, question: Question, bench: Bench) -> Record:
    metric = question.metric or METRICS[0]
    if Use.FRAMES in kind_of(metric).uses:
        raise InputError(f"Only a program has {metric}. Give two records from `watch --save`.")
    question = question._replace(metric=metric)
    settings = bench.settings._replace(call_styles=False, timed_calls=not is_startup_time(metric))
    if len(settings.batches) > 1:
        raise InputError("Compare one batch size at a time.")
    with bench.sampling():
        variables = [*a.environment, *b.environment]
        records, sides = zip(*(_prepared(side, variables, bench, settings) for side in (a, b)))
        ratio, ending = _measured(sides, question, settings, bench)
    for record, side in zip(records, sides):
        if ending == "failed" and side.is_going and not side.readings:
            side.outcome.status, side.outcome.reason = "skipped", "The other side failed."
        record.results = side.results()[:1]
        record.details["method"] = bench.method(settings)
        record.details["telemetry"] = bench.monitor.describe()
    old, new = (record.results[0] for record in records)
    matches = [match_of(old, new, question, {**_ratios(old, new), metric: ratio})] if ratio else []
    comparison = question.answered(a.label(b), b.label(a), matches, interleaved=True)
    record = comparison_record(records[0], records[1], {**comparison, "ending": ending})
    # What is wrong with A is often what B mends, so A's findings count only if it failed.
    judged = bench.judge(records[0] if old.status == "failed" else records[1])
    record.findings = [f for f in judged.findings if f.fails()]
    record.unchecked, record.silenced = judged.unchecked, judged.silenced
    record.details.update(
        {"method": judged.details["method"], "telemetry": judged.details["telemetry"]}
    )
    if ending == "interrupted":
        record.details["interrupted"] = True
    return record


def _prepared(
    side: Side, variables: Sequence[str], bench: Bench, settings: Settings
) -> Tuple[Record, Measurement]:
    own = bench.under(side.python, side.environment)
    record, effective = own.new_record("compare", side.model), {**os.environ, **side.environment}
    record.stack["environment"].update((n, effective[n]) for n in variables if n in effective)
    return record, Measurement(own, side.model, settings)


def _measured(
    sides: Sequence[Measurement], question: Question, settings: Settings, bench: Bench
) -> Tuple[Optional[Metric], str]:
    """B over A, if a pair has ended and none failed; and why there are no more pairs."""
    # The first import reads the libraries from the disk, and would swamp the interval.
    if not (settings.timed_calls or all(map(run_side, sides, "AB", ["warm-up"] * 2))):
        return None, "failed"
    for side in sides:
        side.readings.clear()
    sequence, ending = run_pairs(sides, question, settings, bench.clock)
    if ending == "failed":
        return None, ending
    for side in sides:
        del side.readings[len(sequence.a) :]  # Half a pair is not comparable.
    try:
        if ending != "interrupted":
            sides[1].trace()
    except KeyboardInterrupt:
        ending = "interrupted"
    return sequence.ratio() if sequence.a else None, ending


def _ratios(a: Result, b: Result) -> Dict[str, Metric]:
    figures = {name: (a.trial_figures(name), b.trial_figures(name)) for name in METRICS}
    return {name: paired_ratio(*pair) for name, pair in figures.items() if all(pair)}
