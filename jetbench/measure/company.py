"""Several workers alive at once, each with its model loaded, calling it when told."""

import contextlib
import statistics
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence

from jetbench.board.memory import room_mib
from jetbench.compat import Json
from jetbench.launch import Trial, Worker, attend
from jetbench.measure.bench import Bench, available_mib
from jetbench.measure.measurement import Measurement
from jetbench.measure.readings import memory_mib

RESERVE_MIB = 250  # Below this a Jetson starts to swap, which would be measured instead.


class Stretch(NamedTuple):
    """What one order gave. `early_ms` and `late_ms` are the medians of its two halves."""

    start: float
    end: float
    calls: int
    p50_ms: float
    early_ms: float
    late_ms: float


class Crowded(Exception):
    """They do not fit in memory together. The message has the figures."""


class Lost(Exception):
    """A member failed. Nothing is noted in its measurement yet."""

    def __init__(self, member: Measurement, trial: Trial) -> None:
        super().__init__(trial.error)
        self.member, self.trial = member, trial


class Company:
    """A context manager."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._open = bench, contextlib.ExitStack()
        self._workers: Dict[Measurement, Worker] = {}
        self._room_mib = room_mib(bench.root)
        self._before_mib = self._lowest_mib = available_mib()

    def __enter__(self) -> "Company":
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @property
    def members(self) -> List[Measurement]:
        return list(self._workers)

    @property
    def memory_drop_mib(self) -> float:
        return self._before_mib - self._lowest_mib

    def trial_of(self, member: Measurement) -> Trial:
        return self._workers[member].trial

    def memory_mib_of(self, member: Measurement) -> float:
        reports = self.trial_of(member).reports
        return memory_mib(reports, reports["device"])

    def own_call_s(self, member: Measurement) -> float:
        """The median of the calls that it made on starting, with no pause between."""
        timings = self.trial_of(member).reports["calls"]["timings"]
        return float(statistics.median(ms for _, ms in timings) / 1000)

    def require_room(self, more_mib: float) -> None:
        needed_mib = more_mib + sum(map(self.memory_mib_of, self._workers))
        if self._room_mib is not None and needed_mib + RESERVE_MIB > self._room_mib:
            raise Crowded(
                f"together they need about {needed_mib:.0f} MiB, and "
                f"{max(0, self._room_mib - RESERVE_MIB):.0f} MiB can be spared"
            )

    def admit(self, member: Measurement, label: str) -> None:
        """Returns with it loaded, warm and stopped. It has had the board to itself."""
        member.get_ready()
        worker = self._open.enter_context(member.start_for_orders(label, self._watch_memory))
        attend([worker])
        failure = worker.trial.failure
        if not failure:
            self._workers[member] = worker
        elif member.falls_back_to_a_session(failure.message):
            self.admit(member, label)
        else:
            raise Lost(member, worker.trial)

    def admit_at_once(self, members: Sequence[Measurement], label: str) -> None:
        """Quicker, for models that have loaded before. Only their calls have the board alone."""
        for member in members:
            member.get_ready()
        for member in members:
            worker = member.start_for_orders(label, self._watch_memory, waits_when_ready=True)
            self._workers[member] = self._open.enter_context(worker)
        self._attend(members)
        for member in members:
            self._tell({member: {}})

    def run(self, orders: Mapping[Measurement, Json]) -> List[Stretch]:
        """These members at the same time, while the others stay stopped."""
        return [Stretch(**reply) for reply in filter(None, self._tell(orders))]

    def dismiss(self) -> None:
        """Their trials are complete after this."""
        for member in self._workers:
            self._tell({member: {}})

    def _tell(self, orders: Mapping[Measurement, Json]) -> List[Optional[Json]]:
        for member, order in orders.items():
            self._workers[member].tell(order, longer_s=order.get("least_s", 0))
        return self._attend(list(orders))

    def _attend(self, members: Sequence[Measurement]) -> List[Optional[Json]]:
        workers = [self._workers[member] for member in members]
        attend(workers)
        for member, worker in zip(members, workers):
            if worker.trial.failure:
                raise Lost(member, worker.trial)
        return [worker.trial.reply for worker in workers]

    def _watch_memory(self, left_mib: float) -> None:
        self._lowest_mib = min(self._lowest_mib, left_mib)
        if self._workers and left_mib < RESERVE_MIB:
            raise Crowded(f"together they left only {left_mib:.0f} MiB available")
