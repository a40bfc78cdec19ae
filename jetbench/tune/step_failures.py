"""How a step of tuning fails."""

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.launch import Trial
from jetbench.record import Result

EXHAUSTING = ("oom-kill", "timeout")  # Failures that more memory or time may cure.
_DISK_FULL = "No space left on device"


class StepFailed(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__(result.reason)
        self.result = result

    def unless_bad_input(self) -> Result:
        if self.result.details["failure"] == "input":
            raise InputError(str(self)) from None
        return self.result


def failed_form(reason: str, trial: Trial) -> Json:
    """What is remembered in place of a form."""
    require_room(reason + trial.output)
    kind = trial.failure.kind if trial.failure else "error"
    return {"failed": reason, "details": {"failure": kind, "output": trial.output}}


def require_room(failure_output: str) -> None:
    """A full disk is no verdict on a candidate, and must not be remembered as one."""
    if _DISK_FULL in failure_output:
        raise InputError("The disk is full. Make room, then run the same command to resume.")
