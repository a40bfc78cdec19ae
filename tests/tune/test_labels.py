"""Files of labels, as people save them."""

import contextlib
import io
import json
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from jetbench.errors import InputError
from jetbench.measure.settings import Settings
from jetbench.tune.labels import prepared_labels

FILES = ["val/1.jpg", "val/2.jpg", "val/café.png"]
NAMED = "1.jpg,2\n2.jpg,0\ncafé.png,1\n"
COCO = {
    "images": [
        {"id": 7, "file_name": "other.jpg", "width": 9, "height": 9},
        {"id": 8, "file_name": "images/2.jpg", "width": 200, "height": 100},
    ],
    "annotations": [{"image_id": 8, "category_id": 3, "bbox": [20, 50, 40, 40]}],
}


def read(tmp_path, content, files=FILES):
    path = tmp_path / "labels"
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    bench = SimpleNamespace(
        settings=Settings(input="val"),
        frames=lambda _: files and SimpleNamespace(files=files),
        new_folder=lambda: str(tmp_path),
    )
    prepared = prepared_labels(None if content is None else str(path), bench)
    return prepared and json.loads(Path(prepared).read_text())


def npy(array):
    content = io.BytesIO()
    np.save(content, np.array(array))
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "2\n0\n1",
        "label\r\n2\r\n0\r\n1\r\n\r\n",
        "2.000000000000000000e+00\n0.000000000000000000e+00\n1.000000000000000000e+00\n",
        ",label\n0,2\n1,0\n2,1\n",
        NAMED,
        "Validation set\n\nfile,label\n(name),(id)\n" + NAMED,
        NAMED.replace(",", " "),
        "\ufeffsep=;\nFile Name;Class;\n" + NAMED.replace(",", ";").replace("\n", ";\n") + ";;\n",
        ("image\tlabel\n" + NAMED.replace(",", "\t")).encode("utf-16"),
        'label, path\n1, "C:\\val\\cafe\u0301.png"\n2, 1.jpg\n0, 2.jpg\n5, unused.jpg\n',
        "id,label\n2,0\n1,2\ncafé,1\n",
        "1.jpg,zebra\n2.jpg,ant\ncafé.png,cat\n",
        "class_c\nclass_a\nclass_b\n",
        "class\nclass_c\nclass_a\nclass_b\n",
        npy([2, 0, 1]),
        npy([[2.0], [0], [1]]),
        npy(np.eye(3)[[2, 0, 1]]),
    ],
)
def test_every_usual_way_of_writing_classes_gives_the_same(tmp_path, content):
    assert read(tmp_path, content)["numberings"][0][1] == [2, 0, 1]


def test_a_class_that_is_named_like_a_heading_is_a_class(tmp_path):
    assert read(tmp_path, "x\ny\nx\n")["numberings"][0][1] == [0, 1, 0]


def test_a_spreadsheets_error_leaves_its_input_without_a_label(tmp_path):
    assert read(tmp_path, "2\n#N/A\n1\n")["numberings"][0][1] == [2, None, 1]


def test_class_folders_are_labels_and_one_folder_is_none(tmp_path):
    labels = read(tmp_path, None, ["v/2/a.jpg", "v/10/a.jpg"])
    assert labels["are_folders"] and labels["numberings"][0][1] == [2, 10]
    assert [1, 0] in [numbers for _, numbers in labels["numberings"]]  # As Keras sorts them.
    assert read(tmp_path, None) is None


def test_coco_boxes_go_to_their_pictures_as_shares(tmp_path):
    labels = read(tmp_path, json.dumps(COCO))
    truth = {"corners": [[0.1, 0.5, 0.3, 0.9]], "ids": [3], "crowd": [False]}
    assert (labels["images"], labels["categories"]) == ([None, truth, None], [3])


@pytest.mark.parametrize(
    "content, words",
    [
        ("", "it is empty"),
        ("label\n", "a heading and no labels"),
        ("1\n2\n", "2 labels, and --input has 3 pictures"),
        ("a.jpg,1\n", "names none of the inputs"),
        (NAMED + "1.jpg,1\n", "names 1.jpg 2 times"),
        ("1.jpg,1,2,3\n", "unclear which column"),
        (NAMED.encode("cp1252"), "save it as CSV UTF-8"),
        (npy([0.5, 1, 2]), "not whole numbers"),
        (npy(np.ones((3, 4))), r"its shape is \[3, 4\]"),
        (npy([1, 2, 3])[:-9], "damaged"),
        (json.dumps(COCO)[:-9], "cut short or not JSON"),
        ("[]", "lacks COCO's"),
        (json.dumps(COCO).replace('"bbox"', '"box"'), "lacks 'bbox'"),
    ],
)
def test_a_fault_is_named(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


@pytest.mark.parametrize("good", [NAMED.encode(), json.dumps(COCO).encode(), npy([2, 0, 1])])
def test_damage_gives_labels_or_a_message_and_never_a_traceback(tmp_path, good):
    chance = random.Random(0)
    for _ in range(300):
        content = bytearray(good)
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(content))
            content[place : place + chance.randint(0, 3)] = chance.choice(
                b'0,"\n []-e\0\xff'
            ).to_bytes(1, "big")
        with contextlib.suppress(InputError):
            assert read(tmp_path, bytes(content))["count"] == len(FILES)
