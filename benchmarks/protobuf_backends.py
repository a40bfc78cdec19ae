"""MobileNetV2 on each stack: the slow protobuf backend is named, and the fast one is not."""

from pathlib import Path
from typing import Iterator, NamedTuple, Tuple

from benchmarks.support.commands import PROTOBUF_VARIABLE, headline, record_of
from benchmarks.support.models import mobilenet
from benchmarks.support.pairs import Row, alternately, ratio_text, verdict
from benchmarks.support.stacks import STACKS

PAIRS = 2  # The target is the finding, not the ratio, and a slow load takes half a minute.
_CAUSE = "protobuf-pure-python"


class Load(NamedTuple):
    seconds: float
    is_named: bool


def run() -> Iterator[Row]:
    for stack in STACKS:
        for form, path in mobilenet(stack).items():
            yield (f"load_s, slow / fast protobuf, {form} on {stack}", *_compare(stack, path))


def _compare(stack: str, model: Path) -> Tuple[str, str]:
    slow, fast = alternately(
        PAIRS,
        lambda: _load(stack, model, **{PROTOBUF_VARIABLE: "python"}),
        lambda: _load(stack, model),
    )
    is_right = all(each.is_named for each in slow) and not any(each.is_named for each in fast)
    return (
        ratio_text([each.seconds for each in slow], [each.seconds for each in fast], "s"),
        verdict(is_right, f"{_CAUSE} for the slow one alone"),
    )


def _load(stack: str, model: Path, **variables: str) -> Load:
    record = record_of(stack, "load-time", model, "--runs", 1, **variables)
    causes = [finding["id"] for finding in record["findings"]]
    return Load(headline(record)["load_s"], _CAUSE in causes)
