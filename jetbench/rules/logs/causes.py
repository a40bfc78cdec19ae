"""The causes that a log's messages reveal, and the waits that they leave unexplained."""

import re
from typing import List

from jetbench.causes import finding
from jetbench.record import Finding, Holds, Record
from jetbench.record.types.log import Log, Stall
from jetbench.rules.logs.messages import (
    examples_of,
    findings_of,
    messages_shown,
    numbered,
    small_pool,
)
from jetbench.rules.registry import Outcome, rule
from jetbench.rules.stack.context import has_gpu

_LONG_WAIT_S = 20.0  # Importing TensorFlow, the longest ordinary wait, takes up to 18 s.
_COMPILING_S = 60.0  # Both compilers below take minutes; start-up on a Nano can take half of one.
_COMPILES_AFTER = (
    (
        "tftrt-runtime-build",
        re.compile("Loaded TensorRT version|library libnvinfer_plugin|explicit QDQ"),
    ),
    ("ptx-jit", re.compile("Adding visible gpu devices")),
)
_EXPLAIN_A_WAIT = {"ptx-jit", "tftrt-runtime-build", "protobuf-pure-python"}


@rule("log-messages", Holds.LOG_FILE | Holds.PROGRAM)
def known_messages(record: Record) -> Outcome:
    """The log holds no message of a known problem."""
    log = record.details["log"]
    messages = messages_shown(log, record.board)
    if "loader" in record.stack and not has_gpu(record):
        # A program that runs no op of TensorFlow's never logs that there is no GPU.
        messages = [m for m in messages if (m.topic, m.kind) != ("cuda-libs-missing", "notice")]
    findings = findings_of(messages, log, record.board) + small_pool(log)
    if record.board.get("is_jetson") is False and any(f.id == "no-gpu-found" for f in findings):
        return _without_a_gpu(findings)
    return findings


def _without_a_gpu(findings: List[Finding]) -> List[Finding]:
    """A desktop need not have a GPU, and then needs no CUDA either."""
    return [
        found._replace(severity="info") if found[:2] == ("no-gpu-found", "warning") else found
        for found in findings
        if found.id != "cuda-libs-missing"
    ]


@rule("unexplained-stall", Holds.LOG_FILE)
def long_waits(record: Record) -> Outcome:
    """The log shows no long wait, or shows its cause."""
    log = record.details["log"]
    compiling = [
        finding(cause_id, _stall_evidence(stall, ", which suggests this cause"), severity="warning")
        for stall in log["stalls"]
        for cause_id, last_words in _COMPILES_AFTER
        if stall["seconds"] >= _COMPILING_S and last_words.search(stall["before"][1])
    ]
    if compiling or any(
        message.topic in _EXPLAIN_A_WAIT for message in messages_shown(log, record.board)
    ):
        return compiling
    waits = _slow_loads(log) + [
        _stall_evidence(stall, "") for stall in log["stalls"] if stall["seconds"] >= _LONG_WAIT_S
    ]
    return finding("unexplained-stall", waits[0]) if waits else None


def _slow_loads(log: Log) -> List[str]:
    return [
        f"A load took {float(example['value']):.0f} s:\n{numbered(example['lines'])}"
        for example in examples_of(log, "load-seconds/hint")
        if float(example["value"]) >= _LONG_WAIT_S
    ]


def _stall_evidence(stall: Stall, remark: str) -> str:
    lines = numbered([stall["before"], stall["after"]])
    return f"{stall['seconds']:.0f} s passed between these lines{remark}:\n{lines}"
