"""Where the traced time went: by device, and by node."""

from typing import List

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
            _bar(
                f"{node['node']} ({node['op']}, {node['device'].upper()})",
                node["device"],
                node["ms"],
            )
            for node in trace["nodes"]
        ]
        devices = [
            _bar(
                device.upper(),
                device,
                sum(op["ms"] for op in trace["ops"] if op["device"] == device),
            )
            for device in sorted({op["device"] for op in trace["ops"]})
        ]
        placement = [Bars(f"Time by device{which}", devices)] * (len(devices) > 1)
        figures.append(Figure([*placement, Bars(f"Costliest nodes{which}", nodes)]))
    return figures


def _bar(label: str, device: str, ms: float) -> Bar:
    return Bar(label, 0, ms, quantity("_ms", ms), _TONES[device])
