"""Writes a line in the form that runtimes/split.py reads."""

import collections
import itertools
import json
import os
from typing import Any, Dict, Iterable, List, Set

import numpy as np

from ..runtimes.program import CHOICE
from ..runtimes.split import CONSTANTS_FILE, PROGRAM_FILE
from ..structure import in_order
from .steps import CONSTANT, INPUT, Line, Step, Value


def save_line(line: Line, folder: str) -> None:
    steps = line.steps()
    slots: Dict[Value, int] = collections.defaultdict(itertools.count().__next__)
    ports: Dict[Step, int] = collections.defaultdict(int)
    for value in [*(each for step in steps for each in step.inputs), *line.outputs.values()]:
        ports[value.step] = max(ports[value.step], value.port + 1)

    def listed(ends: Iterable[Step], done: Set[Step]) -> List[Any]:
        """What only one branch of a choice needs is listed under that branch."""

        def needs(step: Step) -> List[Step]:
            return [s for s in step.sources()[: 1 if step.op == CHOICE else None] if s not in done]

        entries, done = [], set(done)
        for step in in_order([each for each in ends if each not in done], needs):
            attributes = step.attributes
            if step.op == CHOICE:
                attributes = {"branches": [listed([each], done) for each in step.sources()[1:]]}
            fills = [slots[step[port]] for port in range(ports[step])]
            entries.append([step.op, [slots[each] for each in step.inputs], fills, attributes])
            done.add(step)
        return entries

    constants = {slots[s[0]]: s.attributes["value"] for s in steps if s.op == CONSTANT}
    arrays = {slot: array for slot, array in constants.items() if array.dtype.kind != "O"}
    given = {step for step in steps if step.op in (CONSTANT, INPUT)}
    program = {
        "inputs": {name: slots[value] for name, value in line.inputs.items()},
        "outputs": {name: slots[value] for name, value in line.outputs.items()},
        "texts": [[s, a.item().decode("latin-1")] for s, a in constants.items() if s not in arrays],
        "steps": listed((value.step for value in line.outputs.values()), given),
    }
    np.savez(os.path.join(folder, CONSTANTS_FILE), **{str(s): a for s, a in arrays.items()})
    with open(os.path.join(folder, PROGRAM_FILE), "w", encoding="utf-8") as file:
        json.dump(program, file)
