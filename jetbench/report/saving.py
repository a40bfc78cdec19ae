"""The files that a record can be saved as."""

from typing import Callable, Dict

from jetbench.record import Record
from jetbench.record.files import write_whole
from jetbench.report.document import document
from jetbench.report.formats.junit import render_junit
from jetbench.report.formats.markdown import render_markdown
from jetbench.report.formats.prometheus import render_prometheus
from jetbench.report.html import render_html

# Each takes the record and the level of --fail-on.
RENDERERS: Dict[str, Callable[[Record, str], str]] = {
    "json": lambda record, _: record.to_json(),
    "markdown": lambda r, _: render_markdown(f"jetbench {r.command}, {r.started}", document(r)),
    "junit": render_junit,
    "prometheus": lambda record, _: render_prometheus(record),
    "html": lambda record, _: render_html([record]),
}


def save_as(kind: str, record: Record, path: str, fail_on: str = "error") -> None:
    write_whole(path, RENDERERS[kind](record, fail_on))
