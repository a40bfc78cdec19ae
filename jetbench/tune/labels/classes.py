"""A class for each input: from an array, a table, or the folders that the pictures lie in.

Each function raises ValueError with the fault. A label may stand for several numbers, so all
the `numberings` are passed on.
"""

import csv
import io
import os
import re
from collections import Counter
from typing import List, Optional, Sequence, Tuple

from jetbench.compat import Json
from jetbench.models.pictures import is_picture
from jetbench.tune.labels.naming import places_of

_WHOLE = re.compile(r"\d{1,9}(\.0*(e\+00)?)?|\d\.\d+e\+0\d")  # As numpy.savetxt writes them too.
_IS_NO_ROW = re.compile(r"[\s,;]*|# .*|sep=.|```\w*", re.I)
_NO_VALUE = re.compile(r"#.*|n/a|nan|null", re.I)  # With a spreadsheet's errors.
_LABEL_HEADING = re.compile(
    r"(true|gt)?[ _]?(label|class|category|target|y)(e?s|[ _]\w+|id|name)?", re.I
)
_NAME_HEADING = re.compile(r"(file|image|img)?[ _]?(name|path|id)|file|image", re.I)


def from_folders(files: Sequence[str]) -> Optional[Json]:
    folders = [os.path.basename(os.path.dirname(file)) for file in files]
    return _numbered(folders) if len(set(folders)) > 1 else None


def from_array(content: bytes, files: Optional[Sequence[str]]) -> Json:
    import numpy as np

    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except Exception:  # numpy's parser raises many kinds for damage.
        raise ValueError("it is damaged, or holds Python objects; use numpy.save") from None
    array = array.reshape(-1) if array.size == max(array.shape, default=0) else array
    if array.ndim == 2 and array.dtype.kind in "biuf" and ((array != 0).sum(1) == 1).all():
        array = (array != 0).argmax(1)
    if array.ndim != 1:
        raise ValueError(f"its shape is {list(array.shape)}, not a class or a one-hot row an input")
    if array.dtype.kind == "f" and not (array % 1 == 0).all():
        raise ValueError("its values are not whole numbers, so they are no classes")
    values = array.astype(str if array.dtype.kind in "SU" else int)
    return _in_order([str(value) for value in values.tolist()], files)


def from_table(text: str, files: Optional[Sequence[str]]) -> Json:
    """A label a row, alone or with its picture's name, under a heading or not."""
    above, body = _rows(text)
    filled = [n for n in range(len(body[0])) if any(row[n] for row in body)]
    headed = [n for n in filled if any(_LABEL_HEADING.fullmatch(row[n]) for row in above)]
    named = [n for n in filled if is_picture(body[0][n])]
    others = headed or [n for n in filled if n not in named]
    if len(others) != 1 and (headed or len(others) != 2 or named):
        raise ValueError("it is unclear which column has the labels; head that one `label`")
    labels = ["" if _NO_VALUE.fullmatch(row[others[-1]]) else row[others[-1]] for row in body]
    named = named or [n for n in filled if any(_NAME_HEADING.fullmatch(row[n]) for row in above)]
    if not (named and files):
        return _in_order(labels, files)
    places = places_of(files, [row[named[0]] for row in body])
    return _numbered([None if place is None else labels[place] for place in places], labels)


def _rows(text: str) -> Tuple[List[List[str]], List[List[str]]]:
    """The titles and headings, and the rows of labels. All have the same length."""
    lines = [each for each in text.splitlines() if not _IS_NO_ROW.fullmatch(each)]
    if not lines:
        raise ValueError("it is empty")
    naming = (n for n, line in enumerate(lines) if any(map(is_picture, re.split(r'[\s,;"]', line))))
    first = next(naming, None)
    sample = lines[-1 if first is None else first]
    delimiter = next((each for each in "\t;," if each in sample), "," if first is None else " ")
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"it is not CSV ({error})") from None
    width = max(map(len, rows))
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    if first is None:
        first = _rows_of_heading(rows)
    if first >= len(rows):
        raise ValueError("it has a heading and no labels")
    return rows[:first], rows[first:]


def _rows_of_heading(rows: List[List[str]]) -> int:
    """A class may be named like a heading, but it recurs, has siblings, or stands among others."""
    stems = Counter(stem for row in rows for stem in set(map(_stem, row)))
    for end, row in enumerate(rows, 1):
        if any(_is_a_heading(cell) and stems[_stem(cell)] == 1 for cell in row):
            return 0 if set(map(tuple, rows[:end])) & set(map(tuple, rows[end:])) else end
    return 0


def _stem(cell: str) -> str:
    """class_a and class_b share one."""
    return re.sub(r"(?<=[ _]).*", "", cell)


def _is_a_heading(cell: str) -> bool:
    return bool(_LABEL_HEADING.fullmatch(cell) or _NAME_HEADING.fullmatch(cell))


def _in_order(labels: List[str], files: Optional[Sequence[str]]) -> Json:
    if files is not None and len(files) != len(labels):
        raise ValueError(f"it has {len(labels)} labels, and --input has {len(files)} pictures")
    return _numbered(labels)


def _numbered(labels: Sequence[Optional[str]], known: Sequence[str] = ()) -> Json:
    names = sorted(set(filter(None, [*labels, *known])))
    if not names:
        raise ValueError("it has no label in it")
    orders = {
        "classes count from 0 in the sorted order of their names": names,
        "classes count from 0 in the sorted order of their names, whatever their case": sorted(
            names, key=str.lower
        ),
        "classes count from 1 in the sorted order of their names": ["", *names],
    }
    ways = {said: {name: n for n, name in enumerate(order)} for said, order in orders.items()}
    if all(map(_WHOLE.fullmatch, names)):
        shifts = {"": 0, " plus one": 1, " less one": -1}
        numbers = {
            f"a class is its label's number{said}": {name: int(float(name)) + by for name in names}
            for said, by in shifts.items()
        }
        ways = {**numbers, **ways}
    numberings = [
        (said, [way[each] if each else None for each in labels]) for said, way in ways.items()
    ]
    return {"count": len(labels), "numberings": numberings}
