"""However a trial ends, it is named, and no process is left."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.cli import CHECKOUT, alarms, command_line, jetbench, record_of
from tests.support.scripted import pids_of, scripted_model
from tests.telemetry.waiting import wait_until

HANG_WITH_A_CHILD = """
if self.process == {process}:
    if os.fork() == 0:
        count_processes()
    time.sleep(600)
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "code, words, cause",
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", "out of memory", "oom-kill"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "SIGSEGV in the load phase", "worker-crashed"),
        ("os._exit(0)", "exited early", "worker-crashed"),
    ],
)
def test_a_worker_that_dies_is_a_failed_result_with_no_figures(tmp_path, code, words, cause):
    record, status = record_of("load-time", scripted_model(tmp_path, on_load=code))
    result = record["results"][0]
    assert (status, result["status"], result["metrics"]) == (3, "failed", {})
    assert words in result["reason"]
    assert alarms(record) == {cause}


def test_a_worker_that_hangs_is_stopped_with_its_children(tmp_path):
    model = scripted_model(tmp_path, on_load=HANG_WITH_A_CHILD.format(process=1))
    record, status = record_of("load-time", model, "--timeout", 4)
    assert (status, alarms(record)) == (3, {"worker-timeout"})
    assert len(pids_of(model)) == 2
    wait_until(lambda: all(map(is_gone, pids_of(model))))


def test_a_failed_workers_output_is_explained_and_a_quiet_ones_is_hidden(tmp_path):
    message = "libgomp.so.1: cannot allocate memory in static TLS block"
    code = f"print('chatter')\nif self.process > 2: raise ImportError('/usr/lib/{message}')"
    model = scripted_model(tmp_path, on_load=code)
    quiet = jetbench("load-time", model, "--runs", 1)
    assert "chatter" not in quiet.stdout + quiet.stderr
    assert "chatter" in jetbench("load-time", model, "--runs", 1, "--verbose").stderr
    assert alarms(record_of("load-time", model)[0]) == {"static-tls"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_jetbench_keeps_finished_trials_and_leaves_no_process(tmp_path, ending):
    model = scripted_model(tmp_path, on_load=HANG_WITH_A_CHILD.format(process=3))
    running = subprocess.Popen(
        command_line("load-time", model, "--runs", 5, "--json"),
        cwd=str(CHECKOUT),
        stdout=subprocess.PIPE,
    )
    wait_until(lambda: len(pids_of(model)) == 4, 60)
    running.send_signal(ending)
    output = running.communicate(timeout=60)[0]
    wait_until(lambda: all(map(is_gone, pids_of(model))))
    if ending != signal.SIGKILL:
        record = json.loads(output)
        assert (running.returncode, record["interrupted"]) == (130, True)
        assert record["results"][0]["runs"] == 2


def test_the_worker_sees_nothing_of_jetbench_and_volunteers_for_the_oom_killer(tmp_path):
    code = """
import sys
assert not any(name.split('.')[0] == 'jetbench' for name in sys.modules)
assert not any('worker' in entry for entry in sys.path), sys.path
assert 'JETBENCH_STORE' not in os.environ and os.environ['TF_FORCE_GPU_ALLOW_GROWTH'] == 'true'
assert open('/proc/self/oom_score_adj').read().strip() == '1000'
"""
    model = scripted_model(tmp_path, on_load=code)
    record, _ = record_of("load-time", model, "--runs", 1, env={"JETBENCH_STORE": "x"})
    assert record["results"][0]["status"] == "ok", record["results"][0]


def test_the_main_process_never_imports_tensorflow_or_numpy_before_the_workers_end(models):
    code = (
        "import sys, jetbench\n"
        "assert jetbench.load_time(sys.argv[1], runs=1).results[0].value('load_s') > 0\n"
        "assert not {'tensorflow', 'numpy', 'scipy', 'pandas'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, str(models / "tf1")], cwd=str(CHECKOUT))
    assert done.returncode == 0
