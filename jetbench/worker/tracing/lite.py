"""TFLite, whose Python API times no op: copies of the model are made to stop after each part."""

import os
import statistics
import struct
import time
from pathlib import Path
from typing import Any, Dict, List, Sequence, Set, Tuple

from ..calls import time_calls
from ..runtimes.base import Arrays, Json
from ..structure import PARTS, Node, Structure
from . import plain_facts

_SUBGRAPHS = 2  # A field of a Model, in TFLite's schema.
_OUTPUTS, _OPERATORS = 2, 3  # Fields of a SubGraph.
_ROUNDS, _LEAST_ROUNDS, _LONGEST_S = 10, 5, 5
_TURN = {"calls": 1, "least_s": 0.05, "most_s": 0.05}


def graph_facts(model: Any, request: Json) -> Json:
    return plain_facts("tflite", *_graph(model, _operators(model)))


def trace(model: Any, feed: Arrays, request: Json, scratch: str) -> Json:
    operators = _operators(model)
    structure = Structure(*_graph(model, operators))
    parts = structure.parts()
    facts = {"ops": [], "nodes": [], "postprocessing_ms": 0.0}
    if not parts:
        return facts
    copies: Dict[str, Any] = {PARTS[-1]: model}
    for count, part in enumerate(PARTS[:-1], 1):
        later = {n for n in range(len(operators)) if parts.get(n) in PARTS[count:]}
        later = structure.after(later) if part == "pre" else later - _feeding(structure, parts)
        if later and any(parts.get(n) in PARTS[:count] for n in range(len(operators))):
            path = os.path.join(scratch, f"{part}.tflite")
            _save_without(later, operators, request["path"], path)
            copies[part] = type(model)(path, {**request["settings"], "tensor_names": True})
    until = _medians(copies, [feed[spec.name] for spec in model.inputs])
    pre, network = until.get("pre", 0.0), until.get("network", until["post"])
    parts_ms = dict(zip(PARTS, (pre, max(network - pre, 0), max(until["post"] - network, 0))))
    return {**facts, "postprocessing_ms": parts_ms["post"], "parts_ms": parts_ms}


def _feeding(structure: Structure, parts: Dict[Any, str]) -> Set[Any]:
    """What lies between two networks must run for the second to."""
    return structure.before(key for key, part in parts.items() if part == "network")


def _operators(model: Any) -> List[Json]:
    """A delegate's own are listed after the model's."""
    return [each for each in model.interpreter._get_ops_details() if each["op_name"] != "DELEGATE"]


def _graph(model: Any, operators: List[Json]) -> Tuple[Dict[Any, Node], List[str]]:
    inputs = {each["index"]: each["name"] for each in model.interpreter.get_input_details()}
    makers = {**inputs, **{t: n for n, each in enumerate(operators) for t in each["outputs"]}}
    graph: Dict[Any, Node] = dict.fromkeys(inputs.values(), Node("Placeholder", []))
    for number, each in enumerate(operators):
        graph[number] = Node(each["op_name"], [makers[t] for t in each["inputs"] if t in makers])
    return graph, list(inputs.values())


def _medians(copies: Dict[str, Any], arrays: Sequence[Any]) -> Dict[str, float]:
    """In milliseconds, and in turns, since the parts are differences of these."""
    times: Dict[str, List[float]] = {part: [] for part in copies}
    began = time.perf_counter()
    for done in range(1, _ROUNDS + 1):
        for part, copy in copies.items():
            feeds = [{spec.name: array for spec, array in zip(copy.inputs, arrays)}]
            time_calls(copy, feeds, _TURN)  # Meanwhile the last copy's threads spin and hold cores.
            times[part] += [ms for _, ms in time_calls(copy, feeds, _TURN)["timings"]]
        if done >= _LEAST_ROUNDS and time.perf_counter() - began > _LONGEST_S:
            break
    return {part: statistics.median(ms) for part, ms in times.items()}


def _save_without(dropped: Set[int], operators: List[Json], source: str, path: str) -> None:
    """What nothing reads any more is the output. A FlatBuffer is edited in place."""
    content = bytearray(Path(source).read_bytes())

    def target(at: int) -> int:
        return at + int(struct.unpack_from("<I", content, at)[0])

    def field(table: int, number: int) -> int:
        layout = table - struct.unpack_from("<i", content, table)[0]
        return table + int(struct.unpack_from("<H", content, layout + 4 + 2 * number)[0])

    subgraph = target(target(field(target(0), _SUBGRAPHS)) + 4)
    listed = target(field(subgraph, _OPERATORS))
    kept = [number for number in range(len(operators)) if number not in dropped]
    for place, table in enumerate([target(listed + 4 + 4 * number) for number in kept]):
        struct.pack_into("<I", content, listed + 4 + 4 * place, table - (listed + 4 + 4 * place))
    struct.pack_into("<I", content, listed, len(kept))
    made = {tensor for number in kept for tensor in operators[number]["outputs"]}
    unread = made - {tensor for number in kept for tensor in operators[number]["inputs"]}
    content += bytes(-len(content) % 4)
    struct.pack_into(
        "<I", content, field(subgraph, _OUTPUTS), len(content) - field(subgraph, _OUTPUTS)
    )
    content += struct.pack(f"<I{len(unread)}i", len(unread), *sorted(unread))
    Path(path).write_bytes(content)
