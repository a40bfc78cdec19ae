"""How a watched program ended."""

import signal

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import Outcome, rule


@rule("oom-kill", Holds.PROGRAM)
def program_was_not_killed(record: Record) -> Outcome:
    """The program was not ended by SIGKILL."""
    was_stopped = "stopped_after_s" in record.details.get("program", {})
    if was_stopped or record.details["exit_status"] != 128 + signal.SIGKILL:
        return None
    return finding(
        "oom-kill",
        "The program ended by SIGKILL. Unless someone sent that, the kernel was out of memory.",
    )
