"""The record of one command."""

import json
import time
from typing import List, Optional

from jetbench.record.outcomes import Finding, Passed, Unchecked
from jetbench.record.result import Facts, Result
from jetbench.version import __version__

FORMAT = 1
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


class Record:
    """Facts, results and findings; `details` holds the JSON keys that only some commands have."""

    def __init__(
        self,
        command: str,
        *,
        board: Optional[Facts] = None,
        stack: Optional[Facts] = None,
        results: Optional[List[Result]] = None,
        details: Optional[Facts] = None,
    ) -> None:
        self.command = command
        self.started = time.strftime(TIME_FORMAT, time.gmtime())
        self.board = board or {}
        self.stack = stack or {}
        self.results = results or []
        self.details = details or {}
        self.findings: List[Finding] = []
        self.passed: List[Passed] = []
        self.unchecked: List[Unchecked] = []
        self.silenced: List[str] = []

    def to_dict(self) -> Facts:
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
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"
