"""The small CNN and MobileNetV2, each beside a copy with 10% more work."""

import hashlib
import json
from pathlib import Path
from typing import Iterator, NamedTuple

from benchmarks.support.commands import output_of, start
from benchmarks.support.models import mobilenet, small_cnn
from benchmarks.support.stacks import python_of
from tests.support.models import cached

STACK = "jp5"
_SAVER = Path(__file__).with_name("save_heavier.py")

_KEY = hashlib.sha256(_SAVER.read_bytes()).hexdigest()[:12]


class Twins(NamedTuple):
    name: str
    plain: Path
    heavier: Path
    more: float  # The share of time that it adds, by a bare script.


def twins() -> Iterator[Twins]:
    yield _twins("small CNN", small_cnn(STACK))
    yield _twins("MobileNetV2", mobilenet(STACK)["h5"])


def _twins(name: str, source: Path) -> Twins:
    def fill(folder: Path) -> None:
        output_of(start([python_of(STACK), "-I", str(_SAVER), str(source), str(folder)]))

    folder = cached(f"twins-{source.parent.name}-{_KEY}", fill)
    more = json.loads((folder / "more.json").read_text())
    return Twins(name, folder / "plain", folder / "heavier", more)
