import random
import shutil

import pytest

from jetbench import InputError
from jetbench.runtimes.catalogue import recognise

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 4096\n"
FORMATS = {"cnn.h5": "h5", "frozen.pb": "graph_def", "model.tflite": "tflite"}


def message_for(path):
    with pytest.raises(InputError) as refused:
        recognise(str(path))
    return str(refused.value)


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_is_known_by_its_content_whatever_its_name(models, tmp_path, name):
    shutil.copy(str(models / name), str(tmp_path / "download.bin"))
    assert recognise(str(tmp_path / "download.bin")).format == FORMATS[name]


def test_a_saved_model_is_its_folder_or_its_graph_file(models):
    by_file = recognise(str(models / "cnn" / "saved_model.pb"))
    assert by_file == recognise(str(models / "cnn"))
    assert (by_file.format, by_file.name, by_file.tags) == ("saved_model", "cnn", ["serve"])


def test_of_several_graphs_the_one_for_serving_is_chosen(models):
    assert recognise(str(models / "tf1")).tags == ["serve"]


def test_a_folder_above_the_model_points_to_it(models, tmp_path):
    shutil.copytree(str(models / "cnn"), str(tmp_path / "export [1]" / "3"))
    assert "export [1]/3/saved_model.pb?" in message_for(tmp_path / "export [1]")


@pytest.mark.parametrize(
    "name, content, words",
    [
        ("model.h5", b"", "is empty"),
        ("model.h5", LFS_POINTER, "git lfs pull"),
        ("model.h5", b"\n<!DOCTYPE html><html>", "web page"),
        ("model.tar.gz", b"\x1f\x8b\x08 archive", "Unpack it"),
        ("notes.txt", b"some words", "not a model"),
    ],
)
def test_what_is_no_model_is_named(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    assert words in message_for(tmp_path / name)


def test_a_missing_path_and_an_empty_folder_say_so(tmp_path):
    assert "does not exist" in message_for(tmp_path / "absent")
    assert "holds no saved_model.pb" in message_for(tmp_path)


@pytest.mark.parametrize(
    "part",
    ["saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"],
)
def test_a_pointer_in_any_part_of_a_saved_model_is_found(models, tmp_path, part):
    shutil.copytree(str(models / "cnn"), str(tmp_path / "cnn"))
    (tmp_path / "cnn" / part).write_bytes(LFS_POINTER)
    assert f"{part} is a Git LFS pointer" in message_for(tmp_path / "cnn")


@pytest.mark.parametrize(
    "part", ["cnn.h5", "cnn.keras", "cnn/saved_model.pb", "cnn/variables/variables.index"]
)
def test_a_file_cut_anywhere_is_called_truncated(models, tmp_path, part):
    shutil.copytree(str(models / "cnn"), str(tmp_path / "cnn"))
    content, chance = (models / part).read_bytes(), random.Random(1)
    for _ in range(30):
        (tmp_path / part).write_bytes(content[: chance.randrange(9, len(content))])
        assert "truncated" in message_for(tmp_path / part.split("/")[0])


def test_spoiled_bytes_never_raise_anything_but_an_input_error(models, tmp_path):
    chance, outcomes = random.Random(2), set()
    for name in [*FORMATS, "cnn.keras", "tf1/saved_model.pb"] * 60:
        content = bytearray((models / name).read_bytes())
        for _ in range(chance.randrange(6)):
            content[chance.randrange(-40, 40)] = chance.randrange(256)
        path = tmp_path / name.split("/")[-1]
        path.write_bytes(content)
        try:
            outcomes.add(recognise(str(path)).format)
        except InputError:
            outcomes.add("refused")
    assert {"refused", "h5", "saved_model"} <= outcomes
