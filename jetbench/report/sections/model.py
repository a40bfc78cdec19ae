"""What `inspect` found in a model."""

from typing import List

from jetbench.record import Holds, Record, contents_of, quantity
from jetbench.record.types.model import Signature
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.checks import to_mend
from jetbench.report.sections.parts import parts_blocks
from jetbench.report.text import counted, some_of, typed_shape
from jetbench.runtimes.catalogue import FORMATS

_NOTHING_FOUND = "Nothing was found in it that would keep it from a GPU."
_LISTED_OPS = 8
_LISTED_TENSORS = 12


def model_lines(record: Record) -> List[str]:
    if Holds.INSPECTION not in contents_of(record):
        return []
    model, graph = record.details["model"], record.details.get("graph")
    facts = [FORMATS[str(model["format"])].title, quantity("size_mib", model["size_mib"])]
    if model.get("parameters"):
        facts.append(f"{model['parameters']:,} parameters")
    if graph and "layers" not in graph:
        facts.append(counted(sum(graph["ops"].values()), "op"))
    is_cleared = record.passed and not (record.unchecked or record.silenced)
    verdict = to_mend(record) or [_NOTHING_FOUND] * bool(is_cleared)
    return [*verdict, f"{model['path']}: {', '.join(facts)}."]


def model_table(record: Record) -> List[Block]:
    """Of the signature that was examined."""
    if Holds.INSPECTION not in contents_of(record):
        return []
    model = record.details["model"]
    signatures = model.get("signatures", {})
    for name in sorted(signatures, key=lambda name: name not in model.get("examined", [name]))[:1]:
        rows, others = _tensors(signatures[name]), [each for each in signatures if each != name]
        notes = [f"Its other signatures: {some_of(others, 6)}."] * bool(others)
        notes += [f"The first {_LISTED_TENSORS} of {len(rows)} are shown."] * (
            len(rows) > _LISTED_TENSORS
        )
        table: List[Block] = [Heading(f"Signature {name}"), Table([], rows[:_LISTED_TENSORS])]
        return [*table[: 2 * bool(rows)], *map(Text, notes)]
    return [Text("It has no signature, so there is nothing to call.")] * ("signatures" in model)


def _tensors(signature: Signature) -> List[List[str]]:
    return [
        [side, tensor["name"], typed_shape(tensor)]
        for side, of_side in (("input", signature["inputs"]), ("output", signature["outputs"]))
        for tensor in of_side
    ]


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
        tensors = _tensors(signature)
        note = "" if name in model.get("examined", [name]) else " (ops not examined)"
        blocks += [Heading(f"Signature {name}{note}"), Table([], tensors)] if tensors else []
    return blocks + parts_blocks(record, graph)
