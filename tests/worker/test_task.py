"""Scores, and the drawing of the inputs that they are taken on."""

import contextlib
import io

import numpy as np
import pytest
from scipy import stats

from jetbench.worker.reference.drawing import draw
from jetbench.worker.task import classes
from jetbench.worker.task.fitting import DoNotFit, fitted, possible_tasks
from jetbench.worker.task.mean_ap import Boxes, mean_ap

LIMITS = {"score_threshold": 0.3, "min_score": None}


def scenes(random, images):
    """True boxes with some crowds, and detections that are near them, twice over, or stray."""
    truths, found = [], []
    for count in random.randint(0, 6, images):
        corners = random.uniform(0, 200, (count, 2))
        true = np.concatenate([corners, corners + random.uniform(5, 90, (count, 2))], 1)
        truths.append(Boxes(true, random.randint(1, 5, count), random.rand(count) < 0.15))
        near = np.tile(true, (3, 1)) + random.normal(0, 2, (3 * count, 4))
        boxes = np.concatenate([near, np.sort(random.uniform(0, 290, (3, 2, 2)), 1).reshape(3, 4)])
        labels = np.concatenate([np.tile(truths[-1].classes, 3), random.randint(1, 7, 3)])
        kept = random.rand(len(boxes)) < 0.6
        found.append(Boxes(boxes[kept], labels[kept], random.rand(kept.sum()).round(2)))
    return found, truths


def listed(images, mark):
    return [
        {
            "image_id": n,
            "category_id": int(label),
            "bbox": [*box[:2], *box[2:] - box[:2]],
            mark: value,
        }
        for n, boxes in enumerate(images, 1)
        for box, label, value in zip(*boxes)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_map_is_that_of_pycocotools(seed):
    coco = pytest.importorskip("pycocotools.coco")
    cocoeval = pytest.importorskip("pycocotools.cocoeval")
    found, truths = scenes(np.random.RandomState(seed), 30)
    true = coco.COCO()
    true.dataset = {
        "info": {},
        "images": [{"id": n} for n in range(1, 31)],
        "categories": [{"id": n} for n in range(1, 7)],
        "annotations": [
            {**each, "id": n, "area": each["bbox"][2] * each["bbox"][3]}
            for n, each in enumerate(listed(truths, "iscrowd"), 1)
        ],
    }
    with contextlib.redirect_stdout(io.StringIO()):
        true.createIndex()
        theirs = cocoeval.COCOeval(true, true.loadRes(listed(found, "score")), "bbox")
        theirs.evaluate(), theirs.accumulate(), theirs.summarize()
    assert 0.1 < mean_ap(found, truths, resamples=0)[0] == pytest.approx(theirs.stats[0], abs=1e-9)


def test_the_interval_of_map_holds_the_value_and_narrows_with_more_images():
    few, many = (mean_ap(*scenes(np.random.RandomState(0), count)) for count in (25, 400))
    assert few[1] < few[0] < few[2] and few[1] < many[0] < few[2]
    assert 2.5 < (few[2] - few[1]) / (many[2] - many[1]) < 6


def test_the_interval_of_an_accuracy_is_where_a_score_test_would_not_reject():
    share, *bounds = classes.score(None, [1] * 95 + [0] * 5, [1] * 100)
    for bound in bounds:
        distance = abs(share - bound) / np.sqrt(bound * (1 - bound) / 100)
        assert distance == pytest.approx(stats.norm.ppf(0.975), abs=1e-5)


@pytest.mark.parametrize("class_of", [lambda place: place // 500, lambda place: place % 10])
def test_a_sorted_or_cyclic_set_is_drawn_from_all_over_and_calibration_is_kept_apart(class_of):
    drawn = draw(5000, 100, 1000)
    assert len(set(map(class_of, drawn.checked))) >= 8
    assert len(set(map(class_of, drawn.calibration))) == 10
    assert stats.chisquare(np.bincount(list(map(class_of, drawn.judged)))).pvalue > 0.05
    assert not set(drawn.calibration) & {*drawn.checked, *drawn.judged}


@pytest.mark.parametrize("count, calibrated", [(1, 0), (2, 1), (20, 4)])
def test_a_small_set_is_judged_in_full_and_leaves_some_for_a_calibrated_model(count, calibrated):
    drawn = draw(count, 100, 1000)
    assert (drawn.judged, len(drawn.calibration)) == (list(range(count)), calibrated)
    assert set(drawn.checked) - set(drawn.calibration)


def fit(outputs, labels, feed=None):
    tasks = possible_tasks(labels, outputs, 1, LIMITS)
    answers = [[a for each in outputs for a in task.answers(feed or {}, each)] for task in tasks]
    task, given = fitted(tasks, answers, labels, list(range(len(outputs))))
    task = task._replace(calibrates=[False] * len(outputs))
    return task.score(given, held_out=False)["value"], task.reading.get("said")


def test_the_output_and_the_numbering_that_fit_are_found_and_chance_is_refused():
    random, truths = np.random.RandomState(0), list(range(10)) * 5
    outputs = [{"a": random.rand(1, 32), "b": np.eye(11)[[n + 1]]} for n in truths]
    numberings = [("as is", truths), ("plus one", [n + 1 for n in truths])]
    assert fit(outputs, {"numberings": numberings}) == (100, "plus one")
    with pytest.raises(DoNotFit, match="about chance"):
        fit(outputs, {"numberings": numberings[:1]})


def test_without_labels_an_embedding_is_not_taken_for_a_classifier():
    random = np.random.RandomState(0)
    for scores, expected in ((random.randn(8, 1, 16), 0), (random.dirichlet([1] * 16, (8, 1)), 1)):
        assert len(possible_tasks(None, [{"y": each} for each in scores], 1, LIMITS)) == expected


def test_boxes_in_pixels_with_x_first_and_classes_from_0_are_recognised():
    truth = {"corners": [[0.1, 0.5, 0.3, 0.9]], "ids": [17], "crowd": [False]}
    boxes = np.float32([[[20, 50, 60, 90], [0, 0, 9, 9]]])
    outputs = [
        {"boxes": boxes, "scores": np.float32([[0.9, 0.2]]), "classes": np.int32([[1, 0]])}
    ] * 3
    labels = {"images": [truth] * 3, "categories": [3, 17]}
    value, said = fit(outputs, labels, {"x": np.zeros((1, 100, 200, 3))})
    assert value == pytest.approx(100)
    assert said == "boxes are left, top, right, bottom in pixels, and classes count from 0"
