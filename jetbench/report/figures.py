"""Numbers as people read them."""

from typing import Optional

from jetbench.record import Facts, Metric

_UNITS = {
    "_per_s": "/s",
    "_s": " s",
    "_ms": " ms",
    "_mib": " MiB",
    "_mhz": " MHz",
    "_mw": " mW",
    "_mj": " mJ",
    "_pct": "%",
    "_c": " C",
}


def number(value: float) -> str:
    """About three significant digits, never with an exponent."""
    size = abs(value)
    decimals = 0 if size >= 100 or size == 0 else 1 if size >= 10 else 2 if size >= 0.1 else 3
    if 0 < size < 0.001:
        return f"{value:.5f}".rstrip("0") if size >= 1e-5 else "0"
    return f"{value:.{decimals}f}"


def unit_of(name: str) -> str:
    return next((unit for suffix, unit in _UNITS.items() if name.endswith(suffix)), "")


def quantity(name: str, value: Optional[float]) -> str:
    """The value with the unit that its name ends in."""
    return "-" if value is None else number(value) + unit_of(name)


def interval(metric: Metric) -> str:
    if metric.low is None or metric.high is None:
        return ""
    return f"{number(metric.low)} to {number(metric.high)}"


def typed_shape(tensor: Facts) -> str:
    """As in float32[?,224,224,3]."""
    if tensor["shape"] is None:
        return f"{tensor['dtype']}[any shape]"
    sizes = ",".join("?" if size is None else str(size) for size in tensor["shape"])
    return f"{tensor['dtype']}[{sizes}]"
