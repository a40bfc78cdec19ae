"""Compares two models, interpreters or environments by measuring them now."""

import os
import shlex
from typing import Dict, Mapping, NamedTuple, Sequence

from jetbench.compare.pairs import run_pair, take_turns
from jetbench.compare.question import (
    METRICS,
    STARTUP_METRICS,
    Question,
    comparison_record,
    figures_of,
    match_of,
)
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.context import Context
from jetbench.measure.measurement import Subject
from jetbench.models import ModelFile
from jetbench.record import Metric, Record, Result
from jetbench.rules.engine import judge
from jetbench.stats.ratio import paired_ratio


class Side(NamedTuple):
    model: ModelFile
    python: str
    environment: Mapping[str, str]

    def label(self, other: "Side") -> str:
        words = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        words += [self.python] if self.python != other.python else []
        return f"{self.model.path} under {' '.join(words)}" if words else self.model.path


def compare_live(a: Side, b: Side, question: Question, context: Context) -> Record:
    metric = question.metric or METRICS[0]
    question = question._replace(metric=metric)
    settings = context.settings._replace(call_styles=False)
    if len(settings.batches) > 1:
        raise InputError("Compare one batch size at a time.")
    with_calls = metric not in STARTUP_METRICS
    records = [_new_record(side, [*a.environment, *b.environment], context) for side in (a, b)]
    with context._replace(python=b.python).bench() as bench:
        subjects = [
            Subject(
                bench,
                side.model,
                settings,
                record.stack,
                with_calls=with_calls,
                batch=settings.batches[0],
                environment=side.environment,
            )
            for side, record in zip((a, b), records)
        ]
        # The first import reads the libraries from the disk, and would swamp the interval.
        if with_calls or run_pair(subjects, "warm-up"):
            for subject in subjects:
                subject.readings.clear()
            threshold = question.threshold_pct / 100
            sequence, ending = take_turns(subjects, metric, threshold, settings, bench.clock)
            pairs = len(sequence.a)
        else:
            ending, pairs = "failed", 0
    for record, subject in zip(records, subjects):
        if ending != "failed":
            del subject.readings[pairs:]  # Half a pair is not comparable.
        elif subject.is_going and not subject.readings:
            subject.outcome.status, subject.outcome.reason = "skipped", "The other side failed."
        _fill(record, subject, bench, context)
    old, new = (record.results[0] for record in records)
    matches = []
    if pairs and ending != "failed":
        ratios = {**_ratios(old, new), metric: sequence.ratio()}
        matches.append(match_of(old, new, question, ratios))
    how = {"a": a.label(b), "b": b.label(a), "interleaved": True, "ending": ending}
    record = comparison_record(records[0], records[1], question, matches, how)
    # What is wrong with A is often what B mends, so A's findings count only if it failed.
    judged = records[0] if old.status == "failed" else records[1]
    record.findings = [f for f in judged.findings if f.severity in ("error", "warning")]
    record.unchecked, record.silenced = judged.unchecked, judged.silenced
    record.details.update({name: judged.details[name] for name in ("method", "telemetry")})
    if ending == "interrupted":
        record.details["interrupted"] = True
    return record


def _new_record(side: Side, variables: Sequence[str], context: Context) -> Record:
    record = context._replace(python=side.python).new_record(
        "load-time", side.model, side.environment
    )
    effective = {**os.environ, **side.environment}
    record.stack["environment"].update((n, effective[n]) for n in variables if n in effective)
    return record


def _fill(record: Record, subject: Subject, bench: Bench, context: Context) -> None:
    record.results = subject.results()[:1]
    record.details["method"] = bench.method(context.settings)
    record.details["telemetry"] = bench.monitor.describe()
    judge(record, silence=context.silence)


def _ratios(a: Result, b: Result) -> Dict[str, Metric]:
    figures = {name: (figures_of(a, name), figures_of(b, name)) for name in METRICS}
    return {name: paired_ratio(*pair) for name, pair in figures.items() if all(pair)}
