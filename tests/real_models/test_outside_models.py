"""Models that others made, through the real commands."""

import sys
from pathlib import Path

import pytest

from tests.support.cli import findings_by_id, record_of
from tests.support.outside_models import basic_pitch, emotion_model

HAS_KERAS_3 = any(Path(sys.prefix).glob("lib/python*/site-packages/keras-3.*-info"))
BRIEFLY = ("--duration", 1, "--no-call-styles")


def measured(command, model, *options):
    record, status = record_of(command, model, "--runs", 1, *options)
    result = record["results"][0]
    assert result["status"] == "ok", result["reason"]
    assert status == 0, record["findings"]
    metrics = {name: metric["value"] for name, metric in result["metrics"].items()}
    assert 0 < metrics["load_s"] < metrics["ready_s"]
    return record, result, metrics


def shapes(result):
    return [each["shape"] for each in result["inputs"]]


@pytest.mark.stack
def test_basic_pitch_is_measured_even_where_keras_3_refuses_it(afresh):
    record, result, metrics = measured("infer", basic_pitch(), *BRIEFLY)
    assert shapes(result) == [[1, 43844, 1]]
    assert metrics["latency_p50_ms"] > 0
    assert ("keras3-legacy-model" in findings_by_id(record)) == HAS_KERAS_3
    assert (result.get("loader") == "v1") == HAS_KERAS_3


@pytest.mark.stack
def test_the_emotion_model_of_keras_2_0_is_timed_inside_one_function(afresh):
    record, result, metrics = measured("infer", emotion_model(), *BRIEFLY, "--no-trace")
    assert shapes(result) == [[1, 64, 64, 1]]
    assert result["variant"] == "tf.function"
    assert "keras3-legacy-model" not in findings_by_id(record)
    assert metrics["latency_p50_ms"] > 0


@pytest.mark.once
@pytest.mark.parametrize("model", [basic_pitch, emotion_model])
def test_load_time_splits_the_load(model):
    _, _, metrics = measured("load-time", model())
    assert 0 < metrics["load_build_s"] < metrics["load_s"]
