import itertools
import random

import numpy as np
import pytest
from PIL import Image

from jetbench.measure.user_inputs import frames_at
from jetbench.models.pictures import pictures_in
from jetbench.worker.feeds import build_feeds
from jetbench.worker.runtimes.base import BadInput, Spec

IMAGE = Spec("image", "float32", [None, 4, 6, 3])


def feeds_for(specs, ask=None, **request):
    usual = {"shapes": {}, "batch": None, "pixel_range": [0, 1], "most": 64}
    return build_feeds(specs, {**usual, **request}, ask)


def from_arrays(tmp_path, specs, *array, shapes=(), batch=None, **arrays):
    path = str(tmp_path / ("input.npy" if array else "input.npz"))
    np.save(path, array[0]) if array else np.savez(path, **arrays)
    return feeds_for(specs, arrays=path, shapes=dict(shapes), batch=batch)


def from_frames(tmp_path, spec, pixels, **request):
    Image.fromarray(pixels).save(tmp_path / "frame.png")
    frames = frames_at(str(tmp_path / "frame.png"), str(tmp_path))
    feeds = feeds_for(
        [spec], lambda **asked: frames.answer(asked), frames=frames.request, **request
    )
    return feeds.cycle[0][spec.name]


def test_every_kind_of_input_is_generated_with_its_dtype():
    specs = [
        Spec("ids", "int64", [None, 7]),
        Spec("flag", "bool", []),
        Spec("text", "string", [None]),
        Spec("half", "float16", [2]),
    ]
    (feed,), facts, _ = feeds_for(specs, batch=3)
    assert {name: (a.dtype.name, a.shape) for name, a in feed.items()} == {
        "ids": ("int64", (3, 7)),
        "flag": ("bool", ()),
        "text": ("object", (3,)),
        "half": ("float16", (2,)),
    }
    assert facts["batch"] == 3 and not any(each["guessed"] for each in facts["inputs"])


def test_an_open_height_is_guessed_unless_it_is_given():
    spec = Spec("image", "uint8", [1, None, None, 3])
    (guessed,) = feeds_for([spec]).facts["inputs"]
    (given,) = feeds_for([spec], shapes={"": [1, 30, 40, 3]}).facts["inputs"]
    assert (guessed["shape"], guessed["guessed"]) == ([1, 224, 224, 3], True)
    assert (given["shape"], given["guessed"]) == ([1, 30, 40, 3], False)


def test_a_shape_for_one_input_sets_the_batch_of_the_others():
    (feed,), facts, _ = feeds_for([IMAGE, Spec("b", "float32", [None, 2])], shapes={"b": [5, 2]})
    assert (feed["image"].shape, facts["batch"]) == ((5, 4, 6, 3), 5)


@pytest.mark.parametrize(
    "specs, shapes, words",
    [
        ([IMAGE], {"imge": [1]}, "no input 'imge'. Its inputs are image: float32[?,4,6,3]"),
        ([IMAGE, IMAGE._replace(name="b")], {"": [1]}, "each input needs its name"),
        ([Spec("x", "float32", None)], {}, "--shape x="),
        ([Spec("x", "float32", None)], {"x": [99999, 99999]}, "over the limit"),
    ],
)
def test_a_shape_that_cannot_work_is_refused(specs, shapes, words):
    with pytest.raises(BadInput) as refused:
        feeds_for(specs, shapes=shapes)
    assert words in str(refused.value)


def test_samples_are_cycled_in_order_whatever_their_layout(tmp_path):
    chance = random.Random(0)
    for _ in range(40):
        count, batch = chance.randint(1, 9), chance.randint(1, 4)
        samples = np.arange(count)[:, None, None, None] * np.ones((4, 6, 3))
        stored = samples.astype(chance.choice(["<f8", ">f4", "u1", "<f2"]), chance.choice("CF"))
        cycle = from_arrays(tmp_path, [IMAGE], stored, batch=batch).cycle
        assert {(f["image"].dtype.name, f["image"].shape) for f in cycle} == {
            ("float32", (batch, 4, 6, 3))
        }
        seen = [row[0, 0, 0] for feed in cycle for row in feed["image"]]
        assert seen == [n % count for n in range(len(seen))] and len(seen) >= count


@pytest.mark.parametrize("shape, count", [((4, 6, 3), 1), ((1, 4, 6, 3), 1), ((5, 1, 4, 6, 3), 5)])
def test_one_sample_and_a_stack_of_batches_both_fit(tmp_path, shape, count):
    cycle = from_arrays(tmp_path, [IMAGE], np.zeros(shape)).cycle
    assert [feed["image"].shape for feed in cycle] == [(1, 4, 6, 3)] * count


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_the_rows_read_from_an_npz_are_those_that_numpy_reads(tmp_path, save):
    dice, path = np.random.RandomState(0), str(tmp_path / "input.npz")
    for order, dtype, shape in itertools.product(
        "CF", [">f8", "u1"], [(70, 3), (5, 1), (9, 100, 70, 3), (40000, 2)]
    ):
        stored = dice.randint(0, 256, shape).astype(dtype, order)
        save(path, x=stored)
        cycle, facts, _ = feeds_for([Spec("x", "float32", [1, *shape[1:]])], arrays=path)
        assert np.array_equal(np.concatenate([feed["x"] for feed in cycle]), stored[:64])
        assert facts["samples"] == {"used": min(64, len(stored)), "available": len(stored)}


