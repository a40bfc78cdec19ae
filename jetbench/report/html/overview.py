"""Several records side by side."""

from typing import List, Sequence

from jetbench.record import Record
from jetbench.record.headlines import GROUP, has_failed
from jetbench.report.blocks import Heading, Table
from jetbench.report.html.charts.results import KEY_METRICS, charted, metric_bars, tell_apart
from jetbench.report.html.parts import Figure, Part

_LONGEST_NAME = 120


def name_of(record: Record) -> str:
    """As in "detector.h5 on Jetson Nano"."""
    models = list(
        dict.fromkeys(result.model for result in record.results if result.variant != GROUP)
    )
    if "profile" in record.details and len(models) == 1:
        models = [record.details["profile"]["frame_starts_at"]["file"]]  # Not the interpreter.
    subject = f"{len(models)} models" if len(models) > 2 else " and ".join(models)
    name = " on ".join(filter(None, [subject, _board(record)])) or f"jetbench {record.command}"
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..."


def overview(records: Sequence[Record]) -> List[Part]:
    rows = [
        [str(number), record.command, name_of(record), record.started, _outcome(record)]
        for number, record in enumerate(records, 1)
    ]
    results = [(n, each) for n, record in enumerate(records, 1) for each, _ in charted(record)]
    names = tell_apart([result for _, result in results])
    labelled = [
        (f"{n}. {', '.join(filter(None, [_board(records[n - 1]), name])) or result.model}", result)
        for (n, result), name in zip(results, names)
    ]
    panels = [bars for name in KEY_METRICS for bars in metric_bars(name, labelled)]
    caption = (
        "These ran at different times, so the intervals leave out what changed in between. "
        "For a verdict, use jetbench compare."
    )
    table = Table(["", "command", "what", "started", "outcome"], rows)
    return [Heading("Side by side"), table, *([Figure(panels, caption)] if panels else [])]


def _board(record: Record) -> str:
    return str(record.details.get("board_id") or record.board.get("name") or "")


def _outcome(record: Record) -> str:
    words = [str(record.details["verdict"])] if record.details.get("verdict") else []
    if has_failed(record):
        words.append("a measurement failed")
    alarms = [found.id for found in record.findings if found.fails()]
    return ", ".join(words + alarms) or "no error or warning"
