"""Puts one step in the place of a suppression for each class, and the sorting after them.

The graph's structure suggests how that step must be set. It is taken only if it then reproduces
the old steps on made-up scores and boxes, so a layout that is not foreseen stays as it is.
"""

import collections
import itertools
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Set

import numpy as np

from ..runtimes.box_ops import SUPPRESSIONS
from ..runtimes.program import NETWORK
from ..structure import reached
from .steps import Line, Step, Value, constant

Values = Dict[Value, Any]
_SUPPRESSES_ONE_CLASS = "NonMaxSuppressionV"
_FEW_SCORES = 7


class _Block(NamedTuple):
    suppressions: List[Step]
    boxes: Value
    scores: Value
    inside: Set[Step]  # All that follows the boxes and scores, up to any later network.
    results: List[Value]  # Those that depend on every class.


def merge_suppressions(line: Line, runs: List[Values]) -> None:
    """`runs` are all the values of real calls."""
    for block in _blocks(line, runs[0]):
        probes = [probe for run in runs for probe in _probes(line, block, run)]
        for merged in _guesses(line, block, probes):
            changes = _explained(line, block, merged, probes)
            if _needed(line, changes).isdisjoint(block.suppressions):
                line.replace(changes)
                break


def _needed(line: Line, changes: Dict[Value, Value]) -> Set[Step]:
    ends = [changes.get(value, value).step for value in line.outputs.values()]
    return reached(ends, lambda step: [changes.get(each, each).step for each in step.inputs])


def last_suppressions(line: Line) -> List[Step]:
    """Those that make the detections, rather than proposals for a later network."""
    steps = line.steps()
    earlier = line.structure().before(step for step in steps if step.op == NETWORK)
    return [step for step in steps if step.op in SUPPRESSIONS and step not in earlier]


def lowest_score(step: Step) -> float:
    """Above which the suppression starts."""
    if "above" in step.attributes:
        return float(step.attributes["above"])
    place = 4 if step.op.startswith(_SUPPRESSES_ONE_CLASS) else 5
    given = [value.constant for value in step.inputs[place : place + 1]]
    return float(given[0]) if given and given[0] is not None else float(np.finfo(np.float32).min)


def _trail(value: Value, run: Values) -> List[Value]:
    """Back along the data, which is each step's first input that is an array of floats."""
    trail = [value]
    while trail[-1].step.op != NETWORK:
        arrays = [each for each in trail[-1].step.inputs if np.ndim(run.get(each))]
        floats = [each for each in arrays if run[each].dtype.kind == "f"]
        if not floats:
            break
        trail.append(floats[0])
    return trail


def _shared(trails: List[List[Value]]) -> Optional[Value]:
    common = set(trails[0]).intersection(*trails)
    return next((value for value in trails[0] if value in common), None)


def _blocks(line: Line, run: Values) -> Iterator[_Block]:
    groups: Dict[Value, List[Step]] = collections.defaultdict(list)
    for step in line.steps():
        if step.op.startswith(_SUPPRESSES_ONE_CLASS):
            groups[_trail(step.inputs[1], run)[-1]].append(step)
    for group in (group for group in groups.values() if len(group) > 1):
        boxes, scores = (_shared([_trail(s.inputs[n], run) for s in group]) for n in (0, 1))
        if not (boxes and scores and run[boxes].shape[-1] == 4):
            continue
        structure, steps = line.structure(), line.steps()
        starts = boxes.step, scores.step
        later_networks = [step for step in structure.after(group) if step.op == NETWORK]
        inside = (
            structure.after(starts) - structure.before(starts) - structure.after(later_networks)
        )
        after_all = inside.intersection(*(structure.after([step]) for step in group))
        results = [value for value in run if value.step in after_all]
        if run[scores].shape[-1] == len(group) and results and set(group) <= set(steps):
            yield _Block(group, boxes, scores, inside, results)


