"""What a record holds. Rules and report sections go by this, never by the command's name."""

import enum

from jetbench.record.run import Record


class Holds(enum.Flag):
    CHECKUP = enum.auto()  # The board and the stack for their own sake.
    MODEL = enum.auto()  # One model, whatever was done with it.
    INSPECTION = enum.auto()  # That model read, and not run.
    STARTUP = enum.auto()  # That model timed as it is.
    CALLS = enum.auto()  # Its timed calls; or a failed trial, which may have been meant for them.
    TELEMETRY = enum.auto()
    PROGRAM = enum.auto()  # A watched program, with its log.
    PROFILE = enum.auto()  # The frames of a program.
    LOG_FILE = enum.auto()  # A log, and nothing of the program that wrote it.
    TUNING = enum.auto()
    PREPARATION = enum.auto()
    POWER_MODES = enum.auto()
    FIXES = enum.auto()
    COMPARISON = enum.auto()
    SUITE = enum.auto()
    SEVERAL = enum.auto()  # Models that were timed as they are, outside a suite.
    HISTORY = enum.auto()


def contents_of(record: Record) -> Holds:
    details = record.details
    has_machine = bool(record.board or record.stack)
    has_subject = "model" in details or "log" in details or "comparison" in details
    was_run = "method" in details or "telemetry" in details
    was_tuned = bool({"tuning", "preparation", "power_modes"} & set(details))
    has_calls = any("latency_p50_ms" in r.metrics or r.status == "failed" for r in record.results)
    held = {
        Holds.CHECKUP: "night" in details or (has_machine and not (has_subject or was_run)),
        Holds.MODEL: "model" in details,
        Holds.INSPECTION: "model" in details and not (was_run or was_tuned),
        Holds.STARTUP: "method" in details,
        Holds.CALLS: "method" in details and has_calls,
        Holds.TELEMETRY: "telemetry" in details,
        Holds.PROGRAM: "exit_status" in details,
        Holds.PROFILE: "profile" in details,
        Holds.LOG_FILE: "log" in details and "exit_status" not in details,
        Holds.TUNING: "tuning" in details,
        Holds.PREPARATION: "preparation" in details,
        Holds.POWER_MODES: "power_modes" in details,
        Holds.FIXES: "fix" in details,
        Holds.COMPARISON: "comparison" in details,
        Holds.SUITE: "night" in details,
        Holds.SEVERAL: "models" in details and "night" not in details,
        Holds.HISTORY: bool({"runs", "baselines", "clock_resets"} & set(details)),
    }
    return Holds(sum(flag.value for flag, is_held in held.items() if is_held))


def has_own_answer(record: Record) -> bool:
    """Whether it is about more than a checkup, a model or a program, each taken alone."""
    of_tuning = Holds.TUNING | Holds.PREPARATION | Holds.POWER_MODES | Holds.FIXES
    of_records = Holds.COMPARISON | Holds.SUITE | Holds.SEVERAL | Holds.HISTORY | Holds.LOG_FILE
    return bool(contents_of(record) & (of_tuning | of_records))


def holds_alone(record: Record, any_of: Holds) -> bool:
    return bool(contents_of(record) & any_of) and not has_own_answer(record)
