"""Feeds that `jetbench prepare` recorded, which are whole and of the model's own types."""

import itertools
from typing import Iterator, List, Sequence

from ..runtimes.base import Arrays
from ..runtimes.samples import count_samples, each_sample


class RecordedFeeds:
    def __init__(self, path: str) -> None:
        self._path = path
        self.count = self.items = count_samples(path)

    def first(self, most: int) -> List[Arrays]:
        return list(itertools.islice(each_sample(self._path), most))

    def at(self, places: Sequence[int]) -> Iterator[Arrays]:
        return (feed for place, feed in enumerate(each_sample(self._path)) if place in places)
