import json
import os
import sys

import pytest

from tests.fix.environments import Environment, own_protobuf_wheel
from tests.fix.machine import SELECTOR, contents
from tests.support.cli import findings_by_id, record_of

APPLY = ("--apply", "--yes")


@pytest.fixture
def slow(tmp_path):
    return Environment(tmp_path / "an env").with_own_protobuf_less_its_extension()


@pytest.mark.stack
def test_a_native_wheel_is_installed_and_undo_brings_back_every_file(machine, slow, tmp_path):
    before = contents(slow.folder)
    record = machine.record(
        *APPLY, "--wheel", own_protobuf_wheel(tmp_path), "--python", slow.python
    )
    assert record["stack"]["protobuf"]["backend"] in ("cpp", "upb") and not record["findings"]
    machine.fix("--undo")
    assert contents(slow.folder) == before and not machine.journal.parent.exists()


@pytest.mark.once
@pytest.mark.parametrize(
    "fault, said",
    [
        ("pure wheel", "still has no native backend"),
        ("damaged wheel", "pip could not install"),
        ("TensorFlow", "TensorFlow does not import"),
    ],
)
def test_an_install_that_does_not_cure_is_rolled_back(machine, slow, tmp_path, fault, said):
    wheel = own_protobuf_wheel(tmp_path, native=fault != "pure wheel")
    if fault == "damaged wheel":
        wheel.write_bytes(wheel.read_bytes()[:5000])
    if fault == "TensorFlow":
        slow.with_uncompiled_tensorflow("raise TypeError('Descriptors cannot be created directly')")
        (slow.site / "numpy.py").write_text("")
    before = contents(slow.folder, leave_out=["__pycache__"])
    record = machine.record(*APPLY, "--wheel", wheel, "--python", slow.python)
    assert said in findings_by_id(record)["fix-failed"]["evidence"]
    assert contents(slow.folder, leave_out=["__pycache__"]) == before
    assert not machine.journal.exists()


@pytest.mark.once
def test_a_kill_after_pip_has_run_can_be_undone(machine, slow, tmp_path):
    killer = (
        "import atexit, os, sys\n"
        "atexit.register(lambda: 'install' in sys.argv and os.kill(os.getppid(), 9))\n"
    )
    (slow.site / "killer.py").write_text(killer)
    (slow.site / "killer.pth").write_text("import killer\n")
    machine.fix("--python", slow.python)  # Compiles the killer.
    before = contents(slow.folder)
    done = machine.fix(*APPLY, "--wheel", own_protobuf_wheel(tmp_path), "--python", slow.python)
    assert done.returncode == 137 and contents(slow.folder) != before
    machine.fix("--undo")
    assert contents(slow.folder) == before


def test_a_variable_is_named_and_nothing_is_installed_or_edited(machine):
    record = machine.record(*APPLY, "--python", sys.executable, **{SELECTOR: "python"})
    (step,) = record["plan"]
    assert (step["command"], step["status"]) == (f"unset {SELECTOR}", "manual")
    assert not machine.journal.exists()


def test_bytecode_is_compiled_and_undo_restores_even_a_stale_file(machine, tmp_path):
    environment = Environment(tmp_path / "env").with_uncompiled_tensorflow()
    (environment.site / "python2.py").write_text("print 'no longer compiles'")
    stale = environment.site / f"tensorflow/__pycache__/__init__.{sys.implementation.cache_tag}.pyc"
    stale.parent.mkdir()
    stale.write_bytes(b"stale")
    outside = tmp_path / "elsewhere/__pycache__"
    outside.mkdir(parents=True)
    os.symlink(str(outside.parent), str(environment.site / "linked"))
    before = contents(environment.folder)
    record = machine.record(*APPLY, "--python", environment.python, PYTHONDONTWRITEBYTECODE="1")
    assert [(s["id"], s["status"]) for s in record["plan"]] == [("no-bytecode-cache", "applied")]
    assert stale.read_bytes() != b"stale"
    machine.fix("--undo")
    assert contents(environment.folder) == before and outside.exists()


@pytest.mark.stack
@pytest.mark.skipif(sys.version_info[:2] != (3, 8), reason="the case of JetPack 5")
def test_a_real_stack_with_a_pure_protobuf_is_mended_and_measured(machine, tmp_path, models):
    environment = Environment(tmp_path / "env").with_pure_protobuf_over_its_base("3.20.3")
    python = ("--python", environment.python)
    assert record_of("fix", *python)[0]["stack"]["protobuf"]["backend"] == "python"
    before = contents(environment.folder, leave_out=["__pycache__"])
    record = machine.record(*APPLY, *python, "--measure", models / "cnn", "--runs", 1)
    assert record["stack"]["protobuf"]["backend"] == "upb", json.dumps(record["plan"])
    assert [path.name[:8] for path in environment.site.glob("*-info")] == ["protobuf"]
    (gain,) = record["gains"]
    after_s, before_s = (result["metrics"]["load_s"]["value"] for result in record["results"])
    assert (gain["before"], gain["after"]) == (before_s, after_s)
    assert gain["speedup"]["value"] == pytest.approx(before_s / after_s)
    machine.fix("--undo")
    assert contents(environment.folder, leave_out=["__pycache__"]) == before
