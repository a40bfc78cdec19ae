"""Keeps a model's outputs on a few inputs, for holding against another model's."""

import hashlib
import time
from typing import Any, Dict, List

import numpy as np

from .feeds.generated import varied
from .runtimes.base import Arrays, Call
from .runtimes.samples import SampleWriter

SAMPLES = 8
_FEWEST, _LONGEST_S = 2, 2.0  # For a slow model.


def keep_answers(model: Call, feeds: List[Arrays], path: str) -> Dict[str, Any]:
    """Saves the outputs, then those of the first input again. Gives a digest of each input."""
    # Formats name and order one model's inputs differently.
    first = dict(sorted(feeds[0].items(), key=lambda item: (item[1].shape, item[0])))
    feeds = [*feeds, *varied(first, list(first), SAMPLES - len(feeds))]
    digests: List[str] = []
    give_up = time.monotonic() + _LONGEST_S
    try:
        with SampleWriter(path) as writer:
            for feed in feeds:
                if len(digests) < _FEWEST or time.monotonic() < give_up:
                    writer.add(model(feed))
                    digests.append(" ".join(sorted(map(_digest, feed.values()))))
            writer.add(model(feeds[0]))
    except Exception as error:  # The timings stand without them.
        return {"error": f"{type(error).__name__}: {error}".partition("\n")[0]}
    return {"path": path, "inputs": digests}


def _digest(array: Any) -> str:
    data = repr(array.tolist()).encode() if array.dtype.kind == "O" else np.asarray(array).tobytes()
    return hashlib.sha256(data).hexdigest()
