"""Heat and power at the time of the check. What happens during a run is judged from its samples."""

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.record.types.board import Board
from jetbench.rules.board.wording import where
from jetbench.rules.registry import CannotCheck, Outcome, is_jetson, required, rule

_MARGIN_C = 5  # A load adds this within seconds.
# For a board that hides its limit: the known ones lie between 90 and 99 C.
_COOL_FOR_ANY_C = 85
_HOT_FOR_ANY_C = 95
_FREQUENT_EVENTS_PER_MINUTE = 1
_FEWEST_FREQUENT_EVENTS = 100  # A burst while booting is no trend.
_NANO_LEAST_INPUT_MV = 4750  # 5 V, less the usual tolerance of 5%.


@rule("thermal-throttling", Holds.CHECKUP, when=is_jetson)
def not_throttling(record: Record) -> Outcome:
    """The board is not throttling for heat, nor close to it."""
    board = record.board
    if board.get("throttlers"):
        evidence = f"The kernel is holding clocks down through {', '.join(board['throttlers'])}."
        if "temperatures_c" in board:
            evidence += f" Now {_hottest(board)}."
        return finding("thermal-throttling", evidence, fix=_cooling(board))
    hottest_c = max(required(board)["temperatures_c"].values())
    limit_c = board.get("throttle_temp_c")
    if hottest_c >= (limit_c - _MARGIN_C if limit_c else _HOT_FOR_ANY_C):
        return finding("thermal-throttling", f"Now {_hottest(board)}.", fix=_cooling(board))
    if limit_c is None and hottest_c >= _COOL_FOR_ANY_C:
        raise CannotCheck(f"{_hottest(board)}, and {board['unknown']['throttle_temp_c']}")
    return _hottest(board)


@rule("over-current", Holds.CHECKUP, when=is_jetson)
def no_over_current(record: Record) -> Outcome:
    """The board has not throttled itself for over-current since boot."""
    board = record.board
    counts = {name: n for name, n in required(board)["over_current_events"].items() if n > 0}
    if not counts:
        return "no events since boot"
    total, minutes = sum(counts.values()), board.get("uptime_s", 0) / 60
    listed = ", ".join(f"{name}: {count}" for name, count in sorted(counts.items()))
    since = f"in the {minutes:.0f} minutes since boot" if minutes else "since boot"
    evidence = (
        f"Events {since}: {listed}. The counters do not say when; 'jetbench infer' and "
        "'jetbench watch' count those of one run."
    )
    fix = (
        "It matters only if the count rises while your model runs. Then lighten the load, or try "
        "a power mode with a lower cap. A better fan does not help."
    )
    frequent = minutes and total >= max(
        _FEWEST_FREQUENT_EVENTS, minutes * _FREQUENT_EVENTS_PER_MINUTE
    )
    return finding("over-current", evidence, fix=fix, severity="warning" if frequent else "info")


@rule("weak-power-supply", Holds.CHECKUP)
def input_voltage(record: Record) -> Outcome:
    """A Nano's supply holds its 5 V."""
    if record.board.get("family") != "nano":
        return None
    millivolts = required(record.board)["input_voltage_mv"]
    evidence = f"the input is at {millivolts / 1000:.2f} V"
    if millivolts >= _NANO_LEAST_INPUT_MV:
        return f"{evidence} at the present load"
    evidence = f"Now {evidence}, over 5% below 5 V. More load will lower it further."
    return finding("weak-power-supply", evidence, severity="warning")


def _hottest(board: Board) -> str:
    zone, celsius = max(board["temperatures_c"].items(), key=lambda reading: reading[1])
    limit = board.get("throttle_temp_c")
    return f"{zone} is at {celsius:.1f} C" + (
        f"; throttling starts at {limit:g} C" if limit else ""
    )


def _cooling(board: Board) -> str:
    advice = (
        "Check that a fan is fitted and turns, and that air can flow; or use a lower power mode."
    )
    major = board.get("jetpack_major")
    if major is None:
        return advice
    # Older JetPack 4 releases have no --fan.
    full_speed = "echo 255 | sudo tee /sys/devices/pwm-fan/target_pwm"
    command = full_speed if major <= 4 else "sudo jetson_clocks --fan"
    return f"{advice} To run the fan at full speed{where(board)}:\n    {command}"
