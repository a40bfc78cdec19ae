"""What `jetbench prepare` wrote, and what to do with it."""

import os
from typing import List

from jetbench.record import Record, quantity
from jetbench.record.commands import command_line
from jetbench.record.types.details import Preparation
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.text import typed_shape
from jetbench.runtimes.tensorrt_parsers import TARGETS


def prepare_blocks(record: Record) -> List[Block]:
    if "preparation" not in record.details:
        return []
    preparation = record.details["preparation"]
    blocks: List[Block] = [Text(_answer(record, preparation))]
    for network in preparation.get("networks", []) if "out" in preparation else []:
        sides = (("input", network["inputs"]), ("output", network["outputs"]))
        rows = [
            [side, each["name"], typed_shape(each)] for side, listed in sides for each in listed
        ]
        nodes = sum(network["ops"].values())
        blocks += [Heading(f"{network['file']} (opset {network['opset']}, {nodes} nodes)")]
        blocks += [Table([], rows)]
    return blocks


def _answer(record: Record, preparation: Preparation) -> str:
    result, target = record.results[0], TARGETS[preparation["target"]]
    split = preparation.get("split", {})
    not_split = (
        [f"{split['not_understood']} So it was taken whole."] if "not_understood" in split else []
    )
    if "out" not in preparation:
        failed = f"{result.model} could not be prepared, so nothing was written. {result.reason}"
        return " ".join([failed, *not_split])
    obstacles, releases = preparation["obstacles"], f"TensorRT {target.oldest} to {target.newest}"
    is_blocked = any(each["blocks"] for each in obstacles)
    if is_blocked:
        sentences = [f"{result.model} is converted, but cannot become an engine on {target.title}."]
    elif obstacles:
        sentences = [f"{result.model} is ready for the later releases of {target.title}."]
    else:
        sentences = [f"{result.model} is ready for {target.title}: {releases} has each of its ops."]
    opset = max(network["opset"] for network in preparation["networks"])
    if opset > target.opsets[0]:
        release = target.newest if opset > target.opsets[1] else target.oldest
        sentences.append(
            f"Its opset {opset} is newer than TensorRT {release}, which may refuse it."
        )
    if "networks" in split:
        networks = "network" if split["networks"] == 1 else f"{split['networks']} networks"
        sentences.append(
            f"TensorRT gets its {networks}, and numpy the {split['steps']} steps around."
        )
    sentences += not_split
    if "doubt" not in preparation:
        inputs = result.details["accuracy"]["inputs"]
        sentences.append(f"On the CPU, its outputs matched the original's on {inputs} inputs.")
    if preparation["guessed"]:
        guessed = ", ".join(preparation["guessed"])
        sentences.append(f"The size of {guessed} is a guess; --shape or --input gives yours.")
    if not (preparation["has_real_inputs"] or is_blocked):
        sentences.append("Without --input, only FP32 can win on the board.")
    size, name = quantity("_mib", preparation["size_mib"]), os.path.basename(preparation["out"])
    copy = "For ONNX Runtime alone, copy" if is_blocked else "Copy"
    sentences.append(f"{copy} {preparation['out']} ({size}) to the board, and run there:")
    name = os.path.join(".", name) if name.startswith("-") else name
    command = command_line(
        "jetbench", "tune", name, "--out", f"{name}-tuned", *["--install"] * is_blocked
    )
    return f"{' '.join(sentences)}\n{command}"
