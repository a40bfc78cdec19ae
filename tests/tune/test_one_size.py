"""A form that fails with open sizes is converted again for one, and the report says so."""

import json

import pytest

from jetbench.record import Result
from jetbench.runtimes.description import Candidate
from jetbench.tune.lineup import _may_need_one_size
from jetbench.tune.trying import explained
from jetbench.worker.runtimes.base import BadInput
from tests.support.cli import BRIEF_CALLS, findings_by_id, record_of

in_this_process = pytest.mark.xdist_group("tensorflow in this process")


def save_function(function, shape, path):
    import tensorflow as tf

    module = tf.Module()
    module.call = tf.function(function, input_signature=[tf.TensorSpec(shape, name="x")])
    tf.saved_model.save(module, str(path), module.call)


@pytest.mark.once
@in_this_process
def test_a_winner_that_takes_one_size_warns_of_it(tmp_path, private_extras):
    import tensorflow as tf

    def with_an_op_that_only_a_known_size_folds_away(x):
        return x * tf.math.lgamma(tf.cast(tf.shape(x)[1], "float32"))

    save_function(with_an_op_that_only_a_known_size_folds_away, (1, None), tmp_path / "model")
    options = ["--out", tmp_path / "out", "--shape", "1,6", "--runtime", "onnx", "--install"]
    options += ["--goal", "memory", "--runs", 1]
    record, _ = record_of("tune", tmp_path / "model", *options, *BRIEF_CALLS, env=private_extras)
    assert record["tuning"]["winner"] == "onnx-cpu, one size"
    assert "[1, 6]" in findings_by_id(record)["fixed-input-shape"]["evidence"]
    assert json.loads((tmp_path / "out/tuned.json").read_text())["inputs"][0]["accepts"] == [1, 6]


@pytest.mark.parametrize(
    ("kind", "is_tried_again"),
    [("error", True), ("input", True), ("oom-kill", False), ("timeout", False)],
)
def test_what_ran_out_of_memory_or_time_is_not_tried_again(kind, is_tried_again):
    failed = Result("m", "tflite", status="failed", reason="No.", details={"failure": kind})
    candidate = Candidate("tflite", "tflite", "lite")
    assert _may_need_one_size(candidate, explained(failed, failed)) == is_tried_again


@pytest.mark.stack
@in_this_process
def test_a_fused_lstm_is_kept_from_the_fp16_converter(tmp_path):
    import tensorflow as tf

    from jetbench.worker.converters import lite

    if hasattr(tf.keras, "ops"):
        pytest.skip("Keras 3 does not fuse an LSTM")
    model = tf.keras.Sequential([tf.keras.Input((3, 2), 1), tf.keras.layers.LSTM(2)])
    model.save(str(tmp_path / "model"))
    source = {"path": str(tmp_path / "model"), "inputs": {}, "outputs": {}}
    request = {"source": source, "folder": str(tmp_path)}
    fused = lite.convert({**request, "options": {"weights": "float32"}})["path"]
    with pytest.raises(BadInput, match="LSTM in FP16"):
        lite.convert({**request, "options": {"weights": "float16"}, "earlier": fused})
