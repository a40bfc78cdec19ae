"""Fills the templates, within the page's size."""

import contextlib
import os
import re
from typing import Any, Iterator, List, Sequence

import jinja2
from markupsafe import Markup

from jetbench.errors import InputError
from jetbench.record import SEVERITIES, Record, quantity
from jetbench.record.headlines import has_failed
from jetbench.report.blocks import Heading
from jetbench.report.html.drawing import draw_bars, draw_plot
from jetbench.report.html.outline import outline
from jetbench.report.html.overview import name_of, overview
from jetbench.report.html.parts import ODD_DETAILS, Part
from jetbench.report.html.thinning import MOST_ROOM, thinned
from jetbench.report.text import one_line, prose_and_code
from jetbench.version import __version__

# With the style sheet and the links, these stay under 2 MB.
_RECORDS_BYTES = 1_500_000
_OVERVIEW_BYTES = 300_000
_MOST_RECORDS_IN_FULL = 50
_FIGURE = re.compile(r"[-+]?\d[\d.,]*\s?[\w/%]{0,5}( to [-\d.]+)?|-|")


def render_page(records: Sequence[Record]) -> str:
    templates = _templates()
    body = templates.get_template("parts.html")
    shown, left = [], _RECORDS_BYTES
    for number, record in enumerate(records[:_MOST_RECORDS_IN_FULL], 1):
        with _naming_faults_of(f"Record {number} ({record.command}, {record.started})"):
            html = _fitted(body, outline(record), _RECORDS_BYTES)
        left -= _size(html)
        if left < 0:
            break
        name = name_of(record)
        shown.append({"record": record, "name": name, "tone": _tone(record), "html": html})
    with _naming_faults_of("One of the records"):
        side_by_side = _fitted(body, overview(records), _OVERVIEW_BYTES) if records[1:] else ""
    page = templates.get_template("page.html")
    return page.render(shown=shown, count=len(records), overview=side_by_side, version=__version__)


@contextlib.contextmanager
def _naming_faults_of(what: str) -> Iterator[None]:
    try:
        yield
    except ODD_DETAILS as error:
        raise InputError(
            f"{what} cannot be shown, since a detail is missing or of the wrong type: {error!r}."
        ) from error


def _fitted(body: jinja2.Template, parts: Sequence[Part], most_bytes: int) -> Markup:
    room = MOST_ROOM
    while True:
        chunks, size = [], 0
        for chunk in body.generate(sections=_sections(thinned(parts, room))):
            chunks.append(chunk)
            size += _size(chunk)
            if size > most_bytes:
                break
        else:
            return Markup("".join(chunks))
        room //= 2


def _size(html: str) -> int:
    return len(html.encode(errors="backslashreplace"))


def _sections(parts: Sequence[Part]) -> List[List[Part]]:
    """The first is the answer, and each of the others starts with its heading."""
    sections: List[List[Part]] = [[]]
    for part in parts:
        if isinstance(part, Heading):
            sections.append([])
        sections[-1].append(part)
    return sections


def _tone(record: Record) -> str:
    if has_failed(record) or record.details.get("verdict") == "slower":
        return "error"
    severities = {finding.severity for finding in record.findings}
    return next((level for level in SEVERITIES[:2] if level in severities), "main")


def _figure_columns(rows: Sequence[Sequence[str]]) -> List[int]:
    return [n for n, cells in enumerate(zip(*rows)) if n and all(map(_FIGURE.fullmatch, cells))]


def _printable(value: Any) -> Any:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return one_line(value) if is_plain_text else value


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
        autoescape=True,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        kind=lambda part: type(part).__name__,
        prose_and_code=prose_and_code,
        figure_columns=_figure_columns,
        seconds=lambda value: quantity("_s", value),
        draw_plot=draw_plot,
        draw_bars=draw_bars,
    )
    return templates
