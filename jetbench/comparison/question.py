"""What a comparison asks, and the form of its answer."""

from typing import Dict, List, NamedTuple, Optional, Sequence

from jetbench.errors import InputError
from jetbench.measure.settings import MOST_RUNS
from jetbench.record import Metric, Record, Result, Use, kind_of, names_for
from jetbench.record.differences import changes_among, differences
from jetbench.record.types.details import Comparison, Details, Effort, Match
from jetbench.record.types.history import Change
from jetbench.rules.engine import require_known
from jetbench.stats.ratio import overall_verdict, runs_to_decide, verdict_of

DEFAULT_THRESHOLD_PCT = 5.0
METRICS = names_for(Use.COMPARED, calls_first=True)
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

    def answered(self, a: str, b: str, matches: List[Match], interleaved: bool) -> Comparison:
        return Comparison(
            metric=str(self.metric),
            threshold_pct=self.threshold_pct,
            a=a,
            b=b,
            interleaved=interleaved,
            matches=matches,
        )

    def add_effort(self, comparison: Comparison, seconds_a_run: Optional[float] = None) -> None:
        """What deciding the hardest open match would take, where that can be said."""
        open_ones = [each for each in comparison["matches"] if each["verdict"] == "inconclusive"]
        counts = [
            runs_to_decide(
                Metric(**each["metrics"][comparison["metric"]]["ratio"]),
                min(runs or 0 for runs in each["runs"]),
                self.threshold_pct / 100,
                MOST_RUNS,
            )
            for each in open_ones
        ]
        if counts and all(counts):
            effort = comparison["to_decide"] = Effort(runs=max(filter(None, counts)))
            if seconds_a_run:
                effort["seconds"] = effort["runs"] * seconds_a_run

    def verdict(self, ratio: Metric) -> str:
        verdict = verdict_of(ratio, self.threshold_pct / 100)
        if kind_of(str(self.metric)).more_is_better:
            return {"slower": "faster", "faster": "slower"}.get(verdict, verdict)
        return verdict


def is_startup_time(metric: str) -> bool:
    """Peak memory is not: the calls add to it."""
    return Use.STARTUP in kind_of(metric).uses and metric.endswith("_s")


def match_of(a: Result, b: Result, question: Question, ratios: Dict[str, Metric]) -> Match:
    """One result against its counterpart."""
    return {
        "model": b.model,
        "variant": b.variant,
        "batch": b.batch,
        "verdict": question.verdict(ratios[str(question.metric)]),
        "runs": [len(result.details.get("trials") or []) or None for result in (a, b)],
        "metrics": {
            name: {"a": a.metrics[name].value, "b": b.metrics[name].value, "ratio": ratio.to_dict()}
            for name, ratio in ratios.items()
        },
    }


def comparison_record(a: Record, b: Record, comparison: Comparison) -> Record:
    """The sides' results and what differs, with B's board and stack as the record's own."""
    for side, record in (("A", a), ("B", b)):
        for result in record.results:
            result.details["side"] = side
    details: Details = {
        "verdict": overall_verdict(
            (each["verdict"] for each in comparison["matches"]), "inconclusive"
        ),
        "comparison": comparison,
        "changes": differences(a, b) + _different_work(a.results, b.results),
    }
    results = a.results + b.results
    return Record("compare", board=b.board, stack=b.stack, results=results, details=details)


def input_shapes(result: Result) -> Optional[str]:
    inputs = result.details.get("inputs")
    return ", ".join(sorted(str(each.get("shape")) for each in inputs)) if inputs else None


def _different_work(a: Sequence[Result], b: Sequence[Result]) -> List[Change]:
    if len(a) != 1 or len(b) != 1:
        return []
    old, new = ((each.variant, each.batch, input_shapes(each)) for each in (a[0], b[0]))
    return changes_among(*zip(("variant", "batch size", "input shapes"), old, new))
