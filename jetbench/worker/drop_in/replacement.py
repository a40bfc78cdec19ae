"""The tuned model, and what is known of its original: the key `original` of tuned.json."""

import contextlib
import functools
import hashlib
import os
from _thread import RLock, _local
from typing import Any, Callable, Dict, Iterator, Optional, TypeVar

Arrays = Dict[str, Any]
Report = Callable[[str, str], None]  # What happened, and why.
Answer = TypeVar("Answer")

_LONGEST_REASON = 200


class CannotServe(Exception):
    """This call is the original's; the message says why."""


class _Thread(_local):
    is_inside = False  # The folder may hold the original itself, which is not to be replaced.


class Replacement:
    def __init__(self, manifest: Dict[str, Any], load: Callable[[], Any], report: Report) -> None:
        self.original, self.report = manifest["original"], report
        self.shapes = {
            each["name"]: each.get("accepts", each["shape"]) for each in manifest["inputs"]
        }
        self._load = load
        self._model: Optional[Callable[[Arrays], Arrays]] = None
        self._pid = 0
        self._lock = RLock()  # TFLite and TensorRT take one call at a time.
        self._thread = _Thread()

    def takes_over(self, source: Any) -> bool:
        """Whether this path or content is the original, and the tuned model has loaded."""
        if self._thread.is_inside or not self._is_original(source):
            return False
        try:
            self._loaded()
        except Exception as error:
            self.report("passed over", f"the folder did not load ({_gist(error)})")
            return False
        self.report("replaced", "")
        return True

    def _is_original(self, source: Any) -> bool:
        sizes, digest = self.original["file_sizes"], hashlib.sha256()
        if isinstance(source, bytes):
            return hashlib.sha256(source).hexdigest() == self.original["sha256"]
        if not isinstance(source, (str, os.PathLike)):
            return False
        paths = {os.path.join(source, name) if name else source: sizes[name] for name in sizes}
        with contextlib.suppress(OSError):
            for path, size in paths.items():
                with open(path, "rb") as file:
                    if os.path.getsize(path) == size:
                        for block in iter(functools.partial(file.read, 2**20), b""):
                            digest.update(block)
        is_original = digest.hexdigest() == self.original["sha256"]
        if not is_original and os.path.basename(os.path.abspath(source)) == self.original["name"]:
            self.report(
                "passed over", f"{source} is not the model that was tuned: its digest differs"
            )
        return bool(is_original)

    @contextlib.contextmanager
    def inside(self) -> Iterator[None]:
        was_inside, self._thread.is_inside = self._thread.is_inside, True
        try:
            yield
        finally:
            self._thread.is_inside = was_inside

    def _loaded(self) -> Callable[[Arrays], Arrays]:
        """Again after a fork, which a runtime's threads do not survive."""
        with self._lock:
            if self._model is None or self._pid != os.getpid():
                with self.inside():
                    self._model, self._pid = self._load(), os.getpid()
            return self._model

    def require_shapes(self, shapes: Dict[str, Any]) -> None:
        """A size of None is one that a graph or the folder leaves open."""
        if set(shapes) != set(self.shapes):
            raise CannotServe(f"the inputs were {sorted(shapes)}, not {sorted(self.shapes)}")
        for name, wanted in self.shapes.items():
            shape = list(shapes[name])
            pairs = [(n, w) for n, w in zip(shape, wanted or ()) if None not in (n, w)]
            if wanted is not None and (len(shape) != len(wanted) or any(n != w for n, w in pairs)):
                raise CannotServe(f"an input had the shape {shape}, and the folder takes {wanted}")

    def __call__(self, feed: Arrays) -> Arrays:
        self.require_shapes({name: array.shape for name, array in feed.items()})
        with self._lock:
            return self._loaded()(feed)

    def answer(self, tuned: Callable[[], Answer], original: Callable[[], Answer]) -> Answer:
        """The original also gets a faulty call, so that the program sees the error it knows."""
        try:
            result = tuned()
        except Exception as error:
            reason = str(error) if isinstance(error, CannotServe) else _gist(error)
        else:
            self.report("served", "")
            return result
        self.report("fell back", reason)
        return original()


def _gist(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:_LONGEST_REASON]
