"""What the figures of an accuracy check lead to."""

import pytest

from jetbench.tune.accuracy import FAILS_AT_ANOTHER_SIZE, objection
from jetbench.tune.options import TuneOptions

TOLERANCES = {"full": 0.005, "half": 0.02, "int8": 0.05}


def verdict(precision, error, task=None, resized_error=0, **options):
    accuracy = {"error": error, "output": "y", "problem": None, "proves_nothing": None}
    accuracy.update(tolerance=options.get("tolerance", TOLERANCES[precision]))
    accuracy.update(resized_error=resized_error, **({"task": task} if task else {}))
    return objection(accuracy, precision, TuneOptions(**options))


def task(metric, loss, inputs=1000, high=100, unscored_error=0):
    facts = {"metric": metric, "loss": loss, "inputs": inputs, "high": high}
    return {**facts, "unscored_error": unscored_error, "unscored_output": "mask"}


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("error", [0.11, 0.6, 3])
def test_no_tolerance_is_offered_for_a_broken_conversion(precision, error):
    assert verdict(precision, error).startswith("Rejected. y is off by")
    assert "--tolerance" not in verdict(precision, error)


def test_a_near_miss_is_told_its_tolerance():
    assert verdict("int8", 0.061).endswith("--tolerance 0.062 would pass it.")


@pytest.mark.parametrize("metric", ["accuracy_pct", "map_pct"])
def test_with_labels_the_loss_decides_for_reduced_precision(metric):
    assert verdict("int8", 0.6, task(metric, 0.9)) is None
    assert "loses 1.1 points" in verdict("int8", 0.01, task(metric, 1.1))
    assert verdict("int8", 0.6, task(metric, 1.1), max_loss=2) is None


def test_labels_excuse_neither_full_precision_nor_other_outputs_nor_a_given_tolerance():
    assert "the conversion is broken" in verdict("full", 0.6, task("accuracy_pct", 0))
    assert "mask is off by 0.4" in verdict("int8", 0.6, task("map_pct", 0, unscored_error=0.4))
    assert "off by 0.03" in verdict("int8", 0.03, task("accuracy_pct", 0), tolerance=0.01)


def test_without_labels_the_top_class_decides_where_there_are_inputs_enough_to_tell():
    assert verdict("int8", 0.2, task("agreement_pct", 0.4)) is None
    assert "off by 0.2" in verdict("int8", 0.2, task("agreement_pct", 0, inputs=16))
    assert "off by 0.9" in verdict("int8", 0.9, task("agreement_pct", 0))
    assert "top class differs on 3%" in verdict("int8", 0.01, task("agreement_pct", 3))
    assert verdict("int8", 0.01, task("agreement_pct", 5, inputs=20, high=99.1)) is None
    assert "top class" in verdict("int8", 0.01, task("agreement_pct", 30, inputs=20, high=85))


@pytest.mark.parametrize("resized_error", [None, 0.5, 0.02])
def test_a_form_that_is_right_at_one_size_only_is_rejected(resized_error):
    assert verdict("full", 0, resized_error=resized_error) == FAILS_AT_ANOTHER_SIZE


@pytest.mark.parametrize(("precision", "resized_error"), [("full", 0.004), ("int8", 0.1)])
def test_another_size_allows_what_the_precision_does(precision, resized_error):
    assert verdict(precision, 0, resized_error=resized_error) is None


def test_an_output_beside_a_detectors_boxes_is_blamed_by_its_name():
    accuracy = {"error": 0.6, "output": "boxes", "of_detections": True, "tolerance": 0.05}
    accuracy.update(problem=None, task=task("map_pct", 0, unscored_error=0.4))
    assert objection(accuracy, "int8", TuneOptions()).startswith("Rejected. mask is off by 0.4")
