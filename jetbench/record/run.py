"""The record of one command."""

import copy
import time
from typing import List, Optional

from jetbench.compat import Json
from jetbench.record.files import json_text
from jetbench.record.outcomes import Finding, Passed, Unchecked
from jetbench.record.result import Result
from jetbench.record.types.board import Board
from jetbench.record.types.details import Details
from jetbench.record.types.stack import Stack
from jetbench.version import __version__

FORMAT = 1
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


class Record:
    """Facts, results and findings; `details` holds the JSON keys that only some commands have."""

    def __init__(
        self,
        command: str,
        *,
        board: Optional[Board] = None,
        stack: Optional[Stack] = None,
        results: Optional[List[Result]] = None,
        details: Optional[Details] = None,
    ) -> None:
        self.command = command
        self.started = time.strftime(TIME_FORMAT, time.gmtime())
        self.board: Board = board or {}
        self.stack: Stack = stack or {}
        self.results = results or []
        self.details: Details = details or {}
        self.findings: List[Finding] = []
        self.passed: List[Passed] = []
        self.unchecked: List[Unchecked] = []
        self.silenced: List[str] = []

    def of_model(self, name: str) -> "Record":
        """One model's share of a suite's record, as measuring it alone would have given it."""
        part = copy.copy(self)
        part.results = [result for result in self.results if result.model == name]
        part.details = {**self.details.get("models", {}).get(name, {})}
        if "telemetry" in self.details:
            part.details["telemetry"] = self.details["telemetry"]
        return part

    def to_dict(self) -> Json:
        return {
            "format": FORMAT,
            "jetbench": __version__,
            "command": self.command,
            "started": self.started,
            "board": self.board,
            "stack": self.stack,
            "results": [result.to_dict() for result in self.results],
            "findings": [finding.to_dict() for finding in self.findings],
            "passed": [dict(passed._asdict()) for passed in self.passed],
            "unchecked": [dict(unchecked._asdict()) for unchecked in self.unchecked],
            "silenced": self.silenced,
            **self.details,
        }

    def to_json(self) -> str:
        return json_text(self.to_dict())
