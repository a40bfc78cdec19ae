"""A program's frame as one bar, and its costliest lines."""

from typing import List

from jetbench.record import Record, quantity
from jetbench.record.frames import frame_ms, share
from jetbench.record.types.profile import STAGES
from jetbench.report.html.parts import Bar, Bars, Figure, StackedBar
from jetbench.report.sections.profile import listed_lines

_TONES = dict(zip(STAGES, ("third", "warning", "main", "error", "good", "muted")))


def stacked_frame(record: Record) -> List[Figure]:
    profile = record.details.get("profile")
    if not profile:
        return []
    parts, start = [], 0.0
    for stage in STAGES:
        ms = profile["stages"][stage]
        parts.append(Bar(stage, start, start + ms, quantity("_ms", ms), _TONES[stage]))
        start += ms
    legend = [
        (part.tone, f"{part.label} {share(profile, part.end - part.start):.0%}") for part in parts
    ]
    title = f"A frame of {quantity('_ms', frame_ms(profile))}"
    return [Figure([StackedBar(title, parts)], legend=legend)]


def costly_lines(record: Record) -> List[Figure]:
    profile = record.details.get("profile")
    bars = [
        Bar(
            f"{line['file']}:{line['line']}",
            0,
            line["ms_per_frame"],
            quantity("_ms", line["ms_per_frame"]),
            _TONES[line["stage"]],
        )
        for line in (listed_lines(profile) if profile else [])
    ]
    return (
        [Figure([Bars("Milliseconds a frame, in the colours of the stages", bars)])] if bars else []
    )
