"""Remembers something about the program's objects, without changing them or keeping them alive."""

import contextlib
import weakref
from typing import Any, Dict, Generic, Optional, TypeVar

Tag = TypeVar("Tag")


class Tags(Generic[Tag]):
    def __init__(self) -> None:
        self._by_id: Dict[int, Tag] = {}

    def put(self, thing: Any, tag: Tag) -> None:
        if id(thing) not in self._by_id:
            with contextlib.suppress(TypeError):  # Some native objects cannot say when they go.
                weakref.finalize(thing, self._by_id.pop, id(thing), None).atexit = False
        self._by_id[id(thing)] = tag

    def of(self, thing: Any) -> Optional[Tag]:
        return self._by_id.get(id(thing))
