"""The units that the names of figures end in, and numbers as people read them."""

from typing import Mapping, NamedTuple, Optional


class Unit(NamedTuple):
    ending: str
    symbol: str  # As it follows a number.
    base_ending: str  # Prometheus wants base units.
    in_base: float
    spellings: Mapping[str, float]  # What a config may write, and how many of this unit each is.


SECONDS = {
    "ms": 0.001,
    **dict.fromkeys(("", "s", "sec", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
}
_MIB = {"mib": 1, "gib": 1024, "mb": 1e6 / 2**20, "gb": 1e9 / 2**20}
_UNITS = (
    Unit("_per_s", "/s", "_per_second", 1, {"/s": 1, "fps": 1}),
    Unit("_s", " s", "_seconds", 1, SECONDS),
    Unit("_ms", " ms", "_seconds", 1e-3, {"ms": 1, "s": 1000, "us": 0.001}),
    Unit("_mib", " MiB", "_bytes", 2**20, _MIB),
    Unit("_mhz", " MHz", "_hertz", 1e6, {"mhz": 1}),
    Unit("_mw", " mW", "_watts", 1e-3, {"mw": 1, "w": 1000}),
    Unit("_mj", " mJ", "_joules", 1e-3, {"mj": 1, "j": 1000}),
    Unit("_pct", "%", "_ratio", 1e-2, {"%": 1}),
    Unit("_c", " C", "_celsius", 1, {"c": 1, "\u00b0c": 1}),
    Unit("", "", "", 1, {}),
)


def unit_of(name: str) -> Unit:
    """By the name alone, so that a later release's metric has one too."""
    return next(unit for unit in _UNITS if name.endswith(unit.ending))


def quantity(name: str, value: Optional[float]) -> str:
    return "-" if value is None else number(value) + unit_of(name).symbol


def number(value: float) -> str:
    """About three significant digits, never with an exponent."""
    size = abs(value)
    decimals = 0 if size >= 100 or size == 0 else 1 if size >= 10 else 2 if size >= 0.1 else 3
    if 0.001 <= size < 0.01:
        return f"{value:.4f}"
    if 0 < size < 0.001:
        return f"{value:.5f}".rstrip("0") if size >= 1e-5 else "0"
    return f"{value:.{decimals}f}"
