"""What a device-placement log shows."""

import re

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import Outcome, rule

_HEAVY = re.compile(r"(Batch)?MatMul(V\d)?|Conv[23]D|DepthwiseConv2dNative|Einsum")
_PIPELINES_IN_A_LOOP = 5  # A script may well call fit(), evaluate() and predict() once each.
_PER_CLASS_NODES = 10  # A combined suppression is one node; a per-class one has 80 or 90 on COCO.


@rule("op-without-gpu-kernel", Holds.LOG_FILE | Holds.PROGRAM)
def heavy_ops_are_on_the_gpu(record: Record) -> Outcome:
    """No matrix product or convolution stays on the CPU while there is a GPU."""
    rows = record.details["log"]["placement"]
    on_gpu = {row["op"] for row in rows if "GPU" in row["device"]}
    left = [row for row in rows if _HEAVY.fullmatch(row["op"]) and row["op"] not in on_gpu]
    if not left or not (on_gpu or "gpu-created/hint" in record.details["log"]["signs"]):
        return None
    ops = ", ".join(f"{row['op']} (line {row['line']})" for row in left)
    return finding(
        "op-without-gpu-kernel",
        f"There is a GPU, but these ran only on the CPU: {ops}. "
        "Unless the program put them there, check their data type.",
    )


@rule("predict-in-loop", Holds.LOG_FILE | Holds.PROGRAM)
def keras_builds_few_pipelines(record: Record) -> Outcome:
    """Keras does not build its input pipeline again and again."""
    rows = {row["op"]: row for row in record.details["log"]["placement"]}
    # Keras 2 makes one of each for every predict() or fit() on arrays.
    pipeline = [rows[op]["runs"] if op in rows else 0 for op in ("FlatMapDataset", "ZipDataset")]
    if min(pipeline) < _PIPELINES_IN_A_LOOP:
        return None
    return finding(
        "predict-in-loop",
        f"Keras built its input pipeline {min(pipeline)} times, "
        f"from line {rows['FlatMapDataset']['line']} on.",
        severity="warning",
    )


@rule("nms-postprocessing", Holds.LOG_FILE | Holds.PROGRAM)
def suppression_is_not_per_class(record: Record) -> Outcome:
    """The graph does not hold one non-maximum suppression for each class."""
    rows = [
        row
        for row in record.details["log"]["placement"]
        if row["op"].startswith("NonMaxSuppression")
    ]
    nodes = sum(row["nodes"] for row in rows)
    if nodes < _PER_CLASS_NODES:
        return None
    return finding(
        "nms-postprocessing",
        f"{nodes} NonMaxSuppression nodes were placed, from line {rows[0]['line']} on.",
    )
