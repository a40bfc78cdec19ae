"""ONNX, by ONNX Runtime's profile. models/onnx_graph.py has read the nodes."""

import collections
import json
import os
import statistics
from typing import Any, Dict, Iterator, List, Tuple

from ..runtimes.base import Arrays, Json
from ..structure import Node, Structure
from . import TRACED_CALLS, WARM_UP_CALLS, Cost, plain_facts, trace_of

_HAVE_BODIES = ("Loop", "If", "Scan")
_TIMED = "_kernel_time"


def graph_facts(model: Any, request: Json) -> Json:
    return plain_facts("onnx", *_graph(model, _nodes(request)))


def trace(model: Any, feed: Arrays, request: Json, scratch: str) -> Json:
    nodes = _nodes(request)
    parts = Structure(*_graph(model, nodes)).parts()
    numbers = [number for number, node in enumerate(nodes) if node["op"] != "Constant"]
    by_name = {
        nodes[n]["name"] or f"{nodes[n]['op']}_{place}": n for place, n in enumerate(numbers)
    }
    costs = []
    for (name, op, device), ms in _profile(model, feed, request, scratch).items():
        # Optimising renames the nodes that it fuses or lays out anew, and those are the network's.
        part = parts.get((by_name[name],)) if name in by_name else "network"
        costs.append(Cost(name, op, device, statistics.median(ms[-TRACED_CALLS:]), part))
    return trace_of(costs, bool(parts))


def _nodes(request: Json) -> List[Json]:
    with open(request["nodes"], encoding="utf-8") as file:
        return list(json.load(file))


def _graph(model: Any, nodes: List[Json]) -> Tuple[Dict[Any, Node], List[str]]:
    """A node's key is its place, within any loop's or condition's body."""

    def placed(listed: List[Json], outer: Tuple[int, ...]) -> Iterator[Tuple[Any, Json, Any]]:
        for number, node in enumerate(listed):
            inner = list(placed(node["body"], (*outer, number)))
            yield (*outer, number), node, [key for key, _, _ in inner]
            yield from inner

    everything = list(placed(nodes, ()))
    makers = {output: key for key, node, _ in everything for output in node["outputs"]}
    inputs = [spec.name for spec in model.inputs]
    graph: Dict[Any, Node] = dict.fromkeys(inputs, Node("Placeholder", []))
    for key, node, body in everything:
        graph[key] = Node(node["op"], [*(makers.get(each, each) for each in node["inputs"]), *body])
    return graph, inputs


def _profile(model: Any, feed: Arrays, request: Json, scratch: str) -> Dict[Any, List[float]]:
    """The milliseconds in each call, by name, op and device. A loop's time includes its body's."""
    settings = {**request["settings"], "profile": os.path.join(scratch, "profile")}
    profiled = type(model)(request["path"], settings)
    for _ in range(WARM_UP_CALLS + TRACED_CALLS):
        profiled(feed)
    with open(profiled.session.end_profiling(), encoding="utf-8") as file:
        events = [each for each in json.load(file) if each["name"].endswith(_TIMED)]
    times: Dict[Any, List[float]] = collections.defaultdict(list)
    loop_start = float("inf")
    for event in reversed(events):  # An event is written as it ends, so a loop follows its body.
        device = "cpu" if event["args"]["provider"].startswith("CPU") else "gpu"
        key = event["name"][: -len(_TIMED)], event["args"]["op_name"], device
        if event["ts"] < loop_start:
            times[key].insert(0, event["dur"] / 1000)
            loop_start = event["ts"] if key[1] in _HAVE_BODIES else loop_start
    return times
