"""What lies before and after a model's network, and what splitting that off would gain."""

from typing import Dict, Optional

from jetbench.record.types.model import Graph

PART_NAMES = {"pre": "pre-processing", "network": "network", "post": "post-processing"}


def gain_of_splitting(graph: Graph, parts_ms: Optional[Dict[str, float]]) -> str:
    parts = graph["parts"]
    if not parts["is_wrapped"]:
        return "It is a plain network, so splitting it would gain nothing."
    ops = parts["ops"]
    if parts_ms and parts_ms["network"]:
        most = sum(parts_ms.values()) / parts_ms["network"]
        gain = f"A split would gain up to {most:.1f}x by itself, and more from a faster runtime."
    else:
        networks = "network" if parts["networks"] == 1 else f"{parts['networks']} networks"
        gain = (
            f"A split would leave a runtime the {networks} alone: {ops['network']} of "
            f"{sum(ops.values())} ops, with no loop or suppression. "
            "`jetbench infer` times each part."
        )
    if is_tensorflows(graph):
        return f"{gain} `jetbench tune` makes it."
    return f"{gain} `jetbench tune` makes it from the TensorFlow model, not from this file."


def is_tensorflows(graph: Graph) -> bool:
    return bool(graph) and "format" not in graph
