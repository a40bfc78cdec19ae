"""TensorFlow's own forms, interruption, and the gate on a model that is really broken."""

import json
import signal
import subprocess
import sys

import pytest

from jetbench import read_record
from jetbench.report.sections.tune_answer import tune_answer
from jetbench.tune.job import OUT_OF_TIME
from tests.support.cli import BRIEF_CALLS, CHECKOUT, alarms, command_line, record_of
from tests.telemetry.waiting import wait_until

CORRUPT = """
import sys, numpy as np, tensorflow as tf
graph = tf.compat.v1.GraphDef.FromString(open(sys.argv[1], "rb").read())
weights = max((node.attr["value"].tensor for node in graph.node if node.op == "Const"),
              key=lambda tensor: len(tensor.tensor_content))
assert len(weights.tensor_content) == 3 * 3 * 8 * 8 * 4
weights.tensor_content = np.frombuffer(weights.tensor_content, "float32")[::-1].tobytes()
open(sys.argv[1], "wb").write(graph.SerializeToString())
"""


@pytest.mark.stack
def test_an_interrupted_tuning_resumes_and_rejects_a_corrupted_weight_tensor(models, tmp_path):
    arguments = (
        "tune",
        models / "cnn",
        "--out",
        tmp_path / "out",
        "--runtime",
        "tensorflow",
        "--goal",
        "startup",
        "--runs",
        1,
        *BRIEF_CALLS,
    )
    running = subprocess.Popen(
        command_line(*arguments, "--json"), cwd=str(CHECKOUT), stdout=subprocess.PIPE
    )

    def finished_frozen_graphs():
        return [
            p for p in tmp_path.glob(".*/*/*/model.pb") if p.parent.with_suffix(".json").exists()
        ]

    wait_until(finished_frozen_graphs, 400)
    running.send_signal(signal.SIGTERM)
    interrupted = json.loads(running.communicate()[0])
    assert (running.returncode, (tmp_path / "out").exists()) == (130, False)

    subprocess.run([sys.executable, "-c", CORRUPT, str(finished_frozen_graphs()[0])], check=True)
    record, status = record_of(*arguments)
    results = {result["variant"]: result for result in record["results"]}
    assert interrupted["interrupted"]
    assert status == 0 and not record["tuning"]["winner"].startswith("frozen")
    assert results["serving-only"]["status"] == results["xla"]["status"] == "ok"
    assert results["frozen-quick-start"]["status"] == "failed"
    assert results["frozen-quick-start"]["reason"].endswith("the conversion is broken.")
    assert results["frozen-quick-start"]["accuracy"]["error"] > 0.05


@pytest.mark.once
def test_with_no_time_the_original_is_handed_over_and_the_rest_is_listed(models, tmp_path):
    out = tmp_path / "out"
    record, status = record_of("tune", models / "tf1", "--out", out, "--budget", 0.1)
    assert (status, record["tuning"]["winner"]) == (0, "signature")
    assert OUT_OF_TIME in {result.get("reason") for result in record["results"]}
    answer = tune_answer(read_record(out / "record.json"))
    assert answer.startswith("Not finished: the time budget of 0.1 s") and "Nothing" not in answer
    assert f"jetbench tune --json {models / 'tf1'} --out {out} --budget 600\n" in answer
    assert subprocess.call([sys.executable, "-I", str(out / "load.py")]) == 0
    assert not any(path.is_symlink() for path in out.rglob("*"))


@pytest.mark.once
def test_outputs_that_ignore_the_inputs_let_no_candidate_pass(models, tmp_path):
    record, _ = record_of("tune", models / "constant", "--out", tmp_path / "out")
    assert alarms(record) == {"accuracy-unproven"}
    assert len(record["results"]) == 1


@pytest.mark.once
def test_the_users_own_comparison_decides(models, tmp_path):
    check = tmp_path / "my_check.py"
    check.write_text(
        "import sys\n"
        "def compare(expected, actual):\n"
        "    ours = [name for name in sys.modules if '_tuned' in name]\n"
        "    assert not any(name.endswith('.lite') for name in ours), 'lite'\n"
        "    return True\n"
    )
    options = "--runtime", "tflite", "--compare-with", check, "--goal", "memory", *BRIEF_CALLS
    record, _ = record_of("tune", models / "frozen.pb", "--out", tmp_path / "out", *options)
    results = {result["variant"]: result for result in record["results"]}
    assert record["tuning"]["winner"] == "frozen-graph"
    assert results["tflite"]["reason"] == "Rejected. It failed your comparison on input 1: lite."
