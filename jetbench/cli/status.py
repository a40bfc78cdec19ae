"""Exit statuses."""

from jetbench.record import Record

FINE = 0
FOUND = 1
BAD_INPUT = 2
MEASUREMENT_FAILED = 3
INTERRUPTED = 130  # As a shell reports SIGINT.
PIPE_CLOSED = 141  # As a shell reports SIGPIPE.


def status_of(record: Record, fail_on: str) -> int:
    if record.details.get("interrupted"):
        return INTERRUPTED
    # A candidate that fails is one of the things that tuning sets out to learn.
    needed = record.results[:1] if "tuning" in record.details else record.results
    if any(result.status == "failed" for result in needed):
        return MEASUREMENT_FAILED
    if record.details.get("verdict") == "slower":
        return FOUND
    return FOUND if any(finding.fails(fail_on) for finding in record.findings) else FINE
