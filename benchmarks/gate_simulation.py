"""The real gate on simulated nights: false alarms, and the smallest slowdown that it catches."""

import math
import random
from typing import List, NamedTuple, Tuple

from benchmarks.support.pairs import Row, verdict
from jetbench.history.baselines import CANDIDATE_NIGHTS, LATEST_NIGHTS
from jetbench.stats.baseline import Past, judge_night
from jetbench.stats.nights import joining, night_of
from jetbench.suite.config import Suite

RUNS = 2000
MOST_FALSE_ALARMS = 0.01
LEAST_CAUGHT = 0.9
_SEED = 1
_OUTLIER_SLOWDOWN = (0.3, 1.0)  # In logarithms: from 35% to 2.7 times.


class Board(NamedTuple):
    process_noise: float = 0.06
    night_noise: float = 0.02
    processes: int = 10
    nights: int = 10
    gates: int = len(Suite().gate)
    drift: float = 0  # The size of a random walk's nightly step.
    outlier_processes: float = 0  # The share of processes that stall.
    outlier_nights: float = 0  # The share of earlier nights that were slow throughout.


BOARDS = {
    "2% between processes, 1% between nights": Board(0.02, 0.01),
    "12% between processes": Board(process_noise=0.12),
    "5% between nights": Board(night_noise=0.05),
    "10% between nights": Board(night_noise=0.10),
    "3 processes": Board(processes=3),
    "1 stored night": Board(nights=1),
    "1 stored night of 1 process": Board(nights=1, processes=1),
    "3 stored nights": Board(nights=3),
    "5 stored nights": Board(nights=5),
    "3 stored nights, 10% between nights": Board(nights=3, night_noise=0.10),
    "30 stored nights": Board(nights=30),
    "30 gated figures": Board(gates=30),
    "drift of 0.5% a night for 30 nights": Board(nights=30, drift=0.005),
    "5% of processes stall": Board(outlier_processes=0.05),
    "10% of earlier nights were slow": Board(outlier_nights=0.1),
}


def run(runs: int = RUNS) -> List[Row]:
    alarms, caught = false_alarms(Board(), runs), share_caught(Board(), 0.2, runs)
    stated = "6% between processes, 2% between nights, 10 processes, 10 nights, 3 figures"
    rows = [
        (
            f"false alarms a run ({stated})",
            f"{alarms:.2%} of {runs}",
            verdict(alarms <= MOST_FALSE_ALARMS, "at most 1%"),
        ),
        (
            "20% slowdowns caught",
            f"{caught:.1%} of {runs}",
            verdict(caught >= LEAST_CAUGHT, "at least 90%"),
        ),
    ]
    for name, board in {"as above": Board(), **BOARDS}.items():
        figures = f"{smallest_caught(board, runs // 4):.0%}; {false_alarms(board, runs):.2%}"
        rows.append((f"smallest slowdown caught 9 times in 10; false alarms: {name}", figures, ""))
    return rows


def false_alarms(board: Board, runs: int) -> float:
    """The figures are independent here, which gives the most false alarms."""
    dice = random.Random(_SEED)
    return (
        sum(any(_is_slower(board, 0, dice) for _ in range(board.gates)) for _ in range(runs)) / runs
    )


def share_caught(board: Board, slowdown: float, runs: int) -> float:
    """When only one of the gated figures slows down."""
    dice = random.Random(_SEED)
    return sum(_is_slower(board, slowdown, dice) for _ in range(runs)) / runs


def smallest_caught(board: Board, runs: int) -> float:
    missed_pct, caught_pct = 0, 256
    while caught_pct - missed_pct > 1:
        middle = (missed_pct + caught_pct) // 2
        if share_caught(board, middle / 100, runs) >= LEAST_CAUGHT:
            caught_pct = middle
        else:
            missed_pct = middle
    return caught_pct / 100 if caught_pct < 256 else math.inf


def _is_slower(board: Board, slowdown: float, dice: random.Random) -> bool:
    past, level = _past(board, dice)
    tonight = level + dice.gauss(0, board.night_noise) + math.log1p(slowdown)
    # Measuring again keeps the night's offset.
    first, again = _processes(board, tonight, dice), _processes(board, tonight, dice)
    judged = judge_night(past, first, [], Suite().threshold, board.gates)
    if judged.wants_more:
        judged = judge_night(past, first, again, Suite().threshold, board.gates)
    return judged.verdict == "slower"


def _past(board: Board, dice: random.Random) -> Tuple[Past, float]:
    nights, level = [], 0.0
    for _ in range(board.nights):
        offset = dice.gauss(0, board.night_noise) + _outlier(board.outlier_nights, dice)
        nights.append(night_of(_processes(board, level + offset, dice)))
        level += dice.gauss(0, board.drift)
    baseline = [nights[index] for index in joining(nights[:CANDIDATE_NIGHTS])]
    return Past(baseline, nights[-LATEST_NIGHTS:]), level


def _processes(board: Board, level: float, dice: random.Random) -> List[float]:
    return [
        math.exp(dice.gauss(level, board.process_noise) + _outlier(board.outlier_processes, dice))
        for _ in range(board.processes)
    ]


def _outlier(share: float, dice: random.Random) -> float:
    return dice.uniform(*_OUTLIER_SLOWDOWN) if share and dice.random() < share else 0
