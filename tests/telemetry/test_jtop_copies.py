import pytest

from jetbench.telemetry.sources import jtop_copies


@pytest.mark.parametrize(
    "start, python",
    [
        ("#!/opt/jtop/venv/bin/python3.12\n", "/opt/jtop/venv/bin/python3.12"),
        ("#!/opt/python/bin/python -s\n", "/opt/python/bin/python"),
        ("#!/usr/bin/env python3\n", "python3"),
        ('#!/bin/sh\n\'\'\'exec\' "/my env/bin/python" "$0" "$@"\n', "/my env/bin/python"),
    ],
)
def test_the_services_interpreter_comes_first(tmp_path, monkeypatch, start, python):
    (tmp_path / "jtop").write_text(start + "import sys\n")
    (tmp_path / "unit").write_text(f"[Service]\nExecStart={tmp_path}/jtop --force\n")
    monkeypatch.setattr(jtop_copies, "_UNIT_FILES", [str(tmp_path / "unit")])
    assert jtop_copies.interpreters_of_jtop()[0] == python
