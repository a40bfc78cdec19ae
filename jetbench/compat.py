"""What `typing` lacks on Python 3.6. A bare board has no typing_extensions either.

mypy sees the real ones. At run time these keep what record/checking.py needs, on every Python.
"""

from typing import TYPE_CHECKING, Any, Dict

__all__ = ["Json", "Literal", "NotRequired", "TypedDict"]

Json = Dict[str, Any]  # For what has no type of ours: another program's JSON, a worker's messages.

if TYPE_CHECKING:
    from typing_extensions import Literal, NotRequired, TypedDict
else:

    class _Subscript:
        """X[a] gives a class, since List[...] takes nothing else on Python 3.6."""

        def __init__(self, attribute: str) -> None:
            self._attribute = attribute

        def __getitem__(self, argument: Any) -> type:
            return type(self._attribute, (), {self._attribute: argument})

    Literal, NotRequired = _Subscript("words"), _Subscript("optional")

    class TypedDict:
        key_types: Json = {}
        required_keys: frozenset = frozenset()

        def __init_subclass__(cls, total: bool = True) -> None:
            own = vars(cls).get("__annotations__", {})
            types = {key: getattr(kind, "optional", kind) for key, kind in own.items()}
            cls.key_types = {**cls.key_types, **types}
            cls.required_keys |= {key for key in own if total and own[key] is types[key]}

        def __new__(cls, *name_and_keys: Any, **values: Any) -> Any:
            """A subclass gives a plain dict. TypedDict(name, keys) allows keys such as "from"."""
            if cls is TypedDict:
                return type(name_and_keys[0], (cls,), {"__annotations__": name_and_keys[1]})
            return values
