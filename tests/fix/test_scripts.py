import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.cli import CHECKOUT
from tests.support.engines import on
from tests.support.tensorrt_board import install


def build(*arguments):
    command = [str(CHECKOUT / "scripts/build-protobuf"), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return done.returncode, done.stderr.decode()


@pytest.mark.parametrize(
    "arguments, said",
    [
        (["--jobs=0"], "above 0"),
        (["--python"], "needs a value"),
        (["--python", "/no"], "no Python"),
    ],
)
def test_the_build_names_bad_usage(arguments, said):
    status, error = build(*arguments)
    assert status == 2 and said in error


def test_the_build_refuses_a_python_or_an_archive_that_it_does_not_know(tmp_path):
    if not (shutil.which("g++") and shutil.which("make")):
        pytest.skip("needs g++ and make")
    pytest.importorskip("wheel")
    (tmp_path / "protobuf-3.19.6.tar.gz").write_text("something else")
    status, error = build("--python", sys.executable, "--sources", tmp_path, tmp_path / "out")
    assert status == 2 and ("SHA-256" if sys.version_info < (3, 11) else "3.6 to 3.10") in error


@pytest.mark.once
def test_the_check_of_a_real_board_passes_on_a_simulated_one_and_writes_one_file(nano, tmp_path):
    before, stand_ins = nano.state(), install(tmp_path / "tensorrt", "8.2", "nano")
    variables = {**on(stand_ins, tmp_path), "PYTHON": sys.executable}
    variables["PATH"] = f"{stand_ins.bin}:/var/tools:/usr/sbin:/usr/bin:/sbin:/bin"
    # The simulation has no GPU, and shares this machine's /dev, /proc and /usr.
    unsimulated = "not (doctor or gpu_nodes or gpu_driver or system_drive or swap or tegrastats)"
    variables["PYTEST_ADDOPTS"] = f"-k '{unsimulated}'"
    done = nano.run(["scripts/test-jetson", "--change", tmp_path / "out"], **variables)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
    assert "nvpmodel -m 0" in nano.calls() and nano.state() == before
    [sent] = (tmp_path / "out").iterdir()
    with zipfile.ZipFile(str(sent)) as archive:
        assert {"jetson.snapshot.json", "tests.txt", "infer.json"} <= set(archive.namelist())
        assert b"&&&& PASSED" in archive.read("tune.log")
        assert json.loads(archive.read("tune.json"))["tuning"]["tensorrt"]["version"] == "8.2.1.8"
