"""Where the traced time went: by device, and by node."""

import collections
from typing import Dict, List

from jetbench.record import Record, quantity
from jetbench.report.html.charts.results import charted
from jetbench.report.html.parts import Bar, Bars, Figure

_TONES = {"gpu": "good", "cpu": "main"}


def ops(record: Record) -> List[Figure]:
    figures = []
    for result, which in charted(record):
        trace = result.details.get("trace")
        if not (trace and trace["nodes"]):
            continue
        nodes = [
            _bar(f"{n['node']} ({n['op']}, {n['device'].upper()})", n["device"], n["ms"])
            for n in trace["nodes"]
        ]
        total_ms: Dict[str, float] = collections.defaultdict(float)
        for op in trace["ops"]:
            total_ms[op["device"]] += op["ms"]
        devices = [_bar(device.upper(), device, ms) for device, ms in sorted(total_ms.items())]
        placement = [Bars(f"Time by device{which}", devices)] * (len(devices) > 1)
        figures.append(Figure([*placement, Bars(f"Costliest nodes{which}", nodes)]))
    return figures


def _bar(label: str, device: str, ms: float) -> Bar:
    return Bar(label, 0, ms, quantity("_ms", ms), _TONES[device])
