"""`inspect` has no placement warning for two networks that run wholly on a GPU."""

from pathlib import Path
from typing import Iterator, Tuple

from benchmarks.support.commands import record_of
from benchmarks.support.models import mobilenet, resnet50
from benchmarks.support.pairs import Row, verdict

STACKS = ("jp4", "latest")  # The oldest and the newest kernel registry and Keras.
_PLACEMENT = {
    "op-without-gpu-kernel",
    "op-pinned-to-cpu",
    "op-not-registered",
    "float64-compute",
    "rnn-not-cudnn",
    "nms-postprocessing",
}


def run() -> Iterator[Row]:
    for stack in STACKS:
        for name, saved in (("MobileNetV2", mobilenet), ("ResNet-50", resnet50)):
            for form, path in saved(stack).items():
                yield (f"inspect, {name} as {form} on {stack}", *_inspect(stack, path))


def _inspect(stack: str, model: Path) -> Tuple[str, str]:
    record = record_of(stack, "inspect", model)
    target = "no placement warning"
    for check in record["unchecked"]:
        if check["id"] in _PLACEMENT:
            return f"not checked: {check['reason']}", f"unresolved ({target})"
    raised = sorted(_PLACEMENT & {finding["id"] for finding in record["findings"]})
    return ", ".join(raised) or "none", verdict(not raised, target)
