"""Which of the measured power modes to use."""

from typing import Optional, Sequence

from jetbench.record import Facts


def choose_mode(rows: Sequence[Facts], max_latency_ms: Optional[float]) -> Optional[Facts]:
    """The least energy a call among those fast enough.

    `rows` go from the lowest clocks up, so without a power sensor the first is chosen.
    """
    fast_enough = [
        row
        for row in rows
        if row["status"] == "ok"
        and (max_latency_ms is None or row["latency_p50_ms"] <= max_latency_ms)
    ]
    if any(row["energy_per_call_mj"] is None for row in fast_enough):
        return fast_enough[0]
    return min(fast_enough, key=lambda row: row["energy_per_call_mj"], default=None)
