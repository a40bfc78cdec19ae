"""Whether a burst measures what calls without a pause do, in the same two processes."""

from pathlib import Path
from typing import Iterator, List, Tuple

from benchmarks.support.heavier import STACK, twins
from benchmarks.support.pairs import Row, ratio_text, ratio_verdict
from benchmarks.support.stacks import python_of
from jetbench.api.bench import bench_of
from jetbench.measure.bursts import LENGTHS
from jetbench.measure.company import Company
from jetbench.measure.measurement import Measurement
from jetbench.runtimes.catalogue import recognise
from jetbench.stats.bursts import levelled

PAIRS, ROUNDS = 8, 100
SETTLED_S = 0.15
LEAST_RATIO, MOST_RATIO = 0.95, 1.05


def run() -> Iterator[Row]:
    (small, large), lead_s = twins(), LENGTHS[0].lead_s
    for each, its_lead_s in ((small, lead_s), (large, lead_s), (large, 0)):
        bursts, settled = zip(*(_p50s_ms(each.plain, its_lead_s) for _ in range(PAIRS)))
        yield (
            f"{each.name}: p50 after {its_lead_s} s of calls / after {SETTLED_S} s",
            ratio_text(bursts, settled, "ms"),
            ratio_verdict(bursts, settled, MOST_RATIO, LEAST_RATIO),
        )


def _p50s_ms(path: Path, lead_s: float) -> Tuple[float, ...]:
    bench, timed_s = bench_of(python_of(STACK)), LENGTHS[0].timed_s
    order = {"tally": "all", "least_s": timed_s / 2, "most_s": timed_s, "calls": 1}
    rows: List[List[float]] = []
    with bench.sampling(), Company(bench) as company:
        for _ in range(2):
            company.admit(Measurement(bench, recognise(str(path)), bench.settings), "")
        for turn in range(ROUNDS):
            first, second = company.members[:: 1 if turn % 2 else -1]
            company.run({second: {**order, "lead_s": lead_s}})  # It takes the caches over.
            stretches = (
                company.run({member: {**order, "lead_s": lead}})
                for member, lead in ((first, lead_s), (second, SETTLED_S))
            )
            rows.append([stretch.p50_ms for [stretch] in stretches])
            company.run({first: {**order, "lead_s": lead_s}})
    return tuple(levelled(rows))
