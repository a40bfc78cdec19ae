"""Records as one page that needs no network and no scripts."""

from typing import Sequence

from jetbench.errors import InputError
from jetbench.record import Record


def render_html(records: Sequence[Record]) -> str:
    if not records:
        raise InputError("Give at least one record to make a page of.")
    try:
        from jetbench.report.html.page import render_page
    except ImportError as error:  # The doctor runs from a bare clone, which has neither.
        raise InputError(
            f"A page needs Jinja2 and pygal ({error}). Install jetbench with pip, or --save the "
            "record and run `jetbench report` on another machine."
        ) from error
    return render_page(records)
