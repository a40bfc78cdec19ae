"""One process of each of several models: alive together and in bursts, or else in turns."""

import math
import os
from typing import Optional, Sequence

from jetbench.board import read_board
from jetbench.measure.bench import Bench
from jetbench.measure.bursts import Aim, alternate
from jetbench.measure.company import Company, Crowded, Lost
from jetbench.measure.measurement import Measurement
from jetbench.measure.settings import Settings
from jetbench.record import Use, kind_of
from jetbench.record.types.details import Alternation

_ENOUGH_ROUNDS = 8  # To decide on a noisy board.


class SideBySide:
    """`facts` says how the rounds were run.

    If noise needs more of them than end by `until_s` on the clock, later ones start up at once.
    """

    def __init__(
        self, bench: Bench, settings: Settings, metric: str, until_s: float = math.inf
    ) -> None:
        self._until_s, self._starts_at_once = until_s, False
        self.facts = Alternation(rounds_in_bursts=0, rounds_in_turns=0)
        self._bench, self._settings, self._metric = bench, settings, metric
        self._most_alive = math.inf if Use.IN_BURSTS in kind_of(metric).uses else 1
        if settings.cold and self._most_alive > 1:
            self._take_turns(1, "a file that a live process maps cannot be evicted for --cold")

    def run_round(self, going: Sequence[Measurement], label: str) -> bool:
        """Adds a reading to each. If one fails it gives False, and adds none."""
        if 1 < len(going) <= self._most_alive:
            try:
                self._in_bursts(going, label)
            except Crowded as reason:
                was_a_guess = any(each.expected_mib is None for each in going)
                self._take_turns(len(going) - (not was_a_guess), str(reason))
            except Lost as lost:
                if not self._may_be_the_company(lost, going):
                    lost.member.take(lost.trial)
                    return False
                self._take_turns(1, f"{lost.member.title} failed beside the other. {lost}")
            else:
                return True
        return self._in_turns(going, label)

    def _take_turns(self, most_alive: int, why: str) -> None:
        self._most_alive, self.facts["why_turns"] = most_alive, why

    def _in_turns(self, going: Sequence[Measurement], label: str) -> bool:
        for done, each in enumerate(going):
            each.trial(f"{label}, {each.title}")
            if not each.is_going:
                for earlier in going[:done]:  # Part of a round is not comparable.
                    earlier.readings.pop()
                return False
        self.facts["rounds_in_turns"] += len(going) > 1
        return True

    def _in_bursts(self, going: Sequence[Measurement], label: str) -> None:
        began_s = self._bench.clock.elapsed_s
        with Company(self._bench) as company:
            self._admit(going, company, label)
            alternated = alternate(company, self._aim(company))
            company.dismiss()
        for each in going:
            each.take(company.trial_of(each), alternated.tally)
            each.readings[-1].figures["latency_p50_ms"] = alternated.p50_ms[each]
            each.readings[-1] = each.readings[-1]._replace(started_alone=not self._starts_at_once)
        if self._starts_at_once:
            self.facts["rounds_started_at_once"] = self.facts.get("rounds_started_at_once", 0) + 1
        elif alternated.is_noisy and not self.facts["rounds_in_bursts"]:
            round_s = self._bench.clock.elapsed_s - began_s
            is_short = began_s + _ENOUGH_ROUNDS * round_s > self._until_s
            has_cores = len(os.sched_getaffinity(0)) >= len(going)
            self._starts_at_once = is_short and has_cores and not _uses_a_gpu(company)
        if alternated.spared_leads:
            self.facts["rounds_without_leads"] = self.facts.get("rounds_without_leads", 0) + 1
        self.facts["rounds_in_bursts"] += 1
        self.facts["burst_s"] = max(self.facts.get("burst_s", 0), sum(alternated.length))

    def _admit(self, going: Sequence[Measurement], company: Company, label: str) -> None:
        for done, each in enumerate(going):
            company.require_room(sum(_expected_mib(later, company) for later in going[done:]))
            if self._starts_at_once:
                company.admit_at_once(going, label)
                return
            company.admit(each, f"{label}, {each.title}")

    def _aim(self, company: Company) -> Aim:
        uses_a_gpu = _uses_a_gpu(company)
        return Aim(
            self._metric,
            self._settings.duration_s,
            self._settings.fps,
            follows_a_governor=uses_a_gpu and not read_board(self._bench.root).get("clocks_pinned"),
            are_alike=not uses_a_gpu and len({m.outcome.variant for m in company.members}) == 1,
        )

    def _may_be_the_company(self, lost: Lost, going: Sequence[Measurement]) -> bool:
        """A GPU may lack the memory for two, or take one process alone. Turns will tell."""
        assert lost.trial.failure
        kind = lost.trial.failure.kind
        was_alone = lost.member is going[0] and not self._starts_at_once
        if was_alone and "orders" not in (lost.trial.current_phase, *lost.trial.phases):
            return False
        is_untried = not self.facts["rounds_in_bursts"]
        return kind == "oom-kill" or (is_untried and kind in ("error", "crash"))


def _uses_a_gpu(company: Company) -> bool:
    return any(company.trial_of(each).reports["device"] == "gpu" for each in company.members)


def _expected_mib(newcomer: Measurement, company: Company) -> float:
    """Until it has run, as much as a member, or less as its file is smaller."""
    known: Optional[float] = newcomer.expected_mib
    if known is not None or not company.members:
        return known or 0
    member = company.members[0]
    return company.memory_mib_of(member) * min(1, newcomer.size_mib / (member.size_mib or 1))
