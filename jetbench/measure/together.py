"""Times several models while all of them run, and each alone in the same process."""

from typing import Dict, List, NamedTuple, Optional, Sequence

from jetbench.compat import Json
from jetbench.measure.bench import Bench
from jetbench.measure.company import Company, Crowded, Lost, Stretch
from jetbench.measure.measurement import Measurement
from jetbench.measure.readings import read_trial
from jetbench.measure.results import metrics_of
from jetbench.measure.rounds import Rounds, repeat_rounds
from jetbench.measure.settings import Settings
from jetbench.measure.timing import MOST_CALLING_RUNS
from jetbench.models import ModelFile
from jetbench.record import Result, Use, kind_of
from jetbench.record.headlines import ALONE, GROUP, TOGETHER
from jetbench.record.types.result import Figures
from jetbench.stats.ratio import paired_ratio
from jetbench.telemetry import MIN_POWER_WINDOW_S

MOST_MEMBERS = 16
_STRETCHES = 3  # Together. Each model runs alone before and after each, so that drift cancels.
_TOGETHER_S, _ALONE_S = MIN_POWER_WINDOW_S + 0.2, 0.7
_LEAD_S = 0.4  # Untimed, while the clocks follow the load.
_FEWEST_BEATS = 6  # Calls or frames of the slowest member.


class Member(NamedTuple):
    name: str
    model: ModelFile
    settings: Settings


class GroupTiming:
    """As `Timing`. `settings` has the runs, the budget and the duration of the whole."""

    def __init__(
        self, bench: Bench, name: str, members: Sequence[Member], settings: Settings
    ) -> None:
        self._bench, self._settings, self._whole = bench, settings, Result(name, GROUP)
        self._trials: List[Figures] = []
        self._fps: Dict[Measurement, Optional[float]] = {}
        for member in members:
            each = Measurement(bench, member.model, member.settings._replace(call_styles=False))
            each.title = each.outcome.model = member.name
            each.outcome.variant, self._fps[each] = TOGETHER, member.settings.fps
        self.measurements = list(self._fps)

    @property
    def is_untouched(self) -> bool:
        return self._whole.status == "ok" and not self._trials

    def run(self) -> None:
        until_s = self._bench.clock.elapsed_s + self._settings.budget_s
        self._repeat(Rounds(self._settings.runs, 1, MOST_CALLING_RUNS, until_s), "round")

    def run_again(self) -> None:
        for outcome in (self._whole, *(each.outcome for each in self.measurements)):
            outcome.details["first_runs"] = len(self._trials)
        self._repeat(Rounds(len(self._trials)), "measuring again, round")

    def results(self) -> List[Result]:
        """Each member in company and alone, and then the whole."""
        results, whole = [], self._whole
        for each in self.measurements:
            if each.is_going and not each.readings and whole.status != "ok":
                each.outcome.status, each.outcome.reason = "skipped", "Its group did not run."
            together, *alone = each.results()
            for own in alone:
                before, after = (r.trial_figures("latency_p50_ms") for r in (own, together))
                together.metrics["slowdown"] = paired_ratio(before, after)
            results += [together, *alone]
        if self.is_untouched:
            whole.status, whole.reason = "skipped", "It was interrupted before a round had ended."
        whole.metrics = metrics_of(self._trials)
        whole.details.update({"runs": len(self._trials), "trials": list(self._trials)})
        return [*results, whole]

    def _repeat(self, rounds: Rounds, label: str) -> None:
        def run_round(members: Sequence[Measurement], number: str) -> Optional[str]:
            try:
                self._run_round(members, f"{label} {number}")
            except Crowded as why:
                self._whole.reason = f"The models do not fit in memory: {why}."
            except Lost as lost:
                lost.member.take(lost.trial)
                self._whole.reason = f"{lost.member.title} failed."
            else:
                return None
            self._whole.status = "failed"
            return "failed"

        repeat_rounds(self.measurements, rounds, self._bench.clock, run_round)

    def _run_round(self, members: Sequence[Measurement], label: str) -> None:
        with Company(self._bench) as company:
            for each in members:
                company.admit(each, f"{label}, {each.title}")
                company.require_room(0)
            beats_s = {
                each: max(company.own_call_s(each), 1 / (self._fps[each] or float("inf")))
                for each in members
            }
            self._each_alone(company, beats_s)
            seconds = self._settings.duration_s or max(
                _TOGETHER_S, _FEWEST_BEATS * max(beats_s.values())
            )
            for _ in range(1 if self._settings.duration_s else _STRETCHES):
                stretches = company.run({m: self._order(m, TOGETHER, seconds) for m in members})
                self._each_alone(company, beats_s)
            company.dismiss()
        for each in members:
            self._take(each, company)
        self._trials.append(self._figures_of_the_whole(company, stretches))

    def _each_alone(self, company: Company, beats_s: Dict[Measurement, float]) -> None:
        for each, beat_s in beats_s.items():
            seconds = max(_ALONE_S, _FEWEST_BEATS * beat_s / 2)
            seconds = min(seconds, self._settings.duration_s or seconds)
            company.run({each: self._order(each, ALONE, seconds)})

    def _order(self, member: Measurement, tally: str, seconds: float) -> Json:
        plan = {"least_s": seconds, "most_s": seconds, "calls": 1, "fps": self._fps[member]}
        return {**plan, "tally": tally, "lead_s": min(_LEAD_S, seconds)}

    def _take(self, member: Measurement, company: Company) -> None:
        """In company, the board's figures are those of the whole."""
        trial, bench = company.trial_of(member), self._bench
        member.take(trial, TOGETHER)
        figures, styles = member.readings[-1][:2]
        styles[ALONE] = read_trial(trial, bench.monitor, bench.idle_power_mw, ALONE).figures
        for name in [n for n in figures if Use.SAMPLED in kind_of(n).uses or n.endswith("_mj")]:
            del figures[name]

    def _figures_of_the_whole(self, company: Company, stretches: Sequence[Stretch]) -> Figures:
        """The board's are those of the last stretch, when it is warmest."""
        monitor = self._bench.monitor
        window = min(each.start for each in stretches), max(each.end for each in stretches)
        figures = {**monitor.summary(*window), "memory_drop_mib": company.memory_drop_mib}
        for name in ("peak_rss_mib", "cpu_cores"):
            figures[name] = sum(each.readings[-1].figures[name] for each in self.measurements)
        power_mw = monitor.steady_power_mw(*window)
        return figures if power_mw is None else {**figures, "power_mw": power_mw}
