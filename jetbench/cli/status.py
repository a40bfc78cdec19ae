"""Exit statuses."""

from jetbench.record import SEVERITIES, Record

FINE = 0
FOUND = 1
BAD_INPUT = 2
MEASUREMENT_FAILED = 3
INTERRUPTED = 130  # As a shell reports SIGINT.
PIPE_CLOSED = 141  # As a shell reports SIGPIPE.


def status_of(record: Record, fail_on: str) -> int:
    if record.details.get("interrupted"):
        return INTERRUPTED
    if any(result.status == "failed" for result in record.results):
        return MEASUREMENT_FAILED
    if record.details.get("verdict") == "slower":
        return FOUND
    failing = () if fail_on == "never" else SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    return FOUND if any(finding.severity in failing for finding in record.findings) else FINE
