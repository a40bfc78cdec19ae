"""Turns the readings of several processes into results."""

import math
from typing import Dict, List, Optional, Sequence

from jetbench.measure.readings import Reading
from jetbench.record import Metric, Result, Use, kind_of
from jetbench.record.types.result import Figures
from jetbench.stats import mean_with_interval


def results_of(outcome: Result, readings: Sequence[Reading]) -> List[Result]:
    """`outcome` names what was measured, and says how it ended."""
    device, batch = (readings[0].device, readings[0].batch) if readings else (None, None)

    def result(variant: str, trials: Sequence[Figures], reason: Optional[str]) -> Result:
        made = Result(outcome.model, variant, device=device, batch=batch or outcome.batch)
        made.status, made.reason = "skipped" if reason else "ok", reason
        made.metrics, made.details = (
            metrics_of(trials),
            {"runs": len(trials), "trials": list(trials)},
        )
        return made

    never_ran = None if readings else "It was interrupted before its first trial ended."
    headline = result(outcome.variant, [each.figures for each in readings], never_ran)
    if outcome.status != "ok":
        headline.status, headline.reason = outcome.status, outcome.reason
    headline.details.update(readings[0].details if readings else {})
    headline.details.update(outcome.details)
    if not readings:
        return [headline]
    headline.details["events"] = [each.events for each in readings]
    if "calls_per_process" in headline.details:
        headline.details["fewest_calls"] = min(r.details["calls_per_process"] for r in readings)
    alone = [each for each in readings if each.started_alone]
    of_lone_starts = metrics_of([each.figures for each in alone]).items()
    headline.metrics.update(each for each in of_lone_starts if needs_a_lone_start(each[0]))
    headline.details["phases"] = _phase_means(alone)
    styles = [
        result(name, [each.styles[name] for each in readings if name in each.styles], None)
        for name in readings[0].styles
    ]
    broken = [result(name, [], error) for name, error in readings[0].style_errors.items()]
    return [headline, *styles, *broken]


def needs_a_lone_start(metric: str) -> bool:
    """Whether another process that starts at the same time would change it."""
    return Use.STARTUP in kind_of(metric).uses and metric != "peak_rss_mib"


def metrics_of(trials: Sequence[Figures]) -> Dict[str, Metric]:
    """A figure that some process lacks is left out, since the rest would be a biased sample."""
    metrics = {}
    for name in trials[0] if trials else ():
        if all(name in trial for trial in trials):
            signed = kind_of(name).signed
            metrics[name] = mean_with_interval(
                [trial[name] for trial in trials],
                lowest=-math.inf if signed else 0,
                highest=100 if name.endswith("_pct") and not signed else math.inf,
            )
    return metrics


def _phase_means(readings: Sequence[Reading]) -> Dict[str, Figures]:
    collected: Dict[str, Dict[str, List[float]]] = {}
    for reading in readings:
        for phase, figures in reading.phases.items():
            for name, value in figures.items():
                collected.setdefault(phase, {}).setdefault(name, []).append(value)
    return {
        phase: {name: sum(values) / len(values) for name, values in figures.items()}
        for phase, figures in collected.items()
    }
