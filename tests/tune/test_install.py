"""--install with the pips that boards have, and when it fails. The wheels are made here."""

import os
import platform
import shutil
import socket
import subprocess
import sys
import zipfile

import pytest

from jetbench.runtimes.fetching import NotFetched, fetch, newer_pip
from scripts.bootstrap.jetpacks import JETPACKS
from tests.packaging.checkouts import empty_venv, run, succeed
from tests.support.cli import BRIEF_CALLS, CHECKOUT, record_of
from tests.support.models import cached

STACK = {"python": {"version": platform.python_version(), "executable": sys.executable}}
PINS = ["extra==1.0"]


@pytest.fixture
def index(tmp_path, monkeypatch):
    """All that pip can see: one wheel, with only the tag that PyPI's onnxruntime has too."""
    folder = tmp_path / "index"
    folder.mkdir()
    save_wheel(folder, f"py3-none-manylinux_2_27_{platform.machine()}")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def save_wheel(folder, tag, metadata=""):
    with zipfile.ZipFile(folder / f"extra-1.0-{tag}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("extra.py", "#" * 2**20)
        info = "extra-1.0.dist-info"
        heading = "Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n"
        wheel.writestr(f"{info}/METADATA", heading + metadata)
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
        wheel.writestr(f"{info}/RECORD", "")


def wheel_of_pip(version):
    download = [sys.executable, "-m", "pip", "download", f"pip=={version}", "--dest"]
    return next(cached(f"pip-{version}", lambda folder: succeed([*download, folder])).iterdir())


@pytest.fixture(params=["jp4", "jp5"])
def old_pip(request):
    """The wheels of that JetPack's pip, and of the one that is borrowed."""
    if sys.version_info >= (3, 7):
        pytest.skip("pip 9 needs an old Python")
    version = JETPACKS[request.param].pip
    return wheel_of_pip(version), wheel_of_pip(newer_pip(version))


def test_a_pip_that_cannot_see_the_wheel_borrows_one_that_can(
    old_pip, index, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(old_pip[0]))
    download = [sys.executable, "-m", "pip", "download", "--dest", tmp_path, *PINS]
    assert "No matching distribution" in run(download, PYTHONPATH=str(old_pip[0])).stderr
    shutil.copy(str(old_pip[1]), str(index))
    fetch(PINS, STACK, str(tmp_path / "extras" / "extra"))
    assert os.listdir(tmp_path / "extras") == ["extra"]
    assert [path.name for path in tmp_path.glob("extras/extra/*.py")] == ["extra.py"]
    assert not list(tmp_path.glob("extras/extra/pip*"))


@pytest.mark.once
def test_without_a_pip_of_its_own_it_takes_the_stacks_and_else_says_how_to_get_one(
    index, tmp_path, monkeypatch
):
    bare = empty_venv(tmp_path / "bare")
    monkeypatch.setattr(sys, "executable", bare)
    monkeypatch.setenv("PIP_USER", "1")
    with pytest.raises(NotFetched, match="apt-get install python3-pip"):
        fetch(PINS, {"python": {**STACK["python"], "executable": bare}}, str(tmp_path / "extra"))
    fetch(PINS, STACK, str(tmp_path / "extra"))
    assert (tmp_path / "extra" / "extra.py").exists()


def test_a_wheel_must_suit_the_stacks_python_and_need_not_suit_jetbenchs(index, tmp_path):
    next(index.iterdir()).unlink()
    save_wheel(index, "py3-none-any", "Requires-Python: >=3.99\n")
    with pytest.raises(NotFetched, match="requires a different Python"):
        fetch(PINS, STACK, str(tmp_path / "extra"))
    fetch(PINS, {"python": {"version": "3.99.0"}}, str(tmp_path / "extra"))
    assert (tmp_path / "extra" / "extra.py").exists()


def test_an_index_out_of_reach_is_not_taken_for_a_missing_package(index, tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.setenv("PIP_INDEX_URL", "http://{}:{}/simple".format(*deaf.getsockname()))
        monkeypatch.setenv("PIP_RETRIES", "1")
        monkeypatch.setenv("no_proxy", "*")
        with pytest.raises(NotFetched, match=r"cannot reach the index \(.*Connection refused\)$"):
            fetch(["absent==1.0"], STACK, str(tmp_path / "extras" / "absent"))
    assert os.listdir(tmp_path / "extras") == []


@pytest.mark.once
def test_a_full_disk_is_named_and_nothing_is_left_on_it(index, tmp_path):
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = 'mount -t tmpfs -o size=64k small "$0"'
    (tmp_path / "disk").mkdir()
    if subprocess.call([*small_disk, mount, str(tmp_path / "disk")]):
        pytest.skip("it needs a mount namespace")
    arguments = PINS, STACK, str(tmp_path / "disk" / "extra")
    code = f"from jetbench.runtimes.fetching import fetch; fetch{arguments}"
    script = f'{mount}; "$@" || ls -A "$0"'
    done = run([*small_disk, script, tmp_path / "disk", sys.executable, "-c", code], CHECKOUT)
    assert done.stderr.endswith("NotFetched: No space left on device\n")
    assert done.stdout == ""


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(NotFetched, match="cannot write to .*cache/extras: Not a directory"):
        fetch(PINS, STACK, str(tmp_path / "cache" / "extras" / "extra"))


@pytest.mark.once
def test_a_package_that_cannot_be_had_costs_only_its_candidates(models, index, tmp_path):
    options = ["--out", tmp_path / "out", "--install", "--runtime", "onnx,tflite", "--runs", 1]
    options += ["--goal", "memory"]  # It tries no thread counts.
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    record, status = record_of("tune", models / "frozen.pb", *options, *BRIEF_CALLS, env=cache)
    results = {result["variant"]: result for result in record["results"]}
    assert status == 0 and (tmp_path / "out" / "load.py").exists()
    assert results["onnx-cpu"]["status"] == "skipped"
    assert results["onnx-cpu"]["reason"].startswith(
        "It needs tf2onnx, which could not be installed: No matching distribution found for tf2onnx"
    )
    assert results["tflite"]["status"] == "ok"  # Through TensorFlow's own interpreter.
    assert set(record["tuning"]["not_installed"]) == {
        "tf2onnx",
        "ONNX's quantiser",
        "A TFLite runtime",
    }
