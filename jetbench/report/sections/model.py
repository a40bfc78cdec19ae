"""What `inspect` found in a model."""

from typing import List

from jetbench.record import Record
from jetbench.report.blocks import Block, Heading, Table
from jetbench.report.figures import quantity, typed_shape

_FORMATS = {
    "saved_model": "SavedModel",
    "h5": "Keras H5",
    "keras": "Keras archive",
    "graph_def": "frozen GraphDef",
    "tflite": "TFLite",
    "onnx": "ONNX",
    "tuned": "a folder from jetbench tune",
}
_LISTED_OPS = 8


def model_blocks(record: Record) -> List[Block]:
    if record.command != "inspect":
        return []
    model, graph = record.details["model"], record.details.get("graph")
    rows = [
        ["Format", _FORMATS[model["format"]]],
        ["Size", quantity("size_mib", model["size_mib"])],
        ["Saved by", model.get("saved_by") or "not recorded"],
    ]
    if model.get("parameters"):
        rows.append(["Parameters", f"{model['parameters']:,}"])
    if model.get("signatures") == {}:
        rows.append(["Signatures", "none, so there is nothing to call"])
    if graph:
        commonest = sorted(graph["ops"].items(), key=lambda item: -item[1])[:_LISTED_OPS]
        listed = ", ".join(f"{count} {op}" for op, count in commonest)
        rows.append(["Reachable ops", f"{sum(graph['ops'].values())}; the commonest: {listed}"])
        rows.append(["Functions", str(graph["functions_saved"])])
    blocks: List[Block] = [Heading(model["path"]), Table([], rows)]
    for name, signature in model.get("signatures", {}).items():
        tensors = [
            [side[:-1], tensor["name"], typed_shape(tensor)]
            for side in ("inputs", "outputs")
            for tensor in signature[side]
        ]
        note = "" if name in model.get("examined", [name]) else " (ops not examined)"
        blocks += [Heading(f"Signature {name}{note}"), Table([], tensors)] if tensors else []
    return blocks
