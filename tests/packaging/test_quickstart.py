"""scripts/quickstart, from a fresh copy of the project and a Python with no packages."""

import json
import os
import sys

import pytest

from tests.packaging.checkouts import copy_checkout, empty_venv, run, site_packages, succeed
from tests.support.boards import make_board
from tests.support.cli import CHECKOUT

SYSTEM_PATH = "/usr/bin:/bin"
PATH_WITH_TENSORFLOW = f"{os.path.dirname(sys.executable)}:{SYSTEM_PATH}"
WITNESS = """
import json, os, sys
with open("witness.json", "w") as file:
    json.dump({"environment": dict(os.environ), "prefix": sys.prefix, "path": sys.path}, file)
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("clone"))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return empty_venv(tmp_path_factory.mktemp("bare"))


@pytest.fixture
def jetson(tmp_path):
    return make_board(tmp_path, "xavier-nx").path


def plan(bare, path, root=None):
    code = (
        "import json; from scripts.bootstrap.quickstart import plan_for;"
        f"plan = plan_for(None, {root and str(root)!r});"
        "print(json.dumps({'under_test': plan.under_test, **plan.recipe._asdict()}))"
    )
    return json.loads(succeed([bare, "-c", code], CHECKOUT, PATH=path))


def test_a_desktop_without_tensorflow_gets_one(bare, tmp_path):
    chosen = plan(bare, str(tmp_path))
    assert chosen["stack"][0].startswith("tensorflow")
    assert chosen["under_test"] is None


def test_a_desktop_with_tensorflow_keeps_it(bare):
    chosen = plan(bare, PATH_WITH_TENSORFLOW)
    assert not chosen["stack"]
    assert os.path.dirname(chosen["under_test"]) == os.path.dirname(sys.executable)


def test_a_jetson_gets_no_tensorflow_from_pypi_and_compiles_nothing(bare, jetson, tmp_path):
    chosen = plan(bare, str(tmp_path), jetson)
    assert not chosen["stack"]
    assert chosen["wheels_only"]


@pytest.mark.parametrize(
    "arguments, status, said",
    [
        (["--help"], 0, "usage: scripts/quickstart"),
        (["no-such-model"], 2, "no-such-model"),
        (["--runs", "many"], 2, "--runs"),
        (["--root", "no-such-board"], 2, "no-such-board"),
        (["--python", "no-such-python"], 2, "no-such-python"),
    ],
)
def test_help_and_mistakes_are_answered_before_any_setup(clone, bare, arguments, status, said):
    done = run([clone / "scripts" / "quickstart", *arguments], PYTHON=bare)
    assert done.returncode == status
    assert said in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert "Setting up" not in done.stderr


def test_a_python_without_venv_gets_the_apt_command(tmp_path):
    python = empty_venv(tmp_path / "debian")
    hiding = "import sys; sys.modules['ensurepip'] = None"
    (site_packages(tmp_path / "debian") / "debian.pth").write_text(hiding)
    done = run([copy_checkout(tmp_path) / "scripts" / "quickstart"], tmp_path, PYTHON=python)
    assert done.returncode == 2
    wanted = "sudo apt-get install python3-venv python{}.{}-venv".format(*sys.version_info)
    assert wanted in done.stderr


@pytest.mark.once
@pytest.mark.installs
def test_a_jetson_is_measured_in_its_own_tensorflow_with_nothing_leaked(
    clone, bare, jetson, tmp_path
):
    (tmp_path / "witness.py").write_text(WITNESS)
    (tmp_path / "argparse.py").write_text("raise SystemExit('a file of the user was imported')")
    quickstart = [clone / "scripts" / "quickstart", "--root", jetson, "--fail-on", "never"]
    # The machine's run lock lies in TMPDIR.
    variables = {"PYTHON": bare, "PATH": PATH_WITH_TENSORFLOW, "TMPDIR": str(tmp_path)}
    variables["PIP_COMPILE"] = "0"
    succeed([*quickstart, "--runs", 1, "--import", "witness.py"], tmp_path, **variables)

    (saved,) = (tmp_path / "jetbench-report").glob("*.json")
    record = json.loads(saved.read_text(encoding="utf-8"))
    assert record["board"]["family"] == "xavier-nx"
    assert {"load_s", "latency_p50_ms"} <= set(record["results"][0]["metrics"])
    assert "Xavier NX" in saved.with_suffix(".md").read_text(encoding="utf-8")

    worker = json.loads((tmp_path / "witness.json").read_text())
    assert worker["prefix"] == sys.prefix
    assert worker["environment"]["PATH"] == PATH_WITH_TENSORFLOW
    assert str(clone) not in json.dumps(worker["environment"])
    assert not [entry for entry in worker["path"] if ".venvs/quickstart" in entry]
    assert not list(clone.glob(".venvs/*/lib/*/site-packages/tensorflow*"))


def test_a_jetson_without_tensorflow_is_told_how_to_get_nvidias(clone, bare, jetson, tmp_path):
    quickstart = [clone / "scripts" / "quickstart", "--root", jetson]
    done = run(quickstart, tmp_path, PYTHON=bare, PATH=SYSTEM_PATH)
    assert done.returncode == 2
    assert "developer.download.nvidia.com" in done.stdout
    assert "Setting up" not in done.stderr
