import os
import sys

import pytest

from jetbench.errors import InputError
from jetbench.stack import find_python
from tests.stack.stand_ins import Site


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_virtual_environments_link_is_not_resolved(site):
    assert os.path.islink(site.python)
    assert find_python(site.python) == site.python


def test_a_name_a_relative_path_and_a_tilde_all_find_the_same_python(site, monkeypatch):
    monkeypatch.setenv("PATH", str(site.prefix / "bin"))
    monkeypatch.setenv("HOME", str(site.prefix))
    monkeypatch.chdir(site.prefix)
    assert {find_python(given) for given in ("python", "bin/python", "~/bin/python")} == {
        site.python
    }


def test_its_own_interpreter_comes_first_if_it_has_tensorflow(site, monkeypatch):
    site.tensorflow("2.12.0")
    monkeypatch.setenv("PATH", str(site.prefix / "bin"))
    assert find_python(None) == sys.executable


def test_otherwise_the_first_python3_on_the_path_that_has_it(site, tmp_path, monkeypatch):
    other = Site(tmp_path / "other")
    script(tmp_path / "broken" / "python3", "exit 127")
    folders = [tmp_path / "broken", site.prefix / "bin", other.prefix / "bin"]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setattr(sys, "executable", site.python)
    site.write("tensorflow/left-by-an-uninstall")
    (tmp_path / "tensorflow.py").write_text("")
    monkeypatch.chdir(tmp_path)
    assert find_python(None) == site.python

    other.tensorflow("2.12.0")
    assert find_python(None) == str(other.prefix / "bin" / "python3")


def test_each_kind_of_wrong_interpreter_gets_its_own_message(tmp_path):
    (tmp_path / "notes").write_text("text")
    (tmp_path / "foreign").write_bytes(b"\x7fELF for another CPU")
    (tmp_path / "foreign").chmod(0o755)
    for given, message in [
        ("", "no Python interpreter at"),
        (tmp_path / "absent", "no Python interpreter at"),
        (tmp_path, "is a folder.*bin/python"),
        (tmp_path / "notes", "not executable"),
        (tmp_path / "foreign", "Cannot run"),
        (script(tmp_path / "shim", "echo no such version; exit 1"), "not a working.*no such"),
        (script(tmp_path / "old", "echo python=2.7 tensorflow=0"), "is Python 2.7.*3.6 or later"),
    ]:
        with pytest.raises(InputError, match=message):
            find_python(str(given))
