"""Compares two models, interpreters or environments by measuring them now."""

import math
import os
import shlex
from typing import Dict, List, Mapping, NamedTuple, Sequence, Tuple

from jetbench.causes import ranked
from jetbench.comparison.answers import answers_of
from jetbench.comparison.pairs import run_pairs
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
from jetbench.measure.results import needs_a_lone_start
from jetbench.measure.settings import Settings
from jetbench.measure.side_by_side import SideBySide
from jetbench.models import ModelFile
from jetbench.record import Metric, Record, Use, kind_of
from jetbench.record.types.details import Comparison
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
        comparison = measure_sides(sides, question, settings, bench.under(b.python, b.environment))
        try:
            if comparison["ending"] not in ("failed", "interrupted"):
                sides[1].trace()
        except KeyboardInterrupt:
            comparison["ending"] = "interrupted"
    comparison["a"], comparison["b"] = a.label(b), b.label(a)
    for record, side in zip(records, sides):
        if comparison["ending"] == "failed" and side.is_going and not side.readings:
            side.outcome.status, side.outcome.reason = "skipped", "The other side failed."
        record.results = side.results()[:1]
        record.details["method"] = bench.method(settings)
        record.details["telemetry"] = bench.monitor.describe()
    record = comparison_record(records[0], records[1], comparison)
    # What is wrong with A is often what B mends, so A's findings count only if it failed.
    judged = bench.judge(records[1] if sides[0].outcome.status != "failed" else records[0])
    own = bench.judge(record)
    record.findings = ranked([*own.findings, *(f for f in judged.findings if f.fails())])
    record.unchecked, record.silenced = judged.unchecked, [*judged.silenced, *own.silenced]
    record.details.update(
        {"method": judged.details["method"], "telemetry": judged.details["telemetry"]}
    )
    if comparison["ending"] == "interrupted":
        record.details["interrupted"] = True
    return record


def measure_sides(
    sides: Sequence[Measurement], question: Question, settings: Settings, bench: Bench
) -> Comparison:
    """Until the verdict is in, or the clock shows `settings.budget_s`."""
    a, b = sides
    a.title, b.title = "AB"
    until_s = math.inf if settings.runs else settings.budget_s
    side_by_side = SideBySide(bench, settings, str(question.metric), until_s)
    comparison = question.answered(a.outcome.model, b.outcome.model, [], interleaved=True)
    comparison.update({"size_mib": [a.size_mib, b.size_mib], "ending": "failed"})
    for side in sides:
        side.keep_answers()
    # The first import reads the libraries from the disk, and would swamp the interval.
    if is_startup_time(str(question.metric)) and not _warmed_up(sides, side_by_side):
        return comparison
    began_s = bench.clock.elapsed_s
    sequence, comparison["ending"] = run_pairs(
        sides, question, settings, bench.clock, side_by_side.run_round
    )
    pairs, seconds = len(sequence.a), bench.clock.elapsed_s - began_s
    for side in sides:
        del side.readings[pairs:]  # Half a pair is not comparable.
    if comparison["ending"] == "failed" or not pairs:
        return comparison
    old, new = (side.results()[0] for side in sides)
    ratios = {**_ratios(a, b), str(question.metric): sequence.ratio()}
    comparison["matches"] = [match_of(old, new, question, ratios)]
    comparison["alternation"] = side_by_side.facts
    question.add_effort(comparison, seconds / pairs)
    try:
        if comparison["ending"] != "interrupted":
            comparison["answers"] = answers_of(a, b, bench)
    except KeyboardInterrupt:
        comparison["ending"] = "interrupted"
    return comparison


def _warmed_up(sides: Sequence[Measurement], side_by_side: SideBySide) -> bool:
    went_well = side_by_side.run_round(sides, "warm-up")
    side_by_side.facts["rounds_in_turns"] = 0
    for side in sides:
        side.readings.clear()
    return went_well


def _prepared(
    side: Side, variables: Sequence[str], bench: Bench, settings: Settings
) -> Tuple[Record, Measurement]:
    own = bench.under(side.python, side.environment)
    record, effective = own.new_record("compare", side.model), {**os.environ, **side.environment}
    record.stack["environment"].update((n, effective[n]) for n in variables if n in effective)
    return record, Measurement(own, side.model, settings)


def _ratios(a: Measurement, b: Measurement) -> Dict[str, Metric]:
    figures = {name: (_figures(a, name), _figures(b, name)) for name in METRICS}
    return {name: paired_ratio(*pair) for name, pair in figures.items() if min(map(min, pair)) > 0}


def _figures(side: Measurement, name: str) -> List[float]:
    counted = (r for r in side.readings if r.started_alone or not needs_a_lone_start(name))
    return [reading.figures.get(name, 0) for reading in counted]
