"""Has a company's members call their models in short turns, so that all meet the same machine."""

import math
from typing import Dict, List, NamedTuple, Optional

from jetbench.compat import Json
from jetbench.measure.company import Company, Stretch
from jetbench.measure.measurement import Measurement
from jetbench.stats import calls_needed
from jetbench.stats.bursts import is_sharp, levelled
from jetbench.stats.ratio import paired_ratio, verdict_of


class Length(NamedTuple):
    lead_s: float  # Untimed, while caches fill and clocks follow.
    timed_s: float


# A longer one is taken where a model does not settle in the shorter.
LENGTHS = (Length(0.01, 0.015), Length(0.15, 0.2), Length(0.6, 0.6))
_NEEDS_NO_LEAD = 20  # In leads. What a pause costs is lost in a call as long as this.
_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 1000
_TRIAL_ROUNDS = 12  # After these, it is seen whether the bursts are long enough.
_LONGEST_HALF_S = 0.2  # A trial burst has two calls, to show a trend, unless they are this long.
_UNSETTLED = 0.03  # Between the halves of a burst.
_UNLIKE_ITS_OWN_CALLS = 1.4  # Even its quickest burst, against its calls without a pause.
_NOISY = 0.04  # The spread of the rounds' ratios.
_SETTLED = {"tally": "own", "lead_s": LENGTHS[-1].lead_s, "least_s": 0.1, "most_s": 0.1, "calls": 1}
_LEAST_S, _USUAL_S = 1.0, 3.0  # Of each member's timed calls.
_SHARP, _SHARP_SHARE_OF_GAP = 0.004, 0.03
_CALLS = {f"latency_p{percent}_ms": calls_needed(percent) for percent in (90, 99)}
_LONGEST_S = 10.0  # For each member, to make those calls.


class Aim(NamedTuple):
    metric: str
    duration_s: Optional[float]
    fps: Optional[float]
    follows_a_governor: bool  # The load of one sets the clock that the next starts with.
    are_alike: bool = False  # One runtime, on the CPU: a pause costs each about the same.


class Alternated(NamedTuple):
    tally: str
    length: Length
    p50_ms: Dict[Measurement, float]
    is_noisy: bool
    spared_leads: bool


def alternate(company: Company, aim: Aim) -> Alternated:
    """The shortest bursts in which every member settles."""
    for length in LENGTHS[-1:] if aim.fps or aim.follows_a_governor else LENGTHS:
        bursts = _Bursts(company, aim, length)
        if bursts.are_long_enough():
            break
    if aim.are_alike and length == LENGTHS[0] and bursts.is_noisy():
        bursts.spare_long_leads()
    bursts.run(math.inf)
    p50s_ms = dict(zip(company.members, levelled(bursts.rows())))
    return Alternated(bursts.tally, length, p50s_ms, bursts.is_noisy(), bursts.spared_leads())


class _Bursts:
    def __init__(self, company: Company, aim: Aim, length: Length) -> None:
        self._company, self._aim, self._length = company, aim, length
        self.tally = f"bursts of {length.timed_s} s"
        self._of: Dict[Measurement, List[Stretch]] = {each: [] for each in company.members}
        self._rounds, self._trial_rounds = 0, 0
        self._own_s = {each: company.own_call_s(each) for each in company.members}
        trials = list(map(company.trial_of, company.members))
        # Where a process is dear to start, more of its calls are worth their time.
        start_up_s = sum(t.phases["calls"].end - t.started for t in trials)
        self._most_s = max(_USUAL_S * len(trials), start_up_s / 2)

    def run(self, most_rounds: float) -> None:
        """Always in one order, so that every burst follows a pause of the same length."""
        while self._rounds < most_rounds and not self._are_enough():
            for member, stretches in self._of.items():
                stretches.extend(self._company.run({member: self._order(member)}))
            self._rounds += 1

    def rows(self) -> List[List[float]]:
        return [[each.p50_ms for each in row] for row in zip(*self._of.values())]

    def _are_enough(self) -> bool:
        timed_s = min(sum(s.end - s.start for s in stretches) for stretches in self._of.values())
        if self._aim.duration_s:
            return timed_s >= self._aim.duration_s
        calls = min(sum(s.calls for s in stretches) for stretches in self._of.values())
        lacks_calls = calls < _CALLS.get(self._aim.metric, 0) and timed_s < _LONGEST_S
        if self._rounds < _FEWEST_ROUNDS or lacks_calls or timed_s < _LEAST_S:
            return False
        first = next(iter(self._of.values()))
        if first[-1].end - first[0].start >= self._most_s:
            return True
        is_time_to_look = self._rounds % _TRIAL_ROUNDS == 0  # The cores would idle meanwhile.
        return is_time_to_look and is_sharp(self.rows(), _SHARP, _SHARP_SHARE_OF_GAP)

    def are_long_enough(self) -> bool:
        """A doubt gets a second trial, since the board itself may have slowed meanwhile."""
        if self._pass_a_trial():
            return True
        for member in self._of:
            [stretch] = self._company.run({member: _SETTLED})
            self._own_s[member] = stretch.p50_ms / 1000
        return self._pass_a_trial()

    def is_noisy(self) -> bool:
        error = _NOISY / math.sqrt(self._rounds)
        return self._rounds >= _FEWEST_ROUNDS and not is_sharp(
            self.rows(), error, _SHARP_SHARE_OF_GAP
        )

    def spare_long_leads(self) -> None:
        """A lead of a whole call halves the timed calls, and doubles the time between the sides."""
        if min(self._own_s.values()) >= self._length.lead_s:
            self._length = self._length._replace(lead_s=0)
            # From the same moments, so that equal models get equally many calls in a burst.
            self._own_s = {each: ms / 1000 for each, ms in zip(self._of, levelled(self.rows()))}

    def spared_leads(self) -> bool:
        return not self._length.lead_s

    def _pass_a_trial(self) -> bool:
        self._trial_rounds += _TRIAL_ROUNDS
        self.run(self._trial_rounds)
        quick = [each for each in self._of if self._own_s[each] < LENGTHS[-1].lead_s]
        return self._rounds < _FEWEST_ROUNDS or not any(map(self._is_unsettled, quick))

    def _is_unsettled(self, member: Measurement) -> bool:
        stretches = self._of[member]
        trend = paired_ratio([s.late_ms for s in stretches], [s.early_ms for s in stretches], 0.99)
        quickest_s = min(each.p50_ms for each in stretches) / 1000
        return (
            verdict_of(trend, _UNSETTLED) in ("slower", "faster")
            or quickest_s > _UNLIKE_ITS_OWN_CALLS * self._own_s[member]
        )

    def _order(self, member: Measurement) -> Json:
        lead_s, timed_s = self._length
        timed_s, duration_s = max(timed_s, *self._own_s.values()), self._aim.duration_s
        if duration_s:
            timed_s = min(max(timed_s, duration_s / _MOST_ROUNDS), duration_s)
        own_s = self._own_s[member]
        return {
            "tally": self.tally,
            "lead_s": 0 if own_s > _NEEDS_NO_LEAD * lead_s else lead_s,
            "least_s": timed_s - own_s / 2,  # To the nearest whole call.
            "most_s": _LONGEST_HALF_S,
            "calls": 2 if self._rounds < self._trial_rounds else 1,
            "fps": self._aim.fps,
        }