def _probes(line: Line, block: _Block, run: Values) -> Iterator[Values]:
    """A crowd of boxes, some of them beyond the frame: of all classes, of one, and only a few."""
    random, boxes, scores = np.random.RandomState(0), run[block.boxes], run[block.scores]
    extent = np.percentile(np.abs(boxes), 90)
    corners = random.uniform(-0.4, 1.3, (*boxes.shape[:-1], 2)) * extent
    sides = random.uniform(0.2, 0.4, corners.shape) * extent
    crowd = np.float32(np.concatenate([corners, corners + sides], -1))
    many = np.float32(random.permutation(scores.size).reshape(scores.shape) / scores.size)
    outside = {value: array for value, array in run.items() if value.step not in block.inside}
    is_first_class = np.arange(scores.shape[-1]) == 0
    for kept in (True, is_first_class, many >= 1 - _FEW_SCORES / scores.size):
        made_up = many * kept
        yield line.evaluate({**outside, block.boxes: crowd, block.scores: made_up}, block.results)


def _guesses(line: Line, block: _Block, probes: List[Values]) -> Iterator[Step]:
    first, run = block.suppressions[0], probes[0]
    earlier = line.structure().before([first]) & block.inside
    trail = _trail(first.inputs[1], run)
    # Exports from before 2019 drop the low scores themselves.
    filters = [s.inputs[1] for s in earlier if s.op == "Greater" and s.inputs[0] in trail]
    most = first.inputs[2]
    limits = {
        "per_class": int(
            max(run[v] for v in (most.step.inputs or [most]) if v.constant is not None)
        ),
        "iou": float(run[first.inputs[3]]),
        "above": max([lowest_score(first), *(float(run[value]) for value in filters)]),
    }
    ways: List[Any] = [([], {})]
    for step in [step for step in line.steps() if step in block.inside and _window(step)][:1]:
        clips = "before" if step in earlier else "after"
        ways += [(_window(step), {"clips": clips, "reframes": flag}) for flag in (True, False)]
    shapes = [run[value].shape for value in _of_fixed_shape(block, probes)]
    totals = sorted({shape[-2] for shape in shapes if len(shape) > 1 and shape[-1] == 4})
    for total, (window, way) in itertools.product(totals, reversed(ways)):
        inputs = [block.boxes, block.scores, *window]
        yield Step("SuppressClasses", inputs, total=total, **limits, **way)


def _window(step: Step) -> List[Value]:
    """The corners, if the step joins four columns that are each max(min(column, high), low)."""
    columns = step.sources()[:-1] if step.op == "ConcatV2" else []
    if [(each.op, each.sources()[0].op) for each in columns if each.inputs] != [
        ("Maximum", "Minimum")
    ] * 4:
        return []
    return [
        *(each.inputs[1] for each in columns[:2]),
        *(each.sources()[0].inputs[1] for each in columns[:2]),
    ]


def _of_fixed_shape(block: _Block, probes: List[Values]) -> List[Value]:
    return [v for v in block.results if len({np.shape(run.get(v)) for run in probes}) == 1]


def _explained(line: Line, block: _Block, merged: Step, probes: List[Values]) -> Dict[Value, Value]:
    """The old values that the merged step gives too, perhaps as rows of another table."""
    later = line.structure().after(block.suppressions)
    tables = {step.inputs[0] for step in block.inside if step.op.startswith("Gather")}
    total = merged.attributes["total"]
    offered = [merged[port] for port in range(4)] + [
        Step("GatherPadded", [table, merged[4]], total=total)[0]
        for table in tables
        if table.step not in later and all(_has_rows(run, table, block) for run in probes)
    ]
    runs = [line.evaluate(run, offered) for run in probes]
    changes = {}
    for old, new in itertools.product(_of_fixed_shape(block, probes), offered):
        if old not in changes and all(_is_same(run[old], run[new]) for run in runs):
            shape, dtype = np.array(runs[0][old].shape, np.int32), runs[0][old].dtype.name
            changes[old] = Step("Cast", [Step("Reshape", [new, constant(shape)])[0]], DstT=dtype)[0]
    return changes


def _has_rows(run: Values, table: Value, block: _Block) -> bool:
    return np.shape(run.get(table))[:1] == run[block.scores].shape[-2:-1]


def _is_same(old: Any, new: Any) -> bool:
    return bool(old.size == new.size and np.allclose(old.ravel(), new.ravel(), 1e-5, 1e-6))
