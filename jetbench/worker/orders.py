"""Calls a loaded model for a stretch whenever the parent says, so that others can run between."""

import statistics
import time
from typing import Any, Dict, List

from .calls import Tally
from .channel import Channel
from .runtimes.base import Arrays, Call


def follow_orders(call: Call, feeds: List[Arrays], channel: Channel) -> Dict[str, Any]:
    """Until an empty order. Gives the summary of each tally that the orders named.

    An order is a plan of calls, with its `tally` and the `lead_s` of untimed calls before it.
    """
    tallies: Dict[str, Tally] = {}
    order = channel.wait()
    while order:
        if order["tally"] not in tallies:
            tallies[order["tally"]] = Tally(call, feeds)
        if order["lead_s"]:
            Tally(call, feeds).add_stretch({**order, "least_s": order["lead_s"], "calls": 1})
        start = time.monotonic()
        latencies = tallies[order["tally"]].add_stretch(order)
        end, half = time.monotonic(), max(1, len(latencies) // 2)
        order = channel.wait(
            start=start,
            end=end,
            calls=len(latencies),
            p50_ms=statistics.median(latencies),
            early_ms=statistics.median(latencies[:half]),
            late_ms=statistics.median(latencies[-half:]),
        )
    return {name: tally.summary() for name, tally in tallies.items()}
