"""The machine, and how the checks ended."""

import collections
from typing import Dict, List

from jetbench.record import SEVERITIES, Holds, Record, holds_alone
from jetbench.record.types.stack import NEIGHBOURS, Neighbour
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.text import counted, some_of

_SHOWN_REASONS = 3


def tally(record: Record) -> str:
    return (
        f"{findings_counted(record)}; {len(record.passed)} passed, "
        f"{len(record.unchecked)} could not be checked."
    )


def findings_counted(record: Record) -> str:
    counts = collections.Counter(finding.severity for finding in record.findings)
    found = [
        f"{counts[level]} {level}{'s' if counts[level] > 1 and level in SEVERITIES[:2] else ''}"
        for level in SEVERITIES
        if counts[level]
    ]
    return ", ".join(found) or "No findings"


def to_mend(record: Record) -> List[str]:
    titles = [each.title for each in record.findings if each.fails()]
    return [f"{counted(len(titles), 'thing')} to mend: {some_of(titles, 2, '; ')}."] * bool(titles)


def checkup_lines(record: Record) -> List[str]:
    if to_mend(record):
        return to_mend(record)
    if not record.passed and not record.findings:
        return ["Nothing could be checked." if record.unchecked else "No check applies here."]
    but = ", of what could be checked" if record.unchecked else ""
    return [f"Nothing {'else ' * bool(record.silenced)}needs mending{but}."]


def checkup_table(record: Record) -> List[Block]:
    if not holds_alone(record, Holds.CHECKUP):
        return []
    lines = [f"Could not check {some_of(ids)}: {why}" for why, ids in _by_reason(record).items()]
    return [*machine_blocks(record), *map(Text, ["\n".join(lines[:_SHOWN_REASONS])] * bool(lines))]


def machine_blocks(record: Record) -> List[Block]:
    rows = [["Board", _board(record)]] if record.board else []
    if "python" in record.stack:
        python = record.stack["python"]
        rows.append(["Python", f"{python.get('version')} ({python.get('executable')})"])
    tensorflow, protobuf = record.stack.get("tensorflow"), record.stack.get("protobuf")
    if tensorflow:
        rows.append(["TensorFlow", tensorflow.get("version", "of unknown version")])
    if protobuf:
        backend = f", {protobuf['backend']} backend" if "backend" in protobuf else ""
        rows.append(["protobuf", f"{protobuf.get('version')}{backend}"])
    return [Heading("Machine"), Table([], rows)] if rows else []


def neighbour_blocks(record: Record) -> List[Block]:
    if "neighbours" not in record.stack or not holds_alone(record, Holds.CHECKUP):
        return []
    found = record.stack["neighbours"]
    rows = [
        [title, found[name].get("version") or "unknown", _use_of_the_gpu(name, found[name])]
        for name, title in NEIGHBOURS.items()
        if name in found
    ]
    blocks: List[Block] = [Heading("Beside TensorFlow")]
    if rows:
        blocks.append(Table(["Library", "Version", "Can use the GPU"], rows))
    absent = [title for name, title in NEIGHBOURS.items() if name not in found]
    if absent:
        blocks.append(Text(f"Not among this Python's packages: {', '.join(absent)}."))
    if "tensorrt" in record.stack and "tensorrt" not in found:
        version = record.stack["tensorrt"]["version"]
        blocks.append(
            Text(f"The machine has TensorRT {version}, but this Python lacks its bindings.")
        )
    return blocks


def _use_of_the_gpu(name: str, found: Neighbour) -> str:
    if found.get("imports") is False:
        answer = "no: it cannot be imported"
    elif name == "tflite":
        answer = "no: it has no CUDA delegate"
    elif found.get("is_cuda_build") is False:
        answer = "no: built without CUDA"
    elif "imports" not in found:
        answer = "built with CUDA; not tried" if found.get("is_cuda_build") else "not tried"
    else:
        answer = "yes" if found.get("reaches_gpu") else "no: it reaches none"
    if "has_gstreamer" in found:
        answer += f"; {'with' if found['has_gstreamer'] else 'without'} GStreamer"
    return answer


def _board(record: Record) -> str:
    board = record.board
    if not board.get("is_jetson"):
        return "not a Jetson; only the software checks apply"
    parts = [board.get("name") or "Jetson"]
    releases = {
        "L4T": board.get("l4t"),
        "JetPack": board.get("jetpack") or board.get("jetpack_major"),
    }
    parts += [f"{label} {release}" for label, release in releases.items() if release]
    if board.get("in_container"):
        image = f" whose image is for L4T {board['image_l4t']}" if "image_l4t" in board else ""
        parts.append(f"in a container{image}")
    return ", ".join(parts)


def passed_blocks(record: Record) -> List[Block]:
    """Listed where checking is the point; elsewhere they would bury the measurement."""
    if not (record.passed and holds_alone(record, Holds.CHECKUP | Holds.INSPECTION)):
        return []
    return [Heading("Passed"), Table([], record.passed)]


def _by_reason(record: Record) -> Dict[str, List[str]]:
    ids_by_reason: Dict[str, List[str]] = {}
    for unchecked in record.unchecked:
        ids_by_reason.setdefault(unchecked.reason, []).append(unchecked.id)
    return ids_by_reason


def unchecked_blocks(record: Record) -> List[Block]:
    blocks: List[Block] = []
    ids_by_reason = _by_reason(record)
    if ids_by_reason:
        rows = [
            [cause_id, reason if cause_id == ids[0] else "(the same reason)"]
            for reason, ids in ids_by_reason.items()
            for cause_id in ids
        ]
        blocks += [Heading("Could not check"), Table([], rows)]
    return blocks + silenced_blocks(record)


def silenced_blocks(record: Record) -> List[Block]:
    return [Text(f"Found, but silenced: {', '.join(record.silenced)}.")] if record.silenced else []
