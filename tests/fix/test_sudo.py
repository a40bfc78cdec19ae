"""With a real second user, who works in a clone of their own on the system's Python."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.fix.environments import Environment, own_protobuf_wheel
from tests.fix.machine import Jetson, contents
from tests.support.cli import CHECKOUT

USER = 4321
PYTHON = "/usr/bin/python3"
FIX = [PYTHON, "-m", "jetbench", "fix", "--json"]
# As the real one: its own process has the user's variables, and the command gets hardly any.
SUDO = f'#!/bin/sh\nenv -i PATH=/var/tools:/usr/bin:/bin SUDO_UID={USER} SUDO_GID={USER} "$@"\n'

pytestmark = pytest.mark.skipif(
    os.getuid() != 0 or not (os.path.exists(PYTHON) and shutil.which("setpriv")),
    reason=f"needs root, setpriv and {PYTHON}",
)


@pytest.fixture
def shared():
    with tempfile.TemporaryDirectory() as folder:  # Other users cannot enter tmp_path.
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def jetson(shared):
    jetson = Jetson(shared, "nano", mode=1)
    jetson.home = shared / "home"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(str(CHECKOUT / "jetbench"), str(jetson.home / "jetbench"), ignore=skipped)
    jetson.board.write("/etc/passwd", f"root:x:0:0::/root:\nada:x:{USER}:{USER}::{jetson.home}:")
    jetson.board.write("/var/tools/sudo", SUDO)
    jetson.board.file("/var/tools/sudo").chmod(0o755)
    return jetson


def hand_over(folder):
    subprocess.run(["chown", "-hR", f"{USER}:{USER}", str(folder)], check=True)


def test_without_root_the_commands_are_printed_and_nothing_changes(jetson):
    before = jetson.state()
    as_user = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
    done = jetson.run([*as_user, *FIX[:-1], "--apply", "--yes"], cwd=jetson.home)
    assert done.returncode == 2 and "needs root" in done.stdout, done.stderr
    assert "sudo nvpmodel -m 0" in done.stdout and jetson.state() == before


@pytest.mark.once
def test_sudo_mends_the_users_environment_and_leaves_nothing_of_roots(jetson):
    environment = Environment(jetson.home / "env", PYTHON).with_own_protobuf_less_its_extension()
    environment.with_uncompiled_tensorflow()
    (environment.site / "numpy.py").write_text("")
    wheel = own_protobuf_wheel(jetson.home)
    if not list(environment.site.glob("protobuf-[4-9]*")):
        pytest.skip("only protobuf 4 and later have one extension for every Python")
    hand_over(jetson.home)
    board, packages = jetson.state(), contents(environment.folder)
    typed = {"VIRTUAL_ENV": str(environment.folder), "PYTHONDONTWRITEBYTECODE": "1"}
    options = ["--apply", "--yes", "--wheel", wheel, "--save", "fix.json"]
    done = jetson.run(["sudo", *FIX, *options], cwd=jetson.home, **typed)
    assert done.stdout, done.stderr
    assert [step["status"] for step in json.loads(done.stdout)["plan"]] == ["applied"] * 4
    assert {owner for _, owner, _, _ in contents(jetson.home)} == {USER}
    jetson.run(["sudo", *FIX, "--undo"], cwd=jetson.home)
    assert (jetson.state(), contents(environment.folder)) == (board, packages)
