"""The numpy kernels against TensorFlow's own, on seeded random cases."""

import numpy as np
import pytest

from jetbench.worker.runtimes.program import KERNELS

pytestmark = pytest.mark.xdist_group("tensorflow in this process")
CASES = 25


@pytest.fixture(scope="module")
def ops():
    import tensorflow as tf

    return tf.raw_ops


def randoms():
    return map(np.random.RandomState, range(CASES))


def ints(*values):
    return np.array(values, np.int32)


def assert_same(ours, theirs):
    theirs = theirs if isinstance(theirs, (list, tuple)) else [theirs]
    for mine, expected in zip(ours if isinstance(ours, tuple) else [ours], theirs):
        assert (np.shape(mine), mine.dtype) == (expected.shape, expected.numpy().dtype)
        np.testing.assert_allclose(mine, expected.numpy(), rtol=1e-4, atol=1e-4)


def crowd(random, *shape):
    corners = random.uniform(-0.2, 1, (*shape, 2))
    return np.float32(
        np.concatenate([corners, corners + random.uniform(-0.05, 0.4, corners.shape)], -1)
    )


@pytest.mark.parametrize("op", ["ResizeBilinear", "ResizeNearestNeighbor"])
@pytest.mark.parametrize("corners, centred", [(False, False), (True, False), (False, True)])
def test_resizing_samples_where_tensorflow_does(ops, op, corners, centred):
    how = {"align_corners": corners, "half_pixel_centers": centred}
    for random in randoms():
        images = random.randint(0, 256, (2, *random.randint(1, 40, 2), 3)).astype(np.uint8)
        size, before = ints(*random.randint(1, 40, 2)), images.copy()
        theirs = getattr(ops, op)(images=images, size=size, **how)
        np.testing.assert_allclose(KERNELS[op](images, size, **how), theirs, atol=2e-3)
        assert (images == before).all()


@pytest.mark.parametrize("method", ["bilinear", "nearest"])
def test_crops_are_tensorflows_also_beyond_the_edge_and_at_the_maps_own_size(ops, method):
    for random in randoms():
        maps, boxes = np.float32(random.rand(2, 14, 14, 3)), crowd(random, 6)
        boxes[0] = [0, 0, 1, 1]
        size, sources = ints(*random.choice([1, 5, 14], 2)), ints(*random.randint(0, 2, 6))
        how = {"method": method, "extrapolation_value": 0.5}
        theirs = ops.CropAndResize(image=maps, boxes=boxes, box_ind=sources, crop_size=size, **how)
        assert_same(KERNELS["CropAndResize"](maps, boxes, sources, size, **how), theirs)


@pytest.mark.parametrize("sigma", [0, 0.25])
def test_one_class_is_suppressed_as_tensorflow_does(ops, sigma):
    for random in randoms():
        count = random.choice([0, 1, 50, 3000])
        boxes, scores = crowd(random, count), np.float32(random.rand(count))
        scores = scores if sigma else scores.round(2)  # With ties.
        limits = np.int32(random.choice([5, 300])), *np.float32([1 if sigma else 0.3, 0.2, sigma])
        names = "max_output_size", "iou_threshold", "score_threshold", "soft_nms_sigma"
        padding = {"pad_to_max_output_size": bool(random.randint(2))}
        theirs = ops.NonMaxSuppressionV5(
            boxes=boxes, scores=scores, **dict(zip(names, limits)), **padding
        )
        assert_same(KERNELS["NonMaxSuppressionV5"](boxes, scores, *limits, **padding), theirs)


def test_combined_suppression_is_tensorflows_though_it_stops_early(ops):
    for random in randoms():
        count, classes = random.choice([3, 900]), 7
        boxes = crowd(random, 2, count, random.choice([1, classes]))
        scores = np.float32(random.permutation(2 * count * classes) / (2 * count * classes))
        scores = scores.reshape(2, count, classes)
        limits = *ints(random.choice([2, 100]), 40), *np.float32([0.3, random.choice([0, 0.99])])
        names = "max_output_size_per_class", "max_total_size", "iou_threshold", "score_threshold"
        how = dict(zip(("pad_per_class", "clip_boxes"), (random.rand(2) < 0.5).tolist()))
        theirs = ops.CombinedNonMaxSuppression(
            boxes=boxes, scores=scores, **dict(zip(names, limits)), **how
        )
        assert_same(KERNELS["CombinedNonMaxSuppression"](boxes, scores, *limits, **how), theirs)


def test_top_k_keeps_the_order_of_ties(ops):
    for random in randoms():
        values = np.float32(random.rand(2, random.choice([30, 20_000]))).round(random.randint(1, 5))
        assert_same(KERNELS["TopKV2"](values, np.int32(25)), ops.TopKV2(input=values, k=25))


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_max_pooling_pads_as_tensorflow_does(ops, padding):
    for random in randoms():
        maps = np.float32(random.randn(1, *random.randint(4, 12, 2), 2))
        how = {key: [1, *random.randint(1, 4, 2).tolist(), 1] for key in ("ksize", "strides")}
        theirs = ops.MaxPool(input=maps, padding=padding, **how)
        assert_same(KERNELS["MaxPool"](maps, padding=padding, **how), theirs)


def test_strided_slices_follow_every_mask(ops):
    array = np.float32(np.arange(360)).reshape(3, 4, 5, 6)
    for random in randoms():
        begin, end = ints(*random.randint(-2, 3, 3)), ints(*random.randint(-2, 5, 3))
        special = random.permutation([1, 2, 4]) * (random.rand(3) < 0.5)
        masks = dict(zip(("ellipsis_mask", "new_axis_mask", "shrink_axis_mask"), special.tolist()))
        masks.update(
            begin_mask=random.randint(8) & ~masks["shrink_axis_mask"], end_mask=random.randint(8)
        )
        steps = ints(1, 2, 1)
        theirs = ops.StridedSlice(input=array, begin=begin, end=end, strides=steps, **masks)
        assert_same(KERNELS["StridedSlice"](array, begin, end, steps, **masks), theirs)
