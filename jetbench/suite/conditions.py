"""Whether the board is fit to be measured: its state, its heat, and who else uses it."""

import os
import time
from typing import List

from jetbench.board.sensors.thermal import read_temperatures
from jetbench.measure.bench import Bench
from jetbench.record.types.board import Board
from jetbench.suite.config import BoardState, Suite

_LONGEST_COOLING_S = 300
_LOOK_EVERY_S = 0.2
_GPU_WINDOW_S = 1


def unmet_state(board: Board, wanted: BoardState) -> List[str]:
    """A sentence for each requirement that is not known to be met."""
    unmet = []

    def lacking(fact: str) -> str:
        return f"it cannot be read ({board['unknown'].get(fact, 'this is not a Jetson')})"

    mode, pinned = board.get("power_mode"), board.get("clocks_pinned")
    names = (str(mode["id"]), mode["name"].lower()) if mode else ()
    if wanted.power_mode is not None and str(wanted.power_mode).lower() not in names:
        found = f"it is {mode['name']} (mode {mode['id']})" if mode else lacking("power_mode")
        unmet.append(f"The power mode must be {wanted.power_mode}, and {found}.")
    if wanted.clocks_pinned not in (None, pinned):
        found = lacking("clocks_pinned") if pinned is None else f"they are{' not' * (not pinned)}"
        unmet.append(
            f"The clocks must{' not' * (not wanted.clocks_pinned)} be pinned, and {found}."
        )
    return unmet


def cool_down(suite: Suite, bench: Bench) -> List[str]:
    """Rest, or wait for a temperature. Says so if that was not reached."""
    if suite.cool_below is None:
        _rest(bench, suite.cool_down or 0, "cooling down")
        return []
    most_s = _LONGEST_COOLING_S if suite.cool_down is None else suite.cool_down
    give_up = time.monotonic() + most_s
    while True:
        hottest = max(read_temperatures(bench.root).values(), default=None)
        if hottest is None:
            return [f"No sensor gives a temperature to hold against {suite.cool_below:g} C."]
        if hottest < suite.cool_below:
            return []
        if time.monotonic() >= give_up:
            return [
                f"After {most_s:g} s it was at {hottest:.1f} C, not below {suite.cool_below:g} C."
            ]
        _rest(bench, _LOOK_EVERY_S, f"cooling down from {hottest:.0f} C")


def gpu_in_use(bench: Bench, busy_above: float) -> List[str]:
    """Asked while no worker runs: the load does not say whose it is."""
    start = time.monotonic()
    _rest(bench, _GPU_WINDOW_S, "looking at the idle board")
    load_pct = bench.monitor.summary(start, time.monotonic()).get("gpu_load_pct", 0)
    if load_pct > 100 * busy_above:
        return [f"Another program kept the GPU {load_pct:.0f}% busy."]
    return []


def cpu_in_use(bench: Bench, since: float, busy_above: float) -> List[str]:
    others = bench.monitor.events(since, time.monotonic()).get("busy_processes", [])
    share = min(1, sum(other["cpu_pct"] for other in others) / 100 / (os.cpu_count() or 1))
    if share > busy_above:
        return [f"{', '.join(other['name'] for other in others)} took {share:.0%} of the CPU."]
    return []


def _rest(bench: Bench, seconds: float, activity: str) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        bench.clock.show(activity)
        time.sleep(min(seconds, _LOOK_EVERY_S))
