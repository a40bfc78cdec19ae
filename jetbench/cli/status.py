"""Exit statuses."""

from jetbench.record import Record
from jetbench.record.headlines import has_failed

FINE = 0
FOUND = 1
BAD_INPUT = 2
MEASUREMENT_FAILED = 3
INTERRUPTED = 130  # As a shell reports SIGINT.
PIPE_CLOSED = 141  # As a shell reports SIGPIPE.


def status_of(record: Record, fail_on: str) -> int:
    if record.details.get("interrupted"):
        return INTERRUPTED
    if has_failed(record):
        return MEASUREMENT_FAILED
    if record.details.get("verdict") == "slower":
        return FOUND
    return FOUND if any(finding.fails(fail_on) for finding in record.findings) else FINE