@pytest.mark.parametrize("name", ["input.npy", "input.npz"])
def test_a_mangled_file_of_arrays_is_read_or_refused_but_never_crashes(tmp_path, name):
    path, dice, refused = tmp_path / name, random.Random(0), 0
    (np.save if name == "input.npy" else np.savez_compressed)(str(path), np.ones((99, 4, 6, 3)))
    clean = path.read_bytes()
    path.write_bytes(clean[: len(clean) * 9 // 10])  # Past the rows that are used.
    with pytest.raises(BadInput, match="is damaged"):
        feeds_for([IMAGE], arrays=str(path))
    for _ in range(300):
        at = dice.randrange(min(len(clean), 400))
        path.write_bytes(clean[:at] + bytes([dice.randrange(256)]) + clean[at + 1 :])
        try:
            feeds_for([IMAGE], arrays=str(path))
        except BadInput:
            refused += 1
    assert 0 < refused < 300


def test_an_npz_gives_each_input_by_name(tmp_path):
    specs = [Spec("text", "string", [None]), Spec("k", "int32", [])]
    cycle = from_arrays(tmp_path, specs, text=np.array(["a", "bé"]), k=np.array(3)).cycle
    assert [(list(feed["text"]), int(feed["k"])) for feed in cycle] == [(["a"], 3), (["bé"], 3)]


@pytest.mark.parametrize(
    "arrays, words",
    [
        ({"a": np.zeros((2, 5)), "b": np.zeros((2, 2))}, "shape [2, 5]"),
        ({"a": np.zeros((2, 2))}, "no array for the input b"),
        ({"a": np.zeros((2, 2)), "b": np.zeros((3, 2))}, "2 for a, 3 for b"),
        ({"a": np.zeros((2, 2)), "b": np.full((2, 2), 0.5)}, "without changing them"),
        ({"a": np.zeros((0, 2)), "b": np.zeros((2, 2))}, "is empty"),
        ({"a": np.array([{}], object), "b": np.zeros((2, 2))}, "Python objects"),
    ],
)
def test_arrays_that_do_not_fit_say_how(tmp_path, arrays, words):
    specs = [Spec("a", "float32", [None, 2]), Spec("b", "int32", [None, 2])]
    with pytest.raises(BadInput) as refused:
        from_arrays(tmp_path, specs, **arrays)
    assert words in str(refused.value)


def test_frames_are_resized_scaled_and_laid_out_for_the_input(tmp_path):
    red = np.zeros((10, 20, 3), np.uint8) + np.array([255, 0, 0], np.uint8)
    scaled = from_frames(tmp_path, IMAGE, red, pixel_range=[-1, 1])
    assert (scaled.shape, scaled[0, 0, 0].tolist()) == ((1, 4, 6, 3), [1, -1, -1])
    planar = from_frames(tmp_path, Spec("x", "uint8", [1, 3, None, None]), red)
    assert (planar.shape, planar[0, :, 0, 0].tolist()) == ((1, 3, 10, 20), [255, 0, 0])
    assert from_frames(tmp_path, Spec("x", "uint8", [1, 2, 2, 1]), red).max() == 76


def test_a_folder_of_frames_is_read_in_order_without_its_clutter(tmp_path):
    for name in ("10.jpg", "9.JPEG", "._9.JPEG", "Thumbs.db", "1.png"):
        (tmp_path / name).write_bytes(b"")
    names = [path.rpartition("/")[2] for path in pictures_in(str(tmp_path))]
    assert names == ["1.png", "9.JPEG", "10.jpg"]


@pytest.mark.parametrize(
    "shape, batch", [([8, 20, 3], 8), ([480, 640, 3], 1), ([16000], 1), ([2, 8, 8, 3], 2)]
)
def test_a_fixed_first_size_counts_as_a_batch_only_where_it_can_be_one(shape, batch):
    assert feeds_for([Spec("x", "float32", shape)]).facts["batch"] == batch


@pytest.mark.parametrize("order", ["C", "F"])
def test_feeds_from_anywhere_in_a_file_are_its_rows_there(tmp_path, order):
    rows = np.asarray(np.random.RandomState(0).rand(301, 40, 30), np.float32, order)
    source = from_arrays(tmp_path, [Spec("x", "float32", [None, 40, 30])], rows, batch=2).source
    feeds = [feed["x"] for feed in source.at([0, 27, 28, 150])]
    assert (source.count, source.items) == (151, 301)
    np.testing.assert_array_equal(feeds, rows.take([[0, 1], [54, 55], [56, 57], [300, 300]], 0))
