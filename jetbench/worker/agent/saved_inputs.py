"""Keeps inputs from all through a run of unknown length: each time it is full, every other goes."""

import os
from typing import Any, Callable, Dict, List, Tuple

from .outbox import outbox
from .spans import Call

Inputs = Dict[str, Any]

_FEWEST, _MOST = 8, 128
_MOST_BYTES = 64 * 2**20  # As much as `tune` reads.


class _Spread:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._calls, self._stride = 0, 1
        self._kept: List[str] = []

    def offer(self, inputs_of: Callable[[], Inputs]) -> None:
        number, self._calls = self._calls, self._calls + 1
        if number % self._stride == 0:
            size = self._save(f"{self._prefix}.{number:012}.npz", inputs_of())
            if len(self._kept) >= max(_FEWEST, min(_MOST, _MOST_BYTES // max(size, 1))):
                for path in self._kept[1::2]:
                    os.remove(path)
                self._kept, self._stride = self._kept[::2], self._stride * 2

    def _save(self, path: str, inputs: Inputs) -> int:
        import numpy as np

        arrays = [np.asarray(value) for value in inputs.values()]
        arrays = [each.astype(bytes) if each.dtype.kind == "O" else each for each in arrays]
        if not arrays or any(each.dtype.kind not in "biufS" for each in arrays):
            return 0
        with open(f"{path}.draft", "wb") as file:
            np.savez(file, *arrays, names=list(inputs))
        os.rename(f"{path}.draft", path)
        self._kept.append(path)
        return os.path.getsize(path)


_spreads: Dict[Tuple[str, int], _Spread] = {}


def keeping(inputs_of: Callable[[Call], Inputs]) -> Callable[[int, Call], None]:
    """Each site has a spread of its own, so that a warm-up on zeros is not among the frames."""

    def keep(site: int, call: Call) -> None:
        key = outbox().name, site
        if key not in _spreads:
            _spreads[key] = _Spread("{}.{}".format(*key))
        _spreads[key].offer(lambda: inputs_of(call))

    return keep
