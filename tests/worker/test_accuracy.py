import numpy as np
import pytest

from jetbench.worker.runtimes.accuracy import compare
from jetbench.worker.runtimes.samples import read_samples, save_samples

TOLERANCE = 0.001


def passes(expected, actual, tolerance=TOLERANCE):
    found = compare(expected, actual, tolerance, score_threshold=0.3)
    return not (found.problem or found.proves_nothing) and found.error <= tolerance


def outputs(scale=1.0, offset=0.0, shape=(1, 10)):
    random = np.random.RandomState(0)
    return [{"y": (offset + scale * random.rand(*shape)).astype("float32")} for _ in range(8)]


def changed(samples, change, name="y"):
    return [{**sample, name: change(sample[name].copy())} for sample in samples]


def detections(scores=(0.9, 0.8, 0.8, 0.1)):
    random = np.random.RandomState(0)
    samples = []
    for _ in range(3):
        corners = np.arange(4)[:, None] * 0.25 + random.rand(4, 2) * 0.05
        samples.append(
            {
                "output_0": np.hstack([corners, corners + 0.2])[None],
                "output_1": np.array([scores]),
                "output_2": np.array([[3.0, 1.0, 2.0, 7.0]]),
                "output_3": np.array([4]),
            }
        )
    return samples


@pytest.mark.parametrize("scale", [1e-9, 1, 1e6])
def test_the_tolerance_scales_with_the_output(scale):
    expected = outputs(scale)
    assert passes(expected, changed(expected, lambda y: y * (1 + 1e-5)))
    assert not passes(expected, changed(expected, lambda y: y * 1.01))
    assert not passes(expected, changed(expected, np.zeros_like))


def test_a_constant_answer_fails_where_outputs_move_little():
    expected = outputs(scale=1e-3, offset=1)
    assert not passes(expected, [expected[0]] * 8)


def test_outputs_that_ignore_the_inputs_prove_nothing():
    constant = outputs(scale=0, offset=0.001)
    assert "barely change" in compare(constant, constant, TOLERANCE, 0.3).proves_nothing


def test_the_error_is_the_least_tolerance_that_passes():
    expected = outputs()
    actual = changed(expected, lambda y: y + 0.02)
    error = compare(expected, actual, TOLERANCE, 0.3).error
    assert passes(expected, actual, error * 1.01) and not passes(expected, actual, error * 0.99)


def test_every_output_counts_and_the_worst_is_named():
    expected = [{**sample, "steady": np.array([5.0])} for sample in outputs()]
    assert passes(expected, expected)
    assert (
        compare(expected, changed(expected, lambda y: y + 1, "steady"), 0.1, 0.3).output == "steady"
    )


def test_large_columns_do_not_hide_an_error_in_small_ones():
    columns = np.array([640, 640, 1, 1, 1], "float32")
    expected = changed(outputs(shape=(1, 50, 5)), lambda y: y * columns)
    assert not passes(expected, changed(expected, lambda y: y + 0.3 * (columns == 1)))


@pytest.mark.parametrize(
    "change, problem",
    [(lambda y: y * np.nan, "has NaN"), (lambda y: y[0], "has shape (10,), not (1, 10)")],
)
def test_nan_and_a_changed_shape_fail_at_any_tolerance(change, problem):
    assert compare(outputs(), changed(outputs(), change), 0.99, 0.3).problem == problem


def test_labels_and_text_must_be_equal():
    expected = [{"y": np.array([n]), "text": np.array([b"a"], object)} for n in range(8)]
    assert passes(expected, changed(expected, lambda _: np.array(["a"], object), "text"))
    assert not passes(expected, changed(expected, lambda y: y + (y == 3)))


def test_boxes_that_tie_may_swap_places():
    expected = detections()
    swapped = [{k: v[:, [0, 2, 1, 3]] if v.ndim > 1 else v for k, v in s.items()} for s in expected]
    assert passes(expected, swapped)


@pytest.mark.parametrize(
    "name, change",
    [
        ("output_0", lambda boxes: boxes + 0.01),
        ("output_1", lambda scores: scores * 0.9),
        ("output_2", lambda classes: classes + (classes == 1)),
        ("output_3", lambda count: count - 2),
    ],
)
def test_a_moved_rescored_relabelled_or_lost_box_fails(name, change):
    assert not passes(detections(), changed(detections(), change, name))


def test_boxes_below_the_score_threshold_do_not_matter():
    moved = changed(detections(), lambda boxes: boxes + (np.arange(4) == 3)[:, None], "output_0")
    assert passes(detections(), moved)


def test_no_detections_prove_nothing():
    nothing = detections(scores=(0.2, 0.1, 0.1, 0.05))
    assert "nothing scored 0.3" in compare(nothing, nothing, TOLERANCE, 0.3).proves_nothing


def test_samples_survive_storage_whatever_their_names_and_bytes(tmp_path):
    sample = {"file": np.array([b"\x00end\x00", b""], object), "a/b:0": np.float32(2)}
    save_samples(str(tmp_path / "samples.npz"), [sample])
    (restored,) = read_samples(str(tmp_path / "samples.npz"))
    assert (restored["file"].tolist(), restored["a/b:0"]) == ([b"\x00end\x00", b""], 2)


def test_a_two_stage_detector_may_change_a_few_proposals_but_not_most():
    random = np.random.RandomState(0)
    corners = np.arange(12, dtype=np.float32)[:, None] + np.float32([0, 0, 0.9, 0.9])
    expected = [
        {"boxes": corners[None], "scores": -np.sort(-random.uniform(0.6, 1, (1, 12)))}
        for _ in range(4)
    ]

    def error(changed, is_two_stage):
        lower = 0.2 * (np.arange(12) >= 12 - changed)
        actual = [{**each, "scores": each["scores"] - lower} for each in expected]
        return compare(expected, actual, 0.005, 0.3, is_two_stage).error

    assert (error(2, False), error(2, True), error(6, True)) == pytest.approx((0.2, 0, 0.2))
