"""Processes with a known truth and a virtual clock, for the real loop of a comparison."""

import collections
import math
import random
from types import SimpleNamespace

from jetbench.comparison.pairs import run_pairs
from jetbench.comparison.question import Question
from jetbench.measure.settings import Settings
from jetbench.stats.ratio import verdict_of

THRESHOLD = 0.05


class Machine:
    """Each process takes a second. `drift` slows each one down against the one before."""

    def __init__(self, chooser, noise=0.06, drift=0.0, outliers=0.0, interrupt_at=None):
        self.elapsed_s, self.expected_s, self.order = 0.0, None, ""
        self._chooser, self._noise, self._drift = chooser, noise, drift
        self._outliers, self._interrupt_at = outliers, interrupt_at

    def compare(self, ratio, **settings):
        sides = [self._side("A", 1.0), self._side("B", ratio)]
        question = Question("load_s", 100 * THRESHOLD)
        return run_pairs(sides, question, Settings(**settings), self, _in_turns)

    def _side(self, name, truth):
        readings = []

        def trial(label):
            if self.elapsed_s == self._interrupt_at:
                raise KeyboardInterrupt
            self.elapsed_s += 1
            self.order += name
            log = self._chooser.gauss(self._drift * self.elapsed_s, self._noise)
            spike = 2 if self._chooser.random() < self._outliers else 1
            readings.append(SimpleNamespace(figures={"load_s": truth * spike * math.exp(log)}))

        return SimpleNamespace(trial=trial, readings=readings, is_going=True)


def _in_turns(sides, label):
    for side in sides:
        side.trial(label)
    return True


def shares(ratio, times, budget_s=1000, **machine):
    """How often each verdict came, and "covered": how often the interval held the truth."""
    chooser, counts = random.Random(0), collections.Counter()
    for _ in range(times):
        sequence, _ = Machine(chooser, **machine).compare(ratio, budget_s=budget_s)
        found = sequence.ratio()
        counts.update({verdict_of(found, THRESHOLD): 1, "pairs": len(sequence.a)})
        counts["covered"] += found.low <= ratio <= found.high
    return collections.defaultdict(float, {name: count / times for name, count in counts.items()})
