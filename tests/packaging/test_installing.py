"""Real pip installs jetbench beside this stack's TensorFlow, and it works from there."""

import json
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.bootstrap.jetpacks import documented_installs
from tests.packaging.checkouts import copy_checkout, empty_venv, site_packages, succeed

if sys.version_info >= (3, 8):
    from importlib import metadata
else:
    import importlib_metadata as metadata

pytestmark = pytest.mark.xdist_group("installed")

NOT_ITS_OWN = {"..", "__pycache__"}
# Its /usr/local/bin is the folder that holds it.
SUDO = """#!/bin/bash
here=$(dirname "$0")
PATH=$here:/usr/bin:/bin exec "${@/#\\/usr\\/local\\/bin/$here}"
"""
as_on_jetpack_4 = pytest.mark.skipif(
    sys.version_info[:2] != (3, 6), reason="scripts/test-arm runs it on later Pythons"
)


def with_requirements(name, found):
    name = canonicalize_name(name)
    if name not in found:
        found[name] = metadata.distribution(name)
        for wanted in map(Requirement, found[name].requires or ()):
            if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
                with_requirements(wanted.name, found)
    return found


def entries_of(package):
    """Its files and folders in site-packages."""
    site = Path(str(package.locate_file("")))
    if package.read_text("RECORD"):
        return [site / top for top in {path.parts[0] for path in package.files} - NOT_ITS_OWN]
    tops = package.read_text("top_level.txt").split()  # Built by `setup.py install`.
    return [entry for top in tops for entry in site.glob(f"{top}*")]


def venv_with(folder, *packages):
    """It sees these packages of this stack and what they require, but cannot remove them."""
    python, borrowed = empty_venv(folder), folder.with_name("borrowed")
    borrowed.mkdir()
    found = {}
    for package in packages:
        with_requirements(package, found)
    for each in found.values():
        for entry in entries_of(each):
            if not (borrowed / entry.name).exists():
                (borrowed / entry.name).symlink_to(entry)
    (site_packages(folder) / "stack.pth").write_text(str(borrowed))
    return python


def versions(python):
    listed = json.loads(succeed([python, "-I", "-m", "pip", "list", "--format=json"]))
    return {canonicalize_name(each["name"]): each["version"] for each in listed}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    succeed([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source])
    return next(folder.glob("jetbench-*-py3-none-any.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The interpreter, and its packages before the wheel came."""
    python = venv_with(tmp_path_factory.mktemp("stack") / "venv", "tensorflow", "pip")
    before = versions(python)
    succeed([python, "-I", "-m", "pip", "install", "--no-compile", wheel])
    return python, before


def test_the_wheel_holds_every_file_of_the_package_and_no_other(source, wheel):
    files = [path for path in (source / "jetbench").rglob("*") if path.is_file()]
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {str(path.relative_to(source)) for path in files if path.suffix != ".pyc"}


def test_the_wheel_describes_itself(wheel):
    with zipfile.ZipFile(wheel) as archive:
        [name] = [each for each in archive.namelist() if each.endswith("/METADATA")]
        metadata = archive.read(name).decode()
    for part in ("Python :: 3.6", "Python :: 3.13", "text/markdown", "jetbench watch"):
        assert part in metadata


@pytest.mark.stack
def test_installing_changes_no_package_of_the_stack(installed):
    python, before = installed
    after = versions(python)
    assert {"tensorflow", "numpy", "protobuf"} <= set(before)
    assert {"jetbench", "pandas"} <= set(after) - set(before)
    assert {name: after[name] for name in before} == before
    succeed([python, "-I", "-m", "pip", "check"])


@pytest.mark.stack
def test_the_installed_command_measures_and_reports_outside_the_checkout(
    installed, models, tmp_path
):
    command = Path(installed[0]).with_name("jetbench")
    options = ["--runs", 1, "--json", "--html", "page.html", "--fail-on", "never"]
    record = json.loads(succeed([command, "load-time", models / "cnn", *options], tmp_path))
    assert record["results"][0]["metrics"]["load_s"]["value"] > 0
    assert "<svg" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.stack
def test_the_installed_libraries_import_beside_the_stacks_numpy(installed):
    succeed([installed[0], "-I", "-c", "import jinja2, pandas, psutil, tqdm, yaml"])


@pytest.mark.once
def test_installing_from_a_git_url_gives_a_working_command(tmp_path):
    clone = copy_checkout(tmp_path)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        succeed(["git", *step], clone)
    python = venv_with(tmp_path / "venv", "pip")
    succeed([python, "-I", "-m", "pip", "install", "--no-deps", f"git+{clone.as_uri()}"])
    doctor = [Path(python).with_name("jetbench"), "doctor", "--quick", "--json", "--fail-on=never"]
    assert json.loads(succeed(doctor, tmp_path / "venv"))["command"] == "doctor"


def run_in_a_clone(script, python, home):
    (home / "bin").mkdir()
    (home / "bin" / "sudo").write_text(SUDO)
    (home / "bin" / "sudo").chmod(0o755)
    path = f"{home / 'bin'}:{Path(python).parent}:/usr/bin:/bin"
    variables = {"HOME": str(home), "PATH": path, "PIP_COMPILE": "0", "PYTHONDONTWRITEBYTECODE": ""}
    return succeed(["sh", "-ec", script], copy_checkout(home), **variables)


@as_on_jetpack_4
@pytest.mark.installs
def test_the_readmes_install_avoids_the_crashing_numpy_and_sudo_finds_the_command(tmp_path):
    python = venv_with(tmp_path / "venv", "numpy", "pip")
    before = versions(python)
    script = documented_installs().on_its_own + "cd; sudo jetbench doctor --quick --json >record"
    run_in_a_clone(f"{script} --fail-on never", python, tmp_path)
    assert json.loads((tmp_path / "record").read_bytes())["command"] == "doctor"
    assert (
        versions((tmp_path / "bin" / "jetbench").resolve().with_name("python"))["numpy"] == "1.19.4"
    )
    assert versions(python) == before


@as_on_jetpack_4
@pytest.mark.installs
def test_the_readmes_install_beside_tensorflow_keeps_a_numpy_that_pandas_would_replace(tmp_path):
    python = venv_with(tmp_path / "venv", "pip", "Jinja2", "psutil", "PyYAML", "tqdm")
    succeed([python, "-I", "-m", "pip", "install", "--no-compile", "numpy==1.13.3"])  # Ubuntu's.
    run_in_a_clone(documented_installs().beside_tensorflow, python, tmp_path)
    assert versions(python)["numpy"] == "1.13.3"
    succeed([python, "-I", "-c", "import jetbench, pandas"])
