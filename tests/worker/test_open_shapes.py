"""Which batches and sizes a model takes, and serving any batch with a fixed one."""

import numpy as np
import pytest

from jetbench.worker.reference.open_shapes import at_another_size, has_independent_rows
from jetbench.worker.runtimes.base import Spec
from jetbench.worker.runtimes.batches import in_batches

IMAGE = [Spec("x", "float32", [None, None, None, 3])]
FEEDS = [{"x": np.random.RandomState(seed).rand(1, 64, 64, 3)} for seed in range(5)]


@pytest.mark.parametrize(
    "output, expected",
    [
        (lambda x: x.mean((1, 2)), True),
        (lambda x: x - x.mean(0), False),
        (lambda x: x.reshape(-1, 3), False),
        (lambda x: x.reshape(1, 64 * 64 * 3), False),
    ],
)
def test_a_batch_is_cut_into_rows_only_if_they_are_independent(output, expected):
    assert (
        has_independent_rows(lambda feed: {"y": output(feed["x"])}, IMAGE, FEEDS, False) == expected
    )


def test_another_size_is_one_that_the_model_takes():
    def squares_only(feed):
        return {"y": feed["x"] + feed["x"].transpose(0, 2, 1, 3)}

    assert at_another_size(dict, IMAGE, FEEDS, 1)[0][0]["x"].shape == (1, 128, 96, 3)
    assert at_another_size(squares_only, IMAGE, FEEDS, 1)[1][0]["y"].shape == (1, 128, 128, 3)
    assert at_another_size(lambda feed: {"y": feed["x"] + FEEDS[0]["x"]}, IMAGE, FEEDS, 1) is None
    assert at_another_size(dict, [Spec("x", "float32", [None, 64, 64, 3])], FEEDS, 1) is None


@pytest.mark.parametrize("count", [1, 4, 9])
def test_any_batch_goes_through_a_model_of_four_rows(count):
    def four_rows(feed):
        return {"y": feed["x"].reshape(4, 2) * feed["factor"]}

    rows = np.arange(2 * count).reshape(count, 2)
    served = in_batches(four_rows, 4)({"factor": np.array(3), "x": rows})
    np.testing.assert_array_equal(served["y"], 3 * rows)
