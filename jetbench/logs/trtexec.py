"""What trtexec says as it builds: how far it is, where the layers run, and why it failed."""

import re
from typing import Dict, List, Optional, Set

_LONGEST_LINE = 4096
_LAYER = re.compile(r"\[(Dla|Gpu)Layer\] (.*)")
_LAYER_COUNT = re.compile(r"\] After [\w -]+: (\d{1,9}) layers")
_TIMED = re.compile(r"Timing Runner: (.*) \((?!Reformat)\w[^()]*\)$")
_NODE = re.compile(
    r"While parsing node number \d+ \[(\w+)|and operator: (\w+)|registered for op: (\w+)"
)
_PARSING_FAILED = re.compile("Failed to parse onnx file|Parsing model failed")
# The most telling first. A failure is followed by several errors that only pass it on.
_REASONS = [
    re.compile(pattern)
    for pattern in (
        r"(Unsupported ONNX data type: .*)",
        r'(?:Assertion failed|_NODE|_GRAPH|_VALUE): .*?"([^"]* [^"]*)"',
        r"(?:\[\d\]|_NODE:|_GRAPH:|_VALUE:) (?:Assertion failed: )?(?!Invalid Node - )(.+)",
        r"Error Code \d+: (?!Internal Error \(Assertion \w+ != nullptr)(.*)",
        r"(Assertion `.*)",
        r"(error while loading shared libraries.*)",
        r"\[E\] (?:\[TRT\] )?(?!Engine |Building engine|Failed to create eng|\w+\.cpp:|\[TRT)(.+)",
    )
]


class BuildLog:
    """It takes stdout and stderr in pieces, and keeps little of a verbose build's megabytes."""

    def __init__(self) -> None:
        self.layers: Dict[str, List[str]] = {"dla": [], "gpu": []}
        self.layer_count = 0  # After fusing.
        self.parsing_failed = False
        self._timed: Set[str] = set()
        self._op: Optional[str] = None
        self._reasons: Dict[int, str] = {}
        self._partial = b""
        self._reason_follows = False

    @property
    def layers_timed(self) -> int:
        """A layer that the timing cache knows may be passed over in silence."""
        return min(len(self._timed), self.layer_count)

    def add(self, chunk: bytes) -> None:
        *lines, partial = (self._partial + chunk).split(b"\n")
        self._partial = partial[:_LONGEST_LINE]
        for line in lines:
            self._read(line[:_LONGEST_LINE].decode(errors="replace").rstrip())

    def why_it_failed(self) -> Optional[str]:
        if not self._reasons:
            return None
        reason = self._reasons[min(self._reasons)].rstrip(". ")
        if reason == "false":  # All that TensorRT 10 says of an op that it knows, and lacks.
            return f"TensorRT's parser lacks the op {self._op}."
        reason += "" if reason.endswith(("?", "!")) else "."
        if not self.parsing_failed:
            return f"TensorRT said: {reason}"
        verb = "lacks" if reason.startswith("Plugin not found") else "refused"
        what = f"{verb} the op {self._op}" if self._op else "refused it"
        return f"TensorRT's parser {what}: {reason}"

    def _read(self, line: str) -> None:
        if " [V] " in line and "Layer] " not in line:
            count, timed = _LAYER_COUNT.search(line), _TIMED.search(line)
            self.layer_count = int(count.group(1)) if count else self.layer_count
            self._timed.update(timed.groups() if timed else ())
            return
        if self._reason_follows and line.strip() and "[E]" not in line:
            self._reasons.setdefault(0, line.strip())
        self._reason_follows = "Invalid Node - " in line
        layer, node = _LAYER.search(line), _NODE.search(line)
        if layer:
            self.layers[layer.group(1).lower()].append(layer.group(2))
        elif node and ("[E]" in line or not self._reasons):
            self._op = next(filter(None, node.groups()))
        self.parsing_failed |= bool(_PARSING_FAILED.search(line))
        is_survived = layer or " [W] " in line or (" [I] " in line and "[E]" not in line)
        for rank, pattern in enumerate([] if is_survived else _REASONS):
            found = pattern.search(line)
            if found:
                self._reasons.setdefault(rank, found.group(1))
