"""A model as steps with no loops or calls between them."""

import functools
import inspect
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence

import numpy as np

from ..runtimes.array_ops import Kernel
from ..runtimes.program import CHOICE, KERNELS
from ..structure import Node, Structure, in_order

CONSTANT, INPUT = "Const", "Placeholder"


class NotUnderstood(Exception):
    """The model cannot be split. The message says why."""


class Step:
    def __init__(self, op: str, inputs: Sequence["Value"] = (), **attributes: Any) -> None:
        self.op, self.inputs, self.attributes = op, list(inputs), attributes
        self.twin: Any = None  # A tf.Operation, which knows the types and shapes.

    def __getitem__(self, port: int) -> "Value":
        return Value(self, port)

    def sources(self) -> List["Step"]:
        return [value.step for value in self.inputs]


class Value(NamedTuple):
    step: Step
    port: int

    @property
    def constant(self) -> Optional[Any]:
        return self.step.attributes["value"] if self.step.op == CONSTANT else None

    @property
    def tensor(self) -> Any:
        return self.step.twin.outputs[self.port]


def constant(value: Any) -> Value:
    return Step(CONSTANT, value=np.asarray(value))[0]


@functools.lru_cache(maxsize=None)
def attributes_of(op: str) -> List[str]:
    """Those that its numpy kernel takes."""
    kernel = KERNELS.get(op)
    is_ours = inspect.isfunction(kernel) and not kernel.__module__.startswith("numpy")
    return inspect.getfullargspec(kernel).kwonlyargs if is_ours else []


class Line:
    """The steps between a model's inputs and outputs."""

    def __init__(self, inputs: Dict[str, Value], outputs: Dict[str, Value]) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.networks: List[Kernel] = []

    def steps(self) -> List[Step]:
        return in_order((value.step for value in self.outputs.values()), Step.sources)

    def structure(self) -> Structure:
        graph = {step: Node(step.op, step.sources()) for step in self.steps()}
        return Structure(graph, (step for step in graph if step.op == INPUT))

    def replace(self, changes: Dict[Value, Value]) -> None:
        for step in self.steps():
            step.inputs = [changes.get(value, value) for value in step.inputs]
        self.outputs = {name: changes.get(value, value) for name, value in self.outputs.items()}

    def evaluate(self, given: Dict[Value, Any], wanted: Iterable[Value]) -> Dict[Value, Any]:
        """What was given, and all that the wanted values need besides."""
        values = dict(given)

        def missing(step: Step) -> List[Step]:
            needs = step.inputs[:1] if step.op == CHOICE else step.inputs
            return [value.step for value in needs if value not in values]

        for step in in_order([value.step for value in wanted if value not in values], missing):
            if step.op == CHOICE:
                taken = step.inputs[1 if values[step.inputs[0]] else 2]
                values = self.evaluate(values, [taken])
                results = values[taken]
            else:
                results = self._results(step, [values[each] for each in step.inputs])
            for port, result in enumerate(results if isinstance(results, tuple) else [results]):
                values.setdefault(step[port], result)
        return values

    def _results(self, step: Step, inputs: List[Any]) -> Any:
        if step.op == CONSTANT:
            return step.attributes["value"]
        if step.op not in KERNELS:
            return self.networks[step.attributes["number"]](*inputs)
        with np.errstate(all="ignore"):
            return KERNELS[step.op](*inputs, **step.attributes)
