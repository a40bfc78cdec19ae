"""Runs the steps around a split model's networks. split/saving.py writes them.

A step is [op, the slots that it reads, the slots that it fills, attributes].
"""

import functools
from typing import Any, Callable, Dict, List, Sequence

from . import array_ops, box_ops, image_ops
from .array_ops import Kernel

KERNELS = {**array_ops.KERNELS, **image_ops.KERNELS, **box_ops.KERNELS}
NETWORK = "Network"
CHOICE = "Choice"  # Its `branches` are two lists of steps, and its condition picks one.

Slots = Dict[int, Any]


def compiled(steps: Sequence[Any], networks: Sequence[Kernel]) -> Callable[[Slots], None]:
    """A function that fills the slots."""
    calls: List[Any] = []
    for op, reads, fills, attributes in steps:
        if op == CHOICE:
            calls.append(
                ([compiled(each, networks) for each in attributes["branches"]], reads, fills)
            )
        elif op == NETWORK:
            calls.append((networks[attributes["number"]], reads, fills))
        else:
            calls.append((functools.partial(KERNELS[op], **attributes), reads, fills))

    def run(slots: Slots) -> None:
        for call, reads, fills in calls:
            if isinstance(call, list):
                branch = 0 if slots[reads[0]] else 1
                call[branch](slots)
                slots[fills[0]] = slots[reads[1 + branch]]
                continue
            results = call(*[slots[slot] for slot in reads])
            if isinstance(results, tuple):
                slots.update(zip(fills, results))
            else:
                slots[fills[0]] = results

    return run
