"""What a comparison asks, and the form of its answer."""

from typing import Dict, List, NamedTuple, Optional, Sequence

from jetbench.errors import InputError
from jetbench.record import Facts, Metric, Record, Result
from jetbench.record.differences import differences
from jetbench.rules.engine import require_known
from jetbench.stats.ratio import verdict_of

DEFAULT_THRESHOLD_PCT = 5.0
STARTUP_METRICS = ("import_s", "load_s", "first_call_s", "ready_s")
METRICS = (
    *("latency_p50_ms", "latency_p90_ms", "latency_p99_ms", "throughput_per_s"),
    *("energy_per_call_mj", *STARTUP_METRICS, "peak_rss_mib"),
)
_WORST_FIRST = ("slower", "inconclusive", "faster", "same")
_MOST_THRESHOLD_PCT = 1000


class Question(NamedTuple):
    """Without a metric, the first of latency and load time that there is decides."""

    metric: Optional[str]
    threshold_pct: float

    def checked(self) -> "Question":
        require_known([] if self.metric is None else [self.metric], METRICS, "metric")
        if not 0 < self.threshold_pct <= _MOST_THRESHOLD_PCT:
            raise InputError(
                f"The threshold must be above 0 and at most {_MOST_THRESHOLD_PCT} percent, "
                f"not {self.threshold_pct:g}."
            )
        return self

    def verdict(self, ratio: Metric) -> str:
        verdict = verdict_of(ratio, self.threshold_pct / 100)
        if self.metric == "throughput_per_s":  # The one metric of which more is better.
            return {"slower": "faster", "faster": "slower"}.get(verdict, verdict)
        return verdict


def figures_of(result: Result, metric: str) -> List[float]:
    """One for each process; none unless every process has one that a ratio can be taken of."""
    figures = [trial.get(metric, 0) for trial in result.details.get("trials") or []]
    return figures if all(figure > 0 for figure in figures) else []


def match_of(a: Result, b: Result, question: Question, ratios: Dict[str, Metric]) -> Facts:
    """One result against its counterpart."""
    return {
        "model": b.model,
        "variant": b.variant,
        "batch": b.batch,
        "verdict": question.verdict(ratios[str(question.metric)]),
        "runs": [len(result.details.get("trials") or []) or None for result in (a, b)],
        "metrics": {
            name: {"a": a.value(name), "b": b.value(name), "ratio": ratio.to_dict()}
            for name, ratio in ratios.items()
        },
    }


def comparison_record(
    a: Record, b: Record, question: Question, matches: Sequence[Facts], how: Facts
) -> Record:
    """The sides' results and what differs, with B's board and stack as the record's own."""
    for side, record in (("A", a), ("B", b)):
        for result in record.results:
            result.details["side"] = side
    verdicts = [match["verdict"] for match in matches]
    details = {
        "verdict": min(verdicts, key=_WORST_FIRST.index, default="inconclusive"),
        "comparison": {**question._asdict(), **how, "matches": list(matches)},
        "changes": differences(a, b) + _different_work(a.results, b.results),
    }
    results = a.results + b.results
    return Record("compare", board=b.board, stack=b.stack, results=results, details=details)


def input_shapes(result: Result) -> Optional[str]:
    inputs = result.details.get("inputs")
    return ", ".join(sorted(str(each.get("shape")) for each in inputs)) if inputs else None


def _different_work(a: Sequence[Result], b: Sequence[Result]) -> List[Facts]:
    if len(a) != 1 or len(b) != 1:
        return []
    old, new = ((each.variant, each.batch, input_shapes(each)) for each in (a[0], b[0]))
    return [
        {"what": what, "before": str(before), "after": str(after)}
        for what, before, after in zip(("variant", "batch size", "input shapes"), old, new)
        if before and after and before != after
    ]
