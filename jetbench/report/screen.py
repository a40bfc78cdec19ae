"""A report in one screen: the answer, the findings that matter, and one table."""

from typing import Callable, List, Sequence

from jetbench.record import Finding, Holds, Record, contents_of
from jetbench.report.blocks import Block, Table, Text
from jetbench.report.document import document
from jetbench.report.formats.terminal import fitted, line_count
from jetbench.report.sections import (
    answer,
    checks,
    comparison,
    fix,
    history,
    log,
    model,
    power_modes,
    profile,
    results,
    run,
    several,
    trtexec,
    tune,
)
from jetbench.report.sections.next_steps import next_step_blocks

LINES = 40
_MOST_TITLES = 10
_MEASURED = Holds.STARTUP | Holds.PROGRAM
_REST = Text("--details gives the rest.")
Section = Callable[[Record], List[Block]]

# The first that has something for the record gives its table.
_BEFORE_FINDINGS: Sequence[Section] = (
    tune.tune_table,
    power_modes.power_modes_table,
    comparison.comparison_table,
    run.run_table,
    several.several_table,
    history.history_table,
    profile.profile_table,
    trtexec.trtexec_table,
)
_AFTER_FINDINGS: Sequence[Section] = (
    answer.failure_output_blocks,
    model.model_table,
    results.results_table,
    log.log_table,
    checks.checkup_table,
)


def screen(record: Record) -> List[Block]:
    whole, holds = document(record), contents_of(record)
    before = _first_of(_BEFORE_FINDINGS, record)
    after = [] if before else _first_of(_AFTER_FINDINGS, record)
    top, next_steps = [*whole[:1], *before], next_step_blocks(record)
    findings = _without_repeated_fixes(record.findings)
    if Holds.FIXES in holds:  # Never cut, since each command's risk must stand beside it.
        planned = {step["id"] for step in record.details.get("plan", [])}
        top, findings = fix.fix_blocks(record), [f for f in findings if f.id not in planned]

    def with_table(table: List[Block]) -> List[Block]:
        bottom = [*table, *checks.silenced_blocks(record)]
        room = LINES - line_count([*top, *bottom, _REST, *next_steps])
        return [*top, *_within(room, findings, Holds.LOG_FILE in holds), *bottom]

    blocks = with_table(after)
    has_cut_a_fix = any(each.fails() and each not in blocks for each in findings)
    if has_cut_a_fix and not holds & _MEASURED:  # Then the fixes are the point.
        blocks = with_table([])
    return whole if [*blocks, *next_steps] == whole else [*blocks, _REST, *next_steps]


def _first_of(sections: Sequence[Section], record: Record) -> List[Block]:
    blocks: List[Block] = next(filter(None, (section(record) for section in sections)), [])
    return [fitted(each) if isinstance(each, Table) else each for each in blocks]


def _within(room: int, findings: Sequence[Finding], is_a_log: bool) -> List[Block]:
    """The worst in full, as many more as fit, and a line for each of the others.

    In a log, what is harmless is an answer too.
    """
    shown: List[Block] = []
    for count, found in enumerate(findings, 1):
        fits = line_count([*shown, found, *_titles(findings[count:])]) <= room
        if not (found.fails() or is_a_log) or (shown and not fits):
            break
        shown.append(found)
    return [*shown, *_titles(findings[len(shown) :])]


def _titles(findings: Sequence[Finding]) -> List[Block]:
    lines = [f"{each.severity.upper()} {each.id}: {each.title}" for each in findings[:_MOST_TITLES]]
    more = [each.id for each in findings[_MOST_TITLES:]]
    lines += [f"Also: {', '.join(more)}."] * bool(more)
    return [Text("\n".join(lines))] if lines else []


def _without_repeated_fixes(findings: Sequence[Finding]) -> List[Finding]:
    first_with = {each.fix: each.id for each in reversed(findings)}
    return [
        each
        if first_with[each.fix] == each.id
        else each._replace(fix=f"As for {first_with[each.fix]}.")
        for each in findings
    ]
