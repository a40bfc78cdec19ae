"""Generated inputs that differ from each other enough to move a model's outputs."""

from typing import Any, Collection, List

import numpy as np

from ..runtimes.base import Arrays

_WORDS = ["red", "fox", "jumps", "over", "the", "lazy", "dog", "in", "a", "field"]
_PATCHES = 4  # Along each axis. Plain noise averages out to the same features every time.


def varied(feed: Arrays, names: Collection[str], count: int) -> List[Arrays]:
    """Copies of the feed, with new values for the named inputs."""
    random = np.random.RandomState(1)
    return [
        {name: _like(array, random) if name in names else array for name, array in feed.items()}
        for _ in range(count)
    ]


def _like(array: Any, random: Any) -> Any:
    kind = array.dtype.kind
    if kind == "O" and array.size and isinstance(array.flat[0], str):
        return np.full(array.shape, " ".join(random.choice(_WORDS, random.randint(1, 9))), object)
    if kind == "O" or (kind in "biu" and array.ndim < 2):  # Files, flags and lengths.
        return array
    if kind == "b" or (kind in "iu" and array.itemsize > 1):  # Every vocabulary has 0 and 1.
        return random.randint(0, 2, array.shape).astype(array.dtype)
    patches = random.random_sample([min(size, _PATCHES) for size in array.shape])
    places = [np.arange(size) * min(size, _PATCHES) // size for size in array.shape]
    values = 0.75 * patches[np.ix_(*places)] + 0.25 * random.random_sample(array.shape)
    values = np.asarray(values * random.uniform(0.5, 1))
    return (
        (values * 255).astype(np.uint8).view(array.dtype)
        if kind in "iu"
        else values.astype(array.dtype)
    )
