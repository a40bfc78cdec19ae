"""A frozen GraphDef."""

from typing import Any, Dict, Iterable, List

import tensorflow as tf

from .base import BadInput, Settings
from .tf_session import SessionModel

# Left dangling by freezing, and never what a caller wants back.
_NOT_OUTPUTS = {"Const", "NoOp", "Assert", "Placeholder", "PlaceholderWithDefault", "SaveV2"}


class Model(SessionModel):
    def fill(self, path: str, settings: Settings) -> None:
        graph_def = read_graph(path)
        tf.import_graph_def(graph_def, name="")
        self.fetches = self._tensors(output_names(graph_def, settings))
        self.feeds = self._tensors(settings.get("inputs") or _placeholders(self.fetches.values()))

    def _tensors(self, names: List[str]) -> Dict[str, Any]:
        graph = self.session.graph
        return {name: graph.get_tensor_by_name(tensor_name(name)) for name in names}


def tensor_name(name: str) -> str:
    return name if ":" in name else f"{name}:0"


def _placeholders(outputs: Iterable[Any]) -> List[str]:
    """Those that the outputs depend on."""
    needed = {tensor.op for tensor in outputs}
    waiting = list(needed)
    for op in waiting:
        fresh = {*(tensor.op for tensor in op.inputs), *op.control_inputs} - needed
        needed |= fresh
        waiting += fresh
    return [op.name for op in needed if op.type == "Placeholder"]


def read_graph(path: str) -> Any:
    with open(path, "rb") as file:
        graph_def = tf.compat.v1.GraphDef.FromString(file.read())
    if any(node.op in ("VariableV2", "VarHandleOp") for node in graph_def.node):
        raise BadInput(
            f"{path} is a graph whose variables have no values: it was never frozen. "
            "Give the SavedModel, or freeze it with convert_variables_to_constants."
        )
    return graph_def


def output_names(graph_def: Any, settings: Settings) -> List[str]:
    """Those asked for; else the nodes that nothing reads, since the file does not name them."""
    read = {name.lstrip("^").split(":")[0] for node in graph_def.node for name in node.input}
    ends = [n.name for n in graph_def.node if n.name not in read and n.op not in _NOT_OUTPUTS]
    nodes = {node.name for node in graph_def.node}
    for name in settings.get("outputs") or ():
        if name.split(":")[0] not in nodes:
            raise BadInput(f"The graph has no node {name!r}. It ends in: {', '.join(ends[:10])}.")
    if not (settings.get("outputs") or ends):
        raise BadInput("The graph has no node that looks like an output. Name one with --output.")
    return list(settings.get("outputs") or ends)
