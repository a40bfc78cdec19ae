"""The five cases that jetbench exists for, each beside a healthy twin."""

import sys

import pytest

from tests.support.boards import make_board
from tests.support.cli import alarms, findings_by_id, record_of, values
from tests.support.scripted import scripted_model

SLOW_PROTOBUF = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}
FIT_LOOP = """
import tensorflow as tf
model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
x, y = tf.ones((8, 4)), tf.ones((8, 1))
for _ in range(6):
    {step}
"""


@pytest.mark.stack
def test_a_slow_load_is_blamed_on_protobuf_and_not_on_the_power_mode(models, tmp_path):
    board = make_board(tmp_path, "agx-xavier")
    board.enter_container()
    command = "load-time", models / "cnn", "--runs", 1, "--root", board.path
    slow, status = record_of(*command, env=SLOW_PROTOBUF)
    figures = values(slow["results"][0])
    assert (status, alarms(slow)) == (1, {"protobuf-pure-python"})
    assert 0 < figures["load_protobuf_s"] < figures["load_s"]
    assert f"{figures['load_protobuf_s']:.2f} s of the" in slow["findings"][0]["evidence"]
    assert "unset PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION" in slow["findings"][0]["fix"]

    fast, status = record_of(*command)
    figures = values(fast["results"][0])
    parts = [figures[f"load_{part}_s"] for part in ("read", "parse", "build", "restore")]
    assert (status, alarms(fast)) == (0, set())
    assert min(parts) > 0 and sum(parts) == pytest.approx(figures["load_s"])
    assert "load_protobuf_s" not in figures


def test_slow_protobuf_that_only_the_load_imports_is_named_without_a_cost(tmp_path):
    model = scripted_model(tmp_path, on_load="import google.protobuf.descriptor_pb2")
    record, _ = record_of("load-time", model, "--runs", 1, env=SLOW_PROTOBUF)
    assert "cost_s" not in findings_by_id(record)["protobuf-pure-python"]


@pytest.mark.stack
def test_predict_on_each_frame_is_timed_beside_code_that_replaces_it(models):
    record, _ = record_of("infer", models / "cnn.h5", "--runs", 1, "--duration", 0.5)
    styles = {result["variant"]: values(result)["latency_p50_ms"] for result in record["results"]}
    assert list(styles) == ["tf.function", "predict", "predict_on_batch", "eager"]
    assert alarms(record) == {"predict-in-loop"}
    assert record["bottleneck"]["kind"] == "python-overhead"
    found = findings_by_id(record)["predict-in-loop"]
    assert f"{styles['predict']:.1f} ms" in found["evidence"]
    assert any("Conv2D" in op["op"] for op in record["results"][0]["trace"]["ops"])
    assert "placement" in [unchecked["id"] for unchecked in record["unchecked"]]

    advice = "\n".join(line[4:] for line in found["fix"].splitlines() if line.startswith("    "))
    program = (
        "import tensorflow as tf\n"
        "tf.debugging.set_log_device_placement(True)\n"
        f"model = tf.keras.models.load_model({str(models / 'cnn.h5')!r}, compile=False)\n"
        f"{advice}\n"
        "for _ in range(6): assert infer(tf.ones((1, 32, 32, 3))).shape == (1, 4)"
    )
    mended, status = record_of("watch", "--", sys.executable, "-c", program)
    assert (status, alarms(mended)) == (0, set())


def test_the_dataset_lines_of_a_predict_loop_on_a_gpu_are_harmless(field_data):
    record, status = record_of("explain", field_data / "logs" / "xavier-predict-loop.log")
    assert findings_by_id(record)["noise-dataset-on-cpu"]["severity"] == "harmless"
    assert (status, alarms(record)) == (0, set())


@pytest.mark.parametrize("load_pct, verdict", [(4, "undecided"), (97, "gpu")])
def test_a_gpu_that_looks_idle_is_judged_by_its_load_during_the_calls(tmp_path, load_pct, verdict):
    board = make_board(tmp_path, "orin-nano")
    board.remove("/sys/bus/i2c", "/sys/class/hwmon")
    board.set_gpu_load(load_pct)
    model = scripted_model(tmp_path, device="gpu")
    record, _ = record_of("infer", model, "--runs", 1, "--duration", 1, "--root", board.path)
    assert record["bottleneck"]["kind"] == verdict
    assert f"GPU load was {load_pct}% during the calls" in record["bottleneck"]["evidence"]


def test_the_log_of_a_desktop_gpu_that_looks_idle_raises_nothing(field_data):
    record, _ = record_of("explain", field_data / "logs" / "windows-idle-gpu.log")
    assert alarms(record) == set()


@pytest.mark.stack
def test_an_int32_matmul_in_a_nested_function_is_named_with_its_cast(models):
    record, _ = record_of("inspect", models / "matmul_int32")
    (found,) = record["findings"]
    nodes = [line.strip() for line in found["evidence"].splitlines() if line.startswith("    ")]
    assert found["id"] == "op-without-gpu-kernel"
    assert len(nodes) == 1 and nodes[0].endswith("/product (MatMul on int32)")
    assert "tf.cast(a, tf.float32)" in found["fix"]

    # This twin also holds an int32 MatMul, in a function that its signature never calls.
    twin, _ = record_of("inspect", models / "matmul_float32")
    assert twin["findings"] == []
    assert "op-without-gpu-kernel" in [passed["id"] for passed in twin["passed"]]


@pytest.mark.stack
@pytest.mark.parametrize(
    "step, expected",
    [("model.fit(x, y, verbose=0)", {"predict-in-loop"}), ("model.train_on_batch(x, y)", set())],
)
def test_fit_for_each_step_is_caught_and_its_dataset_lines_are_harmless(step, expected):
    logged = FIT_LOOP.replace("tf\n", "tf\ntf.debugging.set_log_device_placement(True)\n", 1)
    record, status = record_of("watch", "--", sys.executable, "-c", logged.format(step=step))
    assert (status, alarms(record)) == (0, expected)
    if expected:
        found = findings_by_id(record)
        assert found["noise-dataset-on-cpu"]["severity"] == "harmless"
        assert "train_on_batch" in found["predict-in-loop"]["fix"]
        assert record["bottleneck"]["kind"] == "python-overhead"
