"""Records as one page that needs no network and no scripts."""

from typing import Sequence

from jetbench.errors import InputError
from jetbench.libraries import require_libraries
from jetbench.record import Record


def require_page_libraries() -> None:
    otherwise = "--save the record and run `jetbench report` on another machine"
    require_libraries("A page", ["jinja2"], otherwise)


def render_html(records: Sequence[Record]) -> str:
    if not records:
        raise InputError("Give at least one record to make a page of.")
    require_page_libraries()
    from jetbench.report.html.page import render_page

    return render_page(records)
