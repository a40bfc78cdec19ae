"""Matches the names in a file of labels to the pictures of --input."""

import collections
import os
import unicodedata
from typing import Dict, List, Optional, Sequence, Tuple

from jetbench.models.pictures import is_picture

_ANY_ENDING = "/"  # No name has it.


def places_of(files: Sequence[str], names: Sequence[str]) -> List[Optional[int]]:
    """For each file, the name that shares the longest end of its path. Raises ValueError."""
    by_end: Dict[Tuple[str, ...], List[int]] = collections.defaultdict(list)
    for place, name in enumerate(names):
        for end in _ends(name):
            by_end[end].append(place)
    places: List[Optional[int]] = []
    for file in files:
        found = next(filter(None, map(by_end.get, _ends(file))), [])
        if len(found) > 1:
            raise ValueError(f"it names {os.path.basename(file)} {len(found)} times")
        places.append(found[0] if found else None)
    for place, count in collections.Counter(p for p in places if p is not None).most_common(1):
        if count > 1:
            raise ValueError(f"{names[place]} could be any of {count} inputs; give its folder too")
    if all(place is None for place in places):
        raise ValueError(f"it names none of the inputs, such as {os.path.basename(files[0])}")
    return places


def _ends(path: str) -> List[Tuple[str, ...]]:
    """The longest first, and last the name without its ending."""
    *folders, name = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    whole = [(*folders[start:], name) for start in range(len(folders) + 1)]
    return [*whole, (os.path.splitext(name)[0] if is_picture(name) else name, _ANY_ENDING)]
