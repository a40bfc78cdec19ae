"""Splitting, in this process: the networks stay TensorFlow's, so any difference is the steps'."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from jetbench.worker.runtimes.base import BadInput
from jetbench.worker.runtimes.samples import save_samples
from tests.support.outside_models import photographs, ssdlite

pytestmark = [pytest.mark.stack, pytest.mark.xdist_group("tensorflow in this process")]


def frames(dtype):
    """Wide, tall and square, in blocks of colour."""
    random = np.random.RandomState(0)
    blocks = (random.randint(0, 256, (1, *sides, 3)) for sides in ((6, 9), (10, 5), (7, 7)))
    scale = 255 if dtype == "float32" else 1
    return [(each.repeat(11, 1).repeat(11, 2) / scale).astype(dtype) for each in blocks]


def split(path, folder, pictures=None, min_score=None):
    """The original, the split model, its form, and inputs for them."""
    from jetbench.worker.converters import split as converter
    from jetbench.worker.runtimes import split as loader
    from jetbench.worker.runtimes import tf_frozen, tf_session

    runtime = tf_session if path.is_dir() else tf_frozen
    original = runtime.Model(str(path), {})
    [spec] = original.inputs
    feeds = [{spec.name: each} for each in pictures or frames(spec.dtype)]
    for name, samples in (("timed", feeds), ("resized-inputs", feeds[1:]), ("calibration", feeds)):
        save_samples(str(folder / f"{name}.npz"), samples)
    sides = {
        side: [{"name": s.name} for s in getattr(original, side)] for side in ("inputs", "outputs")
    }
    loaded = {"runtime": runtime.__name__.rpartition(".")[2], "path": str(path)}
    form = converter.convert(
        {
            "model": {**loaded, "settings": {}, "imports": []},
            "reference": {**sides, "folder": str(folder), "takes_other_sizes": True},
            "folder": str(folder),
            "calibration": str(folder / "calibration.npz"),
            "shapes": {spec.name: [1, None, None, 3]},
            "rows": None,
            "min_score": min_score,
        }
    )
    networks = [
        {
            "model": f"{each['folder']}/model.pb",
            "settings": {},
            **{side: [{**t, "inner": t["name"]} for t in each[side]] for side in sides},
        }
        for each in form["networks"]
    ]
    model = loader.Model(form["path"], {"runtime": tf_frozen.Model, "networks": networks})
    ops = [step[0] for step in json.loads((folder / "model/program.json").read_text())["steps"]]
    return SimpleNamespace(original=original, model=model, form=form, feeds=feeds, ops=ops)


def assert_same_outputs(made):
    for feed in made.feeds:
        expected, actual = made.original(feed), made.model(feed)
        assert set(actual) == set(expected)
        for name, array in expected.items():
            assert actual[name].shape == array.shape
            np.testing.assert_allclose(actual[name], array, atol=1e-4, err_msg=name)


@pytest.mark.parametrize(
    "name, networks, suppressions",
    [
        ("ssd", 1, ["SuppressClasses"]),
        ("old_ssd.pb", 1, ["SuppressClasses"]),
        ("yolo", 1, ["CombinedNonMaxSuppression"]),
        ("centernet", 1, []),
        ("two_stage", 2, ["NonMaxSuppressionV3", "SuppressClasses"]),
    ],
)
def test_each_kind_of_detector_gives_the_same_outputs_at_every_size(
    detectors, tmp_path, name, networks, suppressions
):
    made = split(detectors / name, tmp_path)
    assert_same_outputs(made)
    assert made.original(made.feeds[0])["scores"].max() > 0.3
    assert [op for op in made.ops if "Suppress" in op] == suppressions
    assert len(made.form["networks"]) == networks
    for network in made.form["networks"]:
        [fed] = network["inputs"]
        assert (fed["dtype"], fed["declared"]) == ("float32", fed["shape"])


def test_a_trained_export_finds_the_same_people(tmp_path):
    pictures = [np.asarray(Image.open(path).convert("RGB"))[None] for path in photographs()[::2]]
    made = split(ssdlite(), tmp_path, pictures)
    best = [made.model(feed) for feed in made.feeds]
    assert [round(float(each["detection_scores"].max()), 1) for each in best] == [0.9, 0]
    expected = made.original(made.feeds[0])
    for name in ("detection_boxes", "detection_scores", "detection_classes"):
        np.testing.assert_allclose(best[0][name][0, :5], expected[name][0, :5], atol=1e-4)
    assert made.form["networks"][0]["inputs"][0]["declared"] == [1, 300, 300, 3]


def test_a_lowest_score_drops_just_the_detections_below_it(detectors, tmp_path):
    made = split(detectors / "two_stage", tmp_path, min_score=0.2)
    expected, actual = (model(made.feeds[0])["scores"] for model in (made.original, made.model))
    assert 0 < (actual > 0).sum() < (expected > 0).sum()
    np.testing.assert_allclose(actual, expected * (expected > 0.2), atol=1e-4)
    assert made.form["lowest_score"] == pytest.approx(1e-8)


def test_what_is_not_understood_is_named(detectors, tmp_path):
    with pytest.raises(BadInput, match="not understood, since it has a loop whose length depends"):
        split(detectors / "looping", tmp_path)
