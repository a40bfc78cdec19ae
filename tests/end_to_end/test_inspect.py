"""`inspect`, through the installed TensorFlow's real kernel registry."""

import pytest

from tests.support.cli import alarms, findings_by_id, jetbench, record_of

pytestmark = pytest.mark.stack


def test_signatures_sizes_and_the_saving_version_are_listed(models):
    done = jetbench("inspect", models / "cnn", "--details")
    assert "No findings" in done.stdout
    assert "float32[?,32,32,3]" in done.stdout and "float32[?,4]" in done.stdout
    assert "Saved by       TensorFlow 2." in done.stdout
    assert "Parameters     844" in done.stdout


def test_an_rnn_that_was_saved_stepwise_is_named_once(models):
    record, _ = record_of("inspect", models / "stepwise_rnn")
    (line,) = findings_by_id(record)["rnn-not-cudnn"]["evidence"].splitlines()
    assert line.count("/encoder") == 1 and "lstm_cell" in line


def test_only_the_rnn_that_misses_cudnn_is_named(models):
    record, _ = record_of("inspect", models / "rnn.h5")
    assert alarms(record) == {"rnn-not-cudnn"}
    assert findings_by_id(record)["rnn-not-cudnn"]["evidence"] == (
        "stepwise runs step by step: it has recurrent_dropout=0.2."
    )
    outputs = record["model"]["signatures"]["default"]["outputs"]
    assert [(each["name"], each["shape"]) for each in outputs] == [
        ("first", [None, 1]),
        ("second", [None, 2]),
    ]


@pytest.mark.parametrize(
    "name, cause",
    [
        ("matmul_float64", "float64-compute"),
        ("detector", "nms-postprocessing"),
        ("pinned", "op-pinned-to-cpu"),
    ],
)
def test_each_fault_raises_its_own_finding_alone(models, name, cause):
    assert alarms(record_of("inspect", models / name)[0]) == {cause}
