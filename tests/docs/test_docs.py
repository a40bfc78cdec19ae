"""Every command in the docs is accepted, and those that need no board or root are run."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import jetbench
from jetbench.cli import COMMANDS, parse
from tests.support.cli import CHECKOUT
from tests.support.scripted import scripted_model

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *sorted(CHECKOUT.glob("docs/*.md"))]
GUIDES = (
    "slow-load",
    "idle-gpu",
    "tune",
    "nightly",
    "history",
    "compare",
    "together",
    "explain",
    "api",
)
COMMAND = re.compile(rf"(?m)^(?:[^#`|\n]*?[ |])?jetbench ((?:{'|'.join(COMMANDS)})\b.*)")
SHELL_SYNTAX = re.compile(r"\s+(#|\||&&|2?>).*")
# With more, tune tries thread counts too, as it does in tests/tune/.
ONE_CORE = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, languages):
    return re.findall(rf"(?ms)^```({languages})\n(.*?)^```", text_of(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_and_command_of_a_page_is_real(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(linked).lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
    for _, block in blocks(page, r"\w*"):
        for words in COMMAND.findall(block):
            if "[" not in words:  # A synopsis.
                parse(shlex.split(SHELL_SYNTAX.sub("", words)))


def test_each_public_name_exists_and_is_documented():
    page = text_of(CHECKOUT / "docs" / "api.md")
    for name in set(jetbench.__all__) - {"__version__"}:
        assert callable(getattr(jetbench, name)), name
        assert re.search(rf"[`.]{name}[`(]", page), name


@pytest.fixture
def users_folder(models, tmp_path):
    """The files that the guides name, and a `jetbench` and a `python3` on PATH."""
    for name in ("saved_model", "detector"):
        shutil.copytree(str(models / "cnn"), str(tmp_path / name))
    for name in ("detector-v1", "detector-v2", "nightly-model"):  # These may be of any format.
        scripted_model(tmp_path, on_call="time.sleep(0.01)").rename(tmp_path / name)
    shutil.copy(str(models / "cnn.h5"), str(tmp_path / "model.h5"))
    (tmp_path / "app.py").write_text("print('working')")
    (tmp_path / "run.log").write_text("ARM64 does not support NUMA")
    (tmp_path / "nightly.yaml").write_text(
        "models: [{path: nightly-model, measure: load-time}]\nbusy_above: 100%"  # Other tests run.
    )
    (tmp_path / "bin").mkdir()
    for name, words in (("jetbench", "-m jetbench"), ("python3", "")):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\nexec {sys.executable} {words} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    return tmp_path


@pytest.mark.once
@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_runs_from_top_to_bottom(guide, users_folder):
    """A block marked `sh` or `python` is run; one marked `shell` needs what a test has not."""
    path = f"{users_folder / 'bin'}:{os.environ['PATH']}"
    imports = f"{CHECKOUT}:{os.environ['PYTHONPATH']}"
    # The machine's run lock lies in TMPDIR.
    environment = {**os.environ, "PATH": path, "PYTHONPATH": imports, "TMPDIR": str(users_folder)}
    found = blocks(CHECKOUT / "docs" / f"{guide}.md", "sh|python")
    assert found
    cores = ONE_CORE if guide == "tune" else []
    for language, code in found:
        command = ["sh", "-ec", code] if language == "sh" else ["python3", "-c", code]
        done = subprocess.run([*cores, *command], cwd=str(users_folder), env=environment)
        assert done.returncode == 0, code
