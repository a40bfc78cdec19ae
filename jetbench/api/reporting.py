"""The function that writes records as a page."""

import os
from typing import Iterable, Union

from jetbench.errors import InputError
from jetbench.record import Record
from jetbench.record.files import Path, write_whole
from jetbench.record.reading import read_record
from jetbench.report.html import render_html

Source = Union[Record, Path]


def write_report(records: Union[Source, Iterable[Source]], html: Path) -> None:
    """Write records, or the files that they were saved in, as one self-contained page."""
    sources = [records] if isinstance(records, (Record, str, os.PathLike)) else list(records)
    page = os.fspath(html)
    read = [each if isinstance(each, Record) else _read(os.fspath(each), page) for each in sources]
    try:
        write_whole(page, render_html(read))
    except OSError as error:
        raise InputError(f"The page could not be saved as {page}: {error.strerror}.") from error


def _read(path: str, page: str) -> Record:
    if os.path.realpath(path) == os.path.realpath(page):
        raise InputError(f"The page would replace the record {path}. Name another file for it.")
    return read_record(path)
