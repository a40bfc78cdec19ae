"""`compare` with its default budget: a model with itself, and with 10% more work."""

import collections
import statistics
import time
from pathlib import Path
from typing import Iterator, List, NamedTuple, Sequence

from benchmarks.support.commands import record_of
from benchmarks.support.heavier import STACK, twins
from benchmarks.support.pairs import Row, verdict

TIMES, LEAST_RIGHT = 20, 18


class Outcome(NamedTuple):
    verdict: str
    ratio: float
    pairs: int
    seconds: float


def run() -> Iterator[Row]:
    for each in list(twins()):
        same = _compared(each.plain, each.plain)
        is_met = _count(same, "same") >= LEAST_RIGHT and not _count(same, "slower")
        target = f"same {LEAST_RIGHT} times, and never slower"
        yield f"{each.name} with itself", _summary(same), verdict(is_met, target)
        more = _compared(each.plain, each.heavier)
        yield (
            f"{each.name} with {each.more:.1%} more work",
            _summary(more),
            verdict(_count(more, "slower") >= LEAST_RIGHT, f"slower {LEAST_RIGHT} times"),
        )


def _compared(a: Path, b: Path) -> List[Outcome]:
    outcomes = []
    for _ in range(TIMES):
        began = time.monotonic()
        record = record_of(STACK, "compare", a, b)
        [match] = record["comparison"]["matches"]
        ratio, pairs = match["metrics"]["latency_p50_ms"]["ratio"]["value"], match["runs"][0]
        outcomes.append(Outcome(record["verdict"], ratio, pairs, time.monotonic() - began))
    return outcomes


def _count(outcomes: Sequence[Outcome], name: str) -> int:
    return sum(each.verdict == name for each in outcomes)


def _summary(outcomes: Sequence[Outcome]) -> str:
    verdicts, ratios, pairs, seconds = zip(*outcomes)
    tally = ", ".join(f"{n} {name}" for name, n in collections.Counter(verdicts).most_common())
    return (
        f"{tally}; ratios {min(ratios):.3f} to {max(ratios):.3f}; "
        f"{statistics.mean(pairs):.1f} pairs and {statistics.mean(seconds):.0f} s on average"
    )
