"""Boards of one kind, side by side."""

from typing import Dict, List

from jetbench.record import Metric, Record
from jetbench.record.metrics import kind_of
from jetbench.record.types.history import FleetRow
from jetbench.report.html.charts.metric_bars import metric_bar
from jetbench.report.html.charts.titles import KEY_METRICS
from jetbench.report.html.parts import Bars, Figure
from jetbench.report.sections.run import series_text


def fleet(record: Record) -> List[Figure]:
    """Odd boards come first, so that a large fleet's page is sure to have room for them."""
    rows_by_title: Dict[str, List[FleetRow]] = {}
    for row in sorted(record.details.get("fleet", ()), key=lambda r: (not r["odd"], -r["value"])):
        title = f"{kind_of(row['metric']).heading}: {series_text(row)}, {row['board_kind']}"
        rows_by_title.setdefault(title, []).append(row)
    return [
        _figure(title, rows)
        for title, rows in rows_by_title.items()
        if rows[0]["odd"] or rows[0]["metric"] in KEY_METRICS
    ]


def _figure(title: str, rows: List[FleetRow]) -> Figure:
    bars = [
        metric_bar(r["board_id"], r["metric"], Metric(r["value"]), "error" if r["odd"] else "main")
        for r in rows
    ]
    return Figure([Bars(title, bars)], legend=[("error", "odd one out")] if rows[0]["odd"] else [])
