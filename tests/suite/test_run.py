import subprocess
import sys

import pytest

from jetbench.cli.status import status_of
from jetbench.history.store import Store, open_store
from jetbench.measure.clock import Clock
from jetbench.measure.observer import Observer
from jetbench.suite.conditions import cpu_in_use
from jetbench.suite.lock import run_lock
from tests.history.nights import runs_in
from tests.support.cli import jetbench
from tests.support.reports import on_screen
from tests.support.scripted import pids_of

BOOT_ID = "/proc/sys/kernel/random/boot_id"


def evidence(record, cause_id):
    return next((f"{f.evidence} {f.fix}" for f in record.findings if f.id == cause_id), None)


def test_a_slowdown_is_measured_again_and_named_with_what_changed(nights):
    assert "no baseline yet" in on_screen(nights.run())
    nights.board.set_mode(2)
    (nights.folder / "slow").write_text("1.5")
    (nights.folder / "scripted" / "model.bin").write_bytes(b"retrained")
    record = nights.run(live=False, reports={"junit": "out/run.xml", "prometheus": "out/run.prom"})
    assert record.details["verdict"] == "slower" and status_of(record, "never") == 1
    assert len(pids_of(nights.folder / "scripted")) == 3
    assert "power mode, MAXN to" in on_screen(record) and "model file of scripted" in on_screen(
        record
    )
    assert "<failure" in (nights.folder / "out" / "run.xml").read_text()
    assert [len(series["points"]) for series in record.details["history"]][0] == 2


def test_one_failing_model_does_not_stop_the_rest_and_fails_the_run(nights):
    budgets = {"load_s": "1ms", "peak_rss_mib": "100 GiB"}
    record = nights.run(models=["missing", {**nights.model, "budgets": budgets}])
    assert [result.status for result in record.results] == ["failed", "ok"]
    assert status_of(record, "never") == 3
    assert [budget["met"] for budget in record.details["budgets"]] == [False, True]
    assert "load_s" in evidence(record, "budget-broken")


def test_a_busy_board_is_skipped_and_repeated_skips_fail(nights, monkeypatch):
    monkeypatch.setattr("jetbench.telemetry.Monitor.summary", lambda *_: {"gpu_load_pct": 90})
    first, second = (nights.run(fail_after_skips=2) for _ in range(2))
    assert "skipped. Another program kept the GPU 90% busy" in on_screen(first)
    assert not evidence(first, "runs-skipped") and evidence(second, "runs-skipped")
    assert [(run.verdict, run.figures) for run in runs_in(nights.store)] == [("skipped", [])] * 2


@pytest.mark.parametrize("cpu_pct, is_busy", [(100, False), (200, True)])
def test_a_nano_is_busy_when_others_take_more_than_one_core(monkeypatch, cpu_pct, is_busy):
    class Bench:
        class monitor:
            def events(*_):
                return {"busy_processes": [{"name": "slam", "cpu_pct": cpu_pct}]}

    monkeypatch.setattr("os.cpu_count", lambda: 4)
    assert cpu_in_use(Bench, 0, 0.35) == ["slam took 50% of the CPU."] * is_busy


@pytest.mark.parametrize("hold", [False, True])
def test_a_board_in_the_wrong_state_is_not_measured(nights, hold):
    nights.board.set_mode(2, pinned=False)
    record = nights.run(board={"power_mode": "maxn", "clocks_pinned": True, "hold": hold})
    assert record.details["verdict"] == "skipped" and not pids_of(nights.folder / "scripted")
    assert "must be pinned, and they are not" in evidence(record, "board-state-unmet")
    assert ("needs a reboot" in evidence(record, "board-state-unmet")) == hold


def test_a_board_that_stays_warm_is_measured_with_a_warning(nights):
    record = nights.run(cool_below=5, cool_down="0.1s", board={"power_mode": 0})
    assert record.results[0].status == "ok" and "not below 5 C" in evidence(
        record, "board-not-cooled"
    )


def test_losing_the_gpu_is_an_error_although_it_starts_a_new_series(nights):
    nights.run()
    store = Store(str(nights.store), create=False)
    with store.transaction(writing=True) as connection:
        connection.execute("UPDATE figures SET device = 'gpu'")
    store.close()
    assert evidence(nights.run(), "fell-back-to-cpu")


def test_the_deadline_stops_a_trial_and_the_command_after_still_runs(nights):
    (nights.folder / "slow").write_text("600")
    record = nights.run(deadline="1.5s", after="touch resumed")
    assert evidence(record, "deadline-passed") and record.results[0].status == "failed"
    assert (nights.folder / "resumed").exists()


def test_after_a_failed_command_nothing_is_measured_and_all_commands_after_run(nights):
    record = nights.run(before=["exit 7", "touch never"], after=["false", "touch resumed"])
    assert status_of(record, "never") == 3 and not (nights.folder / "never").exists()
    assert "exited with 7" in evidence(record, "suite-command-failed")
    assert "after the run exited with 1" in evidence(record, "suite-command-failed")
    assert (nights.folder / "resumed").exists()


@pytest.mark.parametrize("ending, reboot", [("KILL", False), ("KILL", True), ("TERM", False)])
def test_a_killed_run_resumes_the_robot_and_is_noticed_once(nights, ending, reboot):
    nights.board.write(BOOT_ID, "first")
    wait = "; sleep 60" if ending == "TERM" else ""
    config = nights.config(before=f"kill -{ending} $PPID{wait}", after="touch resumed")
    assert jetbench("run", config, "--root", nights.board.path).returncode in (-9, 130)
    assert (nights.folder / "resumed").exists()  # The command holds stderr until it has ended.
    nights.board.write(BOOT_ID, "second" if reboot else "first")
    noticed, later = (evidence(nights.run(before="false"), "run-unfinished") for _ in range(2))
    assert bool(noticed) == (ending == "KILL") and not later
    assert ("power supply" in (noticed or "")) == reboot


def test_a_run_waits_for_another_and_is_skipped_if_that_goes_on(nights):
    with run_lock(str(nights.folder / "another store"), "board", Clock(Observer()), 1) as ours:
        record = nights.run(deadline="0.3s", before="touch paused")
    assert ours and "skipped. Another run went on" in on_screen(record)
    assert not (nights.folder / "paused").exists()


def test_a_run_that_cannot_be_stored_is_still_reported(nights):
    forbid = "CREATE TRIGGER t BEFORE INSERT ON runs BEGIN SELECT abs(-9223372036854775808); END"
    store = Store(str(nights.store), create=True)
    store.rows(forbid)
    store.close()
    record = nights.run()
    assert record.results[0].status == "ok" and evidence(record, "run-not-stored")


def test_starting_a_run_imports_neither_pandas_nor_scipy():
    code = "import sys, jetbench.cli.run; print({'pandas', 'scipy', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_a_run_dated_before_the_last_says_that_the_clock_went_back(nights):
    assert not evidence(nights.run(), "clock-went-back")
    with open_store(str(nights.store)) as store, store.transaction(writing=True) as connection:
        connection.execute("UPDATE runs SET started = '2999-01-01T00:00:00Z'")
    assert "after a run of 2999" in evidence(nights.run(), "clock-went-back")
    assert not evidence(nights.run(), "clock-went-back")
