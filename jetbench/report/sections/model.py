"""What `inspect` found in a model."""

from typing import List

from jetbench.record import Holds, Record, contents_of, quantity
from jetbench.report.blocks import Block, Heading, Table
from jetbench.report.sections.parts import parts_blocks
from jetbench.report.text import typed_shape
from jetbench.runtimes.catalogue import FORMATS

_LISTED_OPS = 8


def model_blocks(record: Record) -> List[Block]:
    if Holds.INSPECTION not in contents_of(record):
        return []
    model, graph = record.details["model"], record.details.get("graph")
    rows = [
        ["Format", FORMATS[str(model["format"])].title],
        ["Size", quantity("size_mib", model["size_mib"])],
        ["Saved by", model.get("saved_by") or "not recorded"],
    ]
    if model.get("parameters"):
        rows.append(["Parameters", f"{model['parameters']:,}"])
    if model.get("signatures") == {}:
        rows.append(["Signatures", "none, so there is nothing to call"])
    if graph and "layers" in graph:
        rows.append(["Layers", f"{graph['layers']}, after fusing; `infer` times each"])
    elif graph:
        commonest = sorted(graph["ops"].items(), key=lambda item: -item[1])[:_LISTED_OPS]
        listed = ", ".join(f"{count} {op}" for op, count in commonest)
        rows.append(["Reachable ops", f"{sum(graph['ops'].values())}; the commonest: {listed}"])
        if "functions_saved" in graph:
            rows.append(["Functions", str(graph["functions_saved"])])
    blocks: List[Block] = [Heading(model["path"]), Table([], rows)]
    for name, signature in model.get("signatures", {}).items():
        tensors = [
            [side, tensor["name"], typed_shape(tensor)]
            for side, of_side in (("input", signature["inputs"]), ("output", signature["outputs"]))
            for tensor in of_side
        ]
        note = "" if name in model.get("examined", [name]) else " (ops not examined)"
        blocks += [Heading(f"Signature {name}{note}"), Table([], tensors)] if tensors else []
    return blocks + parts_blocks(record, graph)
