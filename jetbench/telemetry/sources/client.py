"""A source that is a script of clients/, run in whichever interpreter has its library.

A process of its own keeps the library's memory, hangs and side effects out of jetbench.
"""

import json
import os
import shutil
import sys
from typing import Iterable, List, Optional

from jetbench.board.sensors.thermal import real_temperatures
from jetbench.launch import worker_environment
from jetbench.telemetry.sample import Sample
from jetbench.telemetry.sources.child import Child
from jetbench.telemetry.sources.jtop_copies import interpreters_of_jtop
from jetbench.telemetry.sources.source import Reading, SourceAbsent, SourceFailed
from jetbench.telemetry.sources.stream import Stream

_SCRIPTS = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "clients")
_SETTLE_LIMIT_S = 20.0  # jtop first runs dpkg, nvcc and more, which is slow from an SD card.


class _NotInstalled(SourceFailed):
    pass


class _WrongCopy(SourceFailed):
    pass


_ERRORS = {"not-installed": _NotInstalled, "wrong-copy": _WrongCopy, "absent": SourceAbsent}


class Client(Stream):
    package: str  # The library's name on PyPI.

    def start(self) -> List[Reading]:
        script = os.path.join(_SCRIPTS, f"{self.name}_client.py")
        reason = f"no Python here has the package {self.package}"
        for python in self._interpreters():
            self.facts = {"python": python}
            try:
                argv = [python, script, str(self.interval_s)]
                return self.follow(Child(argv, worker_environment(python)))
            except _WrongCopy as error:
                reason = str(error)
            except _NotInstalled:
                pass
            self.stop()
        raise SourceFailed(reason)

    def parse(self, line: str) -> Optional[Reading]:
        if "SyntaxError" in line:  # JetPack 4 still has Python 2, and jtop may be installed there.
            raise _WrongCopy(f"{self.facts['python']} is older than Python 3.6")
        if not line.startswith('{"'):
            return None
        message = json.loads(line)
        if "error" in message:
            raise _ERRORS.get(message["kind"], SourceFailed)(message["error"])
        if "ready" in message:
            self.facts.update(message["ready"])
            self.allow(_SETTLE_LIMIT_S)
            return None
        sample = Sample(**message["sample"])
        return message["t"], sample._replace(
            temperatures_c=real_temperatures(sample.temperatures_c)
        )

    def _interpreters(self) -> Iterable[str]:
        """The likeliest first. jtop's own also has NVML's library, from version 7."""
        names = [
            *interpreters_of_jtop(),
            sys.executable,
            self.python,
            "/usr/bin/python3",
            "python3",
        ]
        found = [path for path in map(shutil.which, names) if path]
        return sorted(set(found), key=found.index)
