"""How the calls' latencies are spread."""

import collections
from typing import List, Sequence

from jetbench.record import Record
from jetbench.record.units import quantity
from jetbench.report.html.axes import value_axis
from jetbench.report.html.charts.titles import charted
from jetbench.report.html.parts import Band, Figure, Plot

_BINS = 30
_QUANTILES = 101


def latency_distribution(record: Record) -> List[Figure]:
    return [
        _figure(result.details["latency_quantiles_ms"], f"Share of calls (%){which}")
        for result, which in charted(record)
        if result.details.get("latency_quantiles_ms")
    ]


def _figure(quantiles: Sequence[float], title: str) -> Figure:
    if len(quantiles) != _QUANTILES:
        raise ValueError(f"{len(quantiles)} quantiles of latency, not {_QUANTILES}")
    # Each stands for a hundredth of the calls. The last, often far out, would squeeze the rest.
    shown = quantiles[:-1]
    x = value_axis(shown, from_zero=False, steps=6)
    width = (x.high - x.low) / _BINS
    shares = collections.Counter(min(int((ms - x.low) / width), _BINS - 1) for ms in shown)
    bands = [
        Band(x.low + n * width, x.low + (n + 0.92) * width, tone="main", top=share)
        for n, share in sorted(shares.items())
    ]
    bands.append(Band(quantiles[50], quantiles[50], "median"))
    plot = Plot(title, x, value_axis(shares.values()), bands=bands, x_title="latency (ms)")
    caption = f"The first process's calls. The slowest took {quantity('_ms', quantiles[-1])}"
    return Figure([plot], caption + (", off the axis." if quantiles[-1] > x.high else "."))
