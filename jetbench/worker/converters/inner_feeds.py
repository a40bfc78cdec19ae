"""The reference's samples as an ONNX form takes them."""

from typing import Any, Dict, Iterator

from ..runtimes.base import Arrays
from ..runtimes.samples import each_sample


def inner_feeds(form: Dict[str, Any], path: str) -> Iterator[Arrays]:
    casts = form["settings"].get("casts_inputs")
    for feed in each_sample(path):
        yield {
            form["inputs"][name]: array.astype("float32") if casts and _is_narrow(array) else array
            for name, array in feed.items()
        }


def kept_settings(form: Dict[str, Any]) -> Dict[str, Any]:
    """Those that a form made from this one needs too."""
    return {"casts_inputs": True} if form["settings"].get("casts_inputs") else {}


def _is_narrow(array: Any) -> bool:
    return bool(array.dtype.kind in "iu" and array.itemsize <= 2)
