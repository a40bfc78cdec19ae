"""A scheduled run, from waiting for the lock to storing its record."""

import contextlib
import math
import os
from typing import List

from jetbench.board import read_board
from jetbench.errors import InputError
from jetbench.fix.hold import hold
from jetbench.history.runs import new_run_id, stored_run_of
from jetbench.history.store import Store, open_store, store_path
from jetbench.history.trends import clock_resets, figures_frame, latest_runs, trends
from jetbench.measure.bench import Bench
from jetbench.record import Record, Result
from jetbench.record.types.details import Details
from jetbench.record.types.history import ClockReset, ListedRun
from jetbench.rules.gathering import gather_findings
from jetbench.stack import read_stack
from jetbench.suite import identity
from jetbench.suite.blame import slow_nights_in_a_row
from jetbench.suite.conditions import unmet_state
from jetbench.suite.config import Suite
from jetbench.suite.hooks import around_run
from jetbench.suite.judging import budgets_of, fell_to_the_cpu
from jetbench.suite.lock import run_lock
from jetbench.suite.measuring import SuiteTrials

RECENT_RUNS = 30
_LONGEST_WAIT_S = 3600


def run_suite(suite: Suite, bench: Bench) -> Record:
    """`details["night"]` collects what befell the run itself, for rules/run/suite.py."""
    with open_store(store_path(suite.store), create=True) as store:
        board_id = identity.board_id(bench.root, store.own_id())
        most_s = suite.deadline or _LONGEST_WAIT_S
        with run_lock(store.path, board_id, bench.clock, most_s) as has_lock:
            record = _new_record(board_id, store)
            if has_lock:
                bench.clock.deadline_s = suite.deadline or math.inf
                _measure_as_underway(suite, bench, store, record)
            else:
                record.board = read_board(bench.root)
                record.details["night"]["busy"] = [f"Another run went on for over {most_s:g} s."]
                _leave_unmeasured(record, suite, "skipped", "Another run was measuring.")
            _judge_and_store(suite, bench, store, record)
        record.details["history"] = trends(store, figures_frame(store, board_id, None, RECENT_RUNS))
    return record


def _new_record(board_id: str, store: Store) -> Record:
    record = Record("run", details={"run": new_run_id(), "board_id": board_id})
    record.details.update({"image": os.environ.get("JETBENCH_IMAGE") or None, "store": store.path})
    record.details.update(Details(verdict="skipped", gates=[], budgets=[], changes=[], models={}))
    record.details["night"] = {"unnamed_board": board_id.startswith(identity.UNNAMED)}
    return record


def _measure_as_underway(suite: Suite, bench: Bench, store: Store, record: Record) -> None:
    """Only a kill or a power cut leaves the note that the run is under way."""
    run, board_id = record.details["run"], record.details["board_id"]
    unfinished = store.begin(run, board_id, record.started, identity.boot_id(bench.root))
    record.details["night"]["unfinished"] = unfinished
    try:
        _measure(suite, bench, store, record)
    except BaseException:
        with contextlib.suppress(InputError):  # The first error is the one to report.
            store.add([], settled=[run])
        raise


def _measure(suite: Suite, bench: Bench, store: Store, record: Record) -> None:
    night = record.details["night"]
    failed_commands: List[str] = night.setdefault("failed_commands", [])
    with around_run(suite, failed_commands), contextlib.ExitStack() as held:
        not_held = [] if failed_commands else _hold(suite, bench, held)
        record.board = read_board(bench.root)
        record.stack = bench.stack = read_stack(bench.python, bench.root, False)
        if failed_commands:
            _leave_unmeasured(record, suite, "failed", failed_commands[0])
            return
        night["unmet_state"] = not_held + unmet_state(record.board, suite.board)
        if night["unmet_state"]:
            _leave_unmeasured(record, suite, "skipped", "The board is not in the required state.")
        else:
            SuiteTrials(suite, bench, store, record).measure()


def _hold(suite: Suite, bench: Bench, held: contextlib.ExitStack) -> List[str]:
    """Why the board could not be put into its state, if it could not."""
    state = suite.board
    if state.hold:
        try:
            held.enter_context(hold(bench.root, state.power_mode, bool(state.clocks_pinned)))
        except InputError as error:
            return [str(error)]
    return []


def _leave_unmeasured(record: Record, suite: Suite, status: str, reason: str) -> None:
    record.results = [
        Result(model.name, "none", status=status, reason=reason) for model in suite.models
    ]


def _clock_resets(store: Store, record: Record) -> List[ClockReset]:
    run, board_id = record.details["run"], record.details["board_id"]
    tonight = ListedRun(run=run, board_id=board_id, started=record.started, verdict="")
    resets = clock_resets([tonight, *latest_runs(store, board_id, RECENT_RUNS)])
    return [each for each in resets if each["run"] == run]


def _judge_and_store(suite: Suite, bench: Bench, store: Store, record: Record) -> None:
    details, night = record.details, record.details["night"]
    night["fail_after_skips"] = suite.fail_after_skips
    if details["verdict"] == "skipped":
        night["skips_in_a_row"] = 1 + store.skips_in_a_row(details["board_id"])
    else:
        night["slow_nights_in_a_row"] = slow_nights_in_a_row(record, store, suite.fail_after_skips)
        details["budgets"] = budgets_of(record, suite.models)
        night["fell_to_the_cpu"] = fell_to_the_cpu(record, store, suite.models)
    night["clock_resets"] = _clock_resets(store, record)
    gather_findings(record, bench.silence)
    if len(details["models"]) == 1:  # Then it also reads as a record of infer.
        details.update(record.of_model(*details["models"]).details)
    settled = [details["run"], *(run["run"] for run in night.get("unfinished", []))]
    try:
        store.add([stored_run_of(record)], settled)
    except InputError as error:  # The measurements are still worth reporting.
        night["not_stored"] = str(error)
        gather_findings(record, bench.silence)
