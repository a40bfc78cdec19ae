"""The order of a report: the answer first, then the evidence."""

from typing import Callable, List, Sequence

from jetbench.record import Record
from jetbench.report.blocks import Block
from jetbench.report.sections.answer import answer_blocks, failure_output_blocks
from jetbench.report.sections.checks import (
    machine_blocks,
    neighbour_blocks,
    passed_blocks,
    unchecked_blocks,
)
from jetbench.report.sections.comparison import comparison_blocks
from jetbench.report.sections.fix import fix_blocks
from jetbench.report.sections.history import history_blocks
from jetbench.report.sections.log import log_answer_blocks, log_blocks
from jetbench.report.sections.model import model_blocks
from jetbench.report.sections.next_steps import next_step_blocks
from jetbench.report.sections.power_modes import power_modes_blocks
from jetbench.report.sections.prepare import prepare_blocks
from jetbench.report.sections.profile import frame_blocks, lines_blocks, model_calls_blocks
from jetbench.report.sections.results import (
    calls_blocks,
    startup_blocks,
    telemetry_blocks,
    trace_blocks,
)
from jetbench.report.sections.several import each_model_blocks, several_blocks
from jetbench.report.sections.trtexec import trtexec_blocks
from jetbench.report.sections.tune import tune_blocks

# Each gives no blocks for a record that has nothing of its kind.
_SECTIONS: Sequence[Callable[[Record], List[Block]]] = (
    answer_blocks,
    log_answer_blocks,
    several_blocks,
    tune_blocks,
    prepare_blocks,
    power_modes_blocks,
    fix_blocks,
    comparison_blocks,
    history_blocks,
    frame_blocks,
    lines_blocks,
    model_calls_blocks,
    trtexec_blocks,
    lambda record: list(record.findings),
    failure_output_blocks,
    model_blocks,
    each_model_blocks,
    calls_blocks,
    trace_blocks,
    startup_blocks,
    telemetry_blocks,
    log_blocks,
    machine_blocks,
    neighbour_blocks,
    passed_blocks,
    unchecked_blocks,
    next_step_blocks,
)


def document(record: Record) -> List[Block]:
    return [block for section in _SECTIONS for block in section(record)]
