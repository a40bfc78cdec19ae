"""The charts, and the section of the report that each belongs to.

A chart is a function from a record to figures, which gives none for a record without its data.
"""

from typing import Callable, List, NamedTuple, Sequence

from jetbench.record import Record
from jetbench.report.blocks import Block
from jetbench.report.html.charts.board_timeline import board_timeline
from jetbench.report.html.charts.choices import (
    accuracy_against_latency,
    candidates,
    power_modes,
    sides,
)
from jetbench.report.html.charts.frames import costly_lines, stacked_frame
from jetbench.report.html.charts.history import fleet, trends
from jetbench.report.html.charts.latency import call_styles, latency_distribution, latency_over_time
from jetbench.report.html.charts.ops import ops
from jetbench.report.html.charts.waterfall import waterfall
from jetbench.report.html.parts import Figure
from jetbench.report.sections.comparison import comparison_blocks
from jetbench.report.sections.history import history_blocks
from jetbench.report.sections.power_modes import power_modes_blocks
from jetbench.report.sections.profile import frame_blocks, lines_blocks
from jetbench.report.sections.results import (
    calls_blocks,
    startup_blocks,
    telemetry_blocks,
    trace_blocks,
)
from jetbench.report.sections.tune import tune_blocks


class Topic(NamedTuple):
    heading: str  # For where the section has no single heading of its own.
    section: Callable[[Record], List[Block]]
    charts: Sequence[Callable[[Record], List[Figure]]]


TOPICS = (
    Topic("Candidates side by side", tune_blocks, [candidates, accuracy_against_latency]),
    Topic("Power modes", power_modes_blocks, [power_modes]),
    Topic("Process by process", comparison_blocks, [sides]),
    Topic("Boards side by side", history_blocks, [fleet]),
    Topic("From run to run", history_blocks, [trends]),
    Topic("A frame", frame_blocks, [stacked_frame]),
    Topic("Costliest lines", lines_blocks, [costly_lines]),
    Topic("Latency", calls_blocks, [latency_distribution, latency_over_time, call_styles]),
    Topic("Ops", trace_blocks, [ops]),
    Topic("Start-up", startup_blocks, [waterfall]),
    Topic("The board during the run", telemetry_blocks, [board_timeline]),
)
