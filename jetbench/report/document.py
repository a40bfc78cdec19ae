"""The order of a report: the answer first, then the evidence."""

from typing import Callable, List, Sequence

from jetbench.record import Record
from jetbench.report.answer_section import answer_blocks, failure_output_blocks
from jetbench.report.blocks import Block
from jetbench.report.checks_section import machine_blocks, passed_blocks, unchecked_blocks
from jetbench.report.comparison_section import comparison_blocks
from jetbench.report.fix_section import fix_blocks
from jetbench.report.history_section import history_blocks
from jetbench.report.log_section import log_blocks
from jetbench.report.model_section import model_blocks
from jetbench.report.power_modes_section import power_modes_blocks
from jetbench.report.results_section import (
    calls_blocks,
    startup_blocks,
    telemetry_blocks,
    trace_blocks,
)
from jetbench.report.run_section import run_figure_blocks
from jetbench.report.tune_section import tune_blocks


def _finding_blocks(record: Record) -> List[Block]:
    return list(record.findings)


# Each gives no blocks for a record that has nothing of its kind.
_SECTIONS: Sequence[Callable[[Record], List[Block]]] = (
    answer_blocks,
    tune_blocks,
    power_modes_blocks,
    fix_blocks,
    comparison_blocks,
    history_blocks,
    _finding_blocks,
    failure_output_blocks,
    model_blocks,
    run_figure_blocks,
    calls_blocks,
    trace_blocks,
    startup_blocks,
    telemetry_blocks,
    log_blocks,
    machine_blocks,
    passed_blocks,
    unchecked_blocks,
)


def document(record: Record) -> List[Block]:
    return [block for section in _SECTIONS for block in section(record)]
