"""How scripts/test-arm judges its steps. The emulation itself is too slow for the tests."""

import json
import shlex
import shutil
import sys
from types import SimpleNamespace

import pytest

from scripts.bootstrap import emulation
from scripts.bootstrap.arm import passes, steps
from tests.packaging.checkouts import run, succeed
from tests.support.cli import CHECKOUT

HOST = SimpleNamespace(command=lambda script: ["sh", "-ec", script])
STEPS = {step.name: step for step in steps("jp5")}


def printing(status=0, machine="aarch64", error="cpu-only-wheel", **candidates):
    statuses = {"tflite": "ok", "onnx-cpu": "ok", "xla": "skipped", **candidates}
    record = {
        "board": {"is_jetson": True},
        "stack": {"python": {"machine": machine}},
        "findings": [{"id": error, "severity": "error"}],
        "results": [{"variant": n, "status": s, "reason": "Why."} for n, s in statuses.items()],
    }
    return f"echo {shlex.quote(json.dumps(record))}; exit {status}"


@pytest.mark.parametrize(
    "step, script, said",
    [
        ("install", "true", "passed"),
        ("install", "false\ntrue", "exit status 1"),
        ("tune", printing(status=1), "passed"),
        ("tune", printing(status=3), "exit status 3"),
        ("tune", "echo Traceback; exit 1", "it printed no record"),
        ("tune", printing(**{"onnx-cpu": "skipped"}), "['onnx-cpu'] did not run"),
        ("tune", printing(xla="failed"), "xla failed: Why."),
        ("quickstart", printing(tflite="skipped"), "nothing was measured"),
        ("load-time", printing(error="numpy2-abi"), "it found ['numpy2-abi']"),
        ("watch", printing(), "the planted line did not come first"),
        ("doctor", printing(machine="x86_64"), "did not see an aarch64 Jetson"),
    ],
    ids=lambda value: value[:24],
)
def test_a_step_passes_only_if_it_did_its_work(step, script, said, tmp_path, capsys):
    assert passes(STEPS[step]._replace(script=script), HOST, tmp_path) == (said == "passed")
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, said", [(["jp4"], "jp5, jp6, jp7"), (["--cache", "a,b"], "a plainer --cache")]
)
def test_a_mistake_is_answered_before_any_setup(arguments, said, tmp_path):
    done = run([CHECKOUT / "scripts" / "test-arm", *arguments], tmp_path, PYTHON=sys.executable)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert said in done.stderr


@pytest.mark.skipif(not shutil.which("apt-config"), reason="it needs apt")
def test_apt_keeps_its_files_and_locks_in_the_cache(tmp_path):
    settings = tmp_path / "apt.conf"
    settings.write_text(emulation._APT_SETTINGS.format(folder=tmp_path, architecture="arm64"))
    for place in ("State::status", "State::lists", "Cache::archives"):
        query = ["apt-config", "--config-file", settings, "shell", "AT", f"Dir::{place}/f"]
        assert succeed(query).startswith(f"AT='{tmp_path}/")
