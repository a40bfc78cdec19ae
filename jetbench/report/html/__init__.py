"""Records as one page that needs no network and no scripts."""

import importlib.util
from typing import Sequence

from jetbench.errors import InputError
from jetbench.record import Record


def require_page_libraries() -> None:
    """The doctor runs from a bare clone, which has neither."""
    if not all(map(importlib.util.find_spec, ("jinja2", "pygal"))):
        raise InputError(
            "A page needs Jinja2 and pygal. Install jetbench with pip, or --save the record and "
            "run `jetbench report` on another machine."
        )


def render_html(records: Sequence[Record]) -> str:
    if not records:
        raise InputError("Give at least one record to make a page of.")
    require_page_libraries()
    from jetbench.report.html.page import render_page

    return render_page(records)
